"""The cooking rules on top of the text-game engine: the recipe, the meal and the score."""

from collections.abc import Sequence

from lit_rl.text.triples import Triple

from ..textgame.engine import TextGame
from ..textgame.food import COOKINGS
from ..textgame.grammar import STANDARD_RULES, make_grammar
from ..textgame.narration import with_article
from ..textgame.world import Event, Thing, World
from .scenario import Condition, Ingredient, Scenario

_UNTOUCHED = ("raw", "uncut")


class _Kitchen(World):
    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario.layout, scenario.dialect)
        self.scenario = scenario


def _prepare_meal(world: _Kitchen) -> str:
    scenario = world.scenario
    kitchen = world.things[scenario.kitchen]
    if world.room is not kitchen:
        return f"Can only prepare meal in the -= {kitchen.name.title()} =-."
    for ingredient in scenario.recipe:
        food = world.things[ingredient.food]
        if complaint := _what_is_wrong(world, food, ingredient):
            if not scenario.competition_rules:
                return complaint
            states = [s for s in (ingredient.cut, ingredient.cooking) if s not in _UNTOUCHED]
            return f"The recipe requires {with_article(' '.join([*states, food.name]))}."
    for ingredient in scenario.recipe:
        world.move(world.things[ingredient.food], None)
    world.it = meal = world.things[scenario.meal]
    world.move(meal, world.player)
    if not scenario.competition_rules:
        meal.cooking = "raw"
    world.events.append(Event("prepare", meal))
    return "Adding the meal to your inventory."


def _what_is_wrong(world: World, food: Thing, ingredient: Ingredient) -> str | None:
    if food.holder is not world.player:
        return "You still miss something."
    if (food.cooking or "raw") != ingredient.cooking:
        return "Something still needs to be cooked."
    if (food.cut or "uncut") != ingredient.cut:
        return "Something still needs to be cut."
    return None


class CookingGame(TextGame):
    """One play of a scenario.

    >>> from lit_rl.datamodules.cooking.generator import generate
    >>> from lit_rl.datamodules.cooking.options import LEVELS
    >>> game = CookingGame(generate(LEVELS[4], "train", seed=0))
    >>> replies = [game.send(command) for command in game.walkthrough]
    >>> game.won, game.score
    (True, 11)
    """

    grammar = make_grammar([*STANDARD_RULES, ("prepare", "meal", _prepare_meal)])

    def __init__(self, scenario: Scenario) -> None:
        max_score = sum(quest.reward for quest in scenario.quests)
        super().__init__(_Kitchen(scenario), scenario.objective, max_score)
        self.scenario = scenario
        self.walkthrough: Sequence[str] = scenario.walkthrough
        self._open_quests = list(scenario.quests)
        self._watched = {
            condition.thing for quest in scenario.quests for condition in quest.wins + quest.fails
        }

    def list_commands(self) -> list[str]:
        commands = super().list_commands()
        world, scenario = self.world, self.scenario
        in_kitchen = world.room.entity.id == scenario.kitchen
        if in_kitchen and world.things[scenario.lead_ingredient].holder is world.player:
            commands.append("prepare meal")
        return commands

    def list_facts(self) -> set[Triple]:
        return super().list_facts() | self._recipe_triples()

    def react(self, event: Event) -> None:
        verb, noun, _ = event
        if verb == "examine":
            if noun.node == "cookbook":
                self.seen.add(self._recipe_triples())
            return
        if verb == "cook" and noun.burned:
            self.seen.forget((noun.node, state, "needs") for state in COOKINGS)
        if verb == "prepare":
            self.seen.note(noun)
            for ingredient in self.scenario.recipe:
                self.seen.note_place(self.world.things[ingredient.food])
        if verb != "drop" and noun.entity.id in self._watched:
            self._judge()

    def _recipe_triples(self) -> set[Triple]:
        """As in GATA, burning hides how a food was cooked, and how it should have been."""
        triples = set()
        for key, cooking, cut in self.scenario.recipe:
            food = self.world.things[key]
            states = (cut,) if food.burned else (cooking, cut)
            triples.add((food.node, "cookbook", "part_of"))
            triples.update((food.node, s, "needs") for s in states if s not in _UNTOUCHED)
        return triples

    def _judge(self) -> None:
        still_open = []
        for quest in self._open_quests:
            if any(map(self._holds, quest.fails)):
                self.lost = True
            elif any(map(self._holds, quest.wins)):
                self.score += quest.reward
                continue
            still_open.append(quest)
        self._open_quests = still_open
        self.won = not self.lost and not any(quest.wins for quest in still_open)

    def _holds(self, condition: Condition) -> bool:
        thing, state = self.world.things[condition.thing], condition.state
        if state == "carried":
            return thing.holder is self.world.player
        if state == "consumed":
            return thing.consumed
        return thing.burned if state == "burned" else state in (thing.cooking, thing.cut)
