"""From the JSON of a TextWorld cooking game to a `Scenario`."""

import re
from collections import defaultdict
from typing import Any

from lit_rl.text.triples import OPPOSITE

from ..textgame.food import COOKINGS, CUTS
from ..textgame.layout import PLAYER_ID, Dialect, Entity, Kind, Passage, WorldLayout
from ..textgame.templates import mentioned_ids, parse_template
from .scenario import CONDITION_STATES, Condition, Ingredient, Quest, Scenario

_KINDS: dict[str, Kind] = {
    "r": "room",
    "d": "door",
    "c": "container",
    "oven": "container",
    "toaster": "container",
    "s": "supporter",
    "stove": "supporter",
    "o": "portable",
    "f": "food",
    "meal": "food",
}
_BOOKKEEPING = {"P", "I", "RECIPE", "ingredient", "slot"}
_HEAT = {"stove": "fried", "oven": "roasted", "toaster": "grilled"}
_COOKINGS = (*COOKINGS, "raw")
_CUTS = (*CUTS.values(), "uncut")
_TRAITS = frozenset({"sharp", "drinkable", "cooked", "needs_cooking"})

Json = dict[str, Any]


class OtherRulesError(ValueError):
    """The game is whole, but has something that our engine lacks."""


def is_cooking_game(document: Json) -> bool:
    return "make/recipe/1" in document["KB"]["logic"]


def read_scenario(document: Json) -> Scenario:
    """Raises ValueError, KeyError and the like for a game that is damaged or has other rules."""
    infos: dict[str, Json] = dict(document["infos"])
    facts = _Facts(document["world"], infos)
    logic: str = document["KB"]["logic"]
    holders = {
        thing: PLAYER_ID if holder == "I" else holder
        for relation in ("at", "on", "in")
        for thing, holder in facts.relations[relation]
    }
    entities = tuple(
        _entity(info, facts.states[key], holders.get(key))
        for key, info in infos.items()
        if info["type"] not in _BOOKKEEPING
    )
    slots = sum(info["type"] == "slot" for info in infos.values())
    layout = WorldLayout(entities, _passages(facts), holders["P"], slots or None)
    foods = {ingredient: food for food, ingredient in facts.relations["base"]}
    scenario = Scenario(
        layout,
        objective=str(document["objective"] or ""),
        kitchen=facts.relations["cooking_location"][0][0],
        meal=facts.relations["out"][0][0],
        recipe=tuple(
            Ingredient(
                foods[key],
                _first_of(_COOKINGS, facts.states[key]) or "raw",
                _first_of(_CUTS, facts.states[key]) or "uncut",
            )
            for key in infos
            if key in foods
        ),
        lead_ingredient=next(food for food in infos if "ingredient_1" in facts.states[food]),
        quests=tuple(_quest(quest) for quest in document["quests"]),
        walkthrough=read_walkthrough(document),
        dialect=Dialect(
            inventory_is_admissible=bool(re.search(r"^\s*inventory +:: at", logic, re.M)),
            inventory_in_lines="version" not in document,
            walks_point_north_or_west=bool(re.search(r"^\s*south_of\(r, r'\) =", logic, re.M)),
        ),
        competition_rules="You still miss something" not in logic,
    )
    _check(scenario)
    return scenario


def read_walkthrough(document: Json) -> tuple[str, ...]:
    for section in ("extras", "metadata"):
        if commands := (document.get(section) or {}).get("walkthrough"):
            return tuple(map(str, commands))
    return ()


class _Facts:
    def __init__(self, world: list[Json], infos: dict[str, Json]) -> None:
        self.states: dict[str, set[str]] = defaultdict(set)
        self.relations: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        for fact in world:
            ids = tuple(infos[argument["name"]]["id"] for argument in fact["arguments"])
            if len(ids) == 1:
                self.states[ids[0]].add(fact["name"])
            else:
                self.relations[fact["name"]].append(ids)


def _entity(info: Json, states: set[str], holder: str | None) -> Entity:
    if info["type"] not in _KINDS or states & {"locked", "burned"}:
        raise OtherRulesError(f"cooking games have no such thing as {info['name']}")
    kind = _KINDS[info["type"]]
    edible = kind == "food" and "inedible" not in states
    return Entity(
        info["id"],
        kind,
        info["name"].strip(),
        info["desc"] or "",
        holder,
        traits=_TRAITS.intersection(states).union(["edible"] if edible else []),
        open="open" in states if states & {"open", "closed"} else None,
        cooking=_first_of(_COOKINGS, states),
        cut=_first_of(_CUTS, states),
        heat=_HEAT.get(info["type"]),
        article=info.get("indefinite"),
        synonyms=tuple(map(str, info.get("synonyms") or ())),
    )


def _first_of(options: tuple[str, ...], states: set[str]) -> str | None:
    return next((option for option in options if option in states), None)


def _passages(facts: _Facts) -> tuple[Passage, ...]:
    doors = {(room, other): door for room, door, other in facts.relations["link"]}
    passages = set()
    for direction, opposite in OPPOSITE.items():
        for there, here in facts.relations[f"{direction}_of"]:
            passages.add(Passage(here, direction, there, doors.get((here, there))))
            passages.add(Passage(there, opposite, here, doors.get((there, here))))
    return tuple(sorted(passages))


def _quest(quest: Json) -> Quest:
    if quest.get("optional") or quest.get("repeatable"):
        raise OtherRulesError("cooking games have no optional or repeatable quests")
    wins = tuple(map(_condition, quest["win_events"]))
    fails = tuple(sorted(map(_condition, quest["fail_events"])))
    return Quest(int(quest["reward"]) if wins else 0, wins, fails)


def _condition(event: Json) -> Condition:
    fact, *others = event["condition"]["preconditions"]
    thing, *rest = (argument["name"] for argument in fact["arguments"])
    state = "carried" if (fact["name"], rest) == ("in", ["I"]) else fact["name"]
    if others or state not in CONDITION_STATES:
        raise OtherRulesError(f"cooking games have no such goal as {fact['name']}")
    return Condition(thing, state)


def _check(scenario: Scenario) -> None:
    """Refuse now whatever would otherwise fail in the middle of a game."""
    layout = scenario.layout
    kinds = {entity.id: entity.kind for entity in layout.entities}
    named = {scenario.meal, *(ingredient.food for ingredient in scenario.recipe)}
    named |= {c.thing for quest in scenario.quests for c in quest.wins + quest.fails}
    named |= {passage.door for passage in layout.passages if passage.door}
    for entity in layout.entities:
        if not entity.name:
            raise ValueError(f"{entity.id} has no name")
        named |= mentioned_ids(parse_template(entity.description))
        holder = "player" if entity.holder == PLAYER_ID else kinds.get(entity.holder or "")
        if entity.holder and holder not in ("room", "container", "supporter", "player"):
            raise ValueError(f"{entity.name} is held by something that holds nothing")
    if missing := sorted(named - set(kinds)):
        raise ValueError(f"it mentions {missing[0]}, which it does not define")
    rooms = {layout.start, scenario.kitchen, *(passage.room for passage in layout.passages)}
    if any(kinds.get(room) != "room" for room in rooms):
        raise ValueError("its map leads to something that is not a room")
    if not any(quest.wins for quest in scenario.quests):
        raise ValueError("it cannot be won")
