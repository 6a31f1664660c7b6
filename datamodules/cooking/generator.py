"""Our own seeded generator of cooking games."""

from random import Random

from ..cooking_engine.scenario import Condition, Ingredient, Quest, Scenario
from ..textgame.food import COOKINGS, CUTS
from ..textgame.layout import PLAYER_ID, Entity, Passage, WorldLayout
from . import prose
from .catalogue import ADJOINING, FOODS, FURNITURE, Food, Preparation, preparations
from .house import Plan, draw_plan
from .options import Foods, GameOptions
from .walkthrough import plan_walkthrough

VERSION = 1
"""Part of every game's id. It goes up whenever a seed comes to give another game."""


def generate(options: GameOptions, foods: Foods, seed: int) -> Scenario:
    """The same arguments always give the same game, and it can always be won."""
    rng = Random(f"{options} {foods} {seed}")
    plan = draw_plan(options.go, rng)
    building, passages = _build(plan, options, rng)
    places = {entity.name: entity.id for entity in building}
    capacity = max(options.recipe, 1 + options.cut) if options.drop else None

    stock = [
        food
        for food in FOODS
        if not places.keys().isdisjoint(food.places) and preparations(food, foods)
    ]
    rng.shuffle(stock)
    wanted = _choose_recipe(stock, foods, options, "BBQ" in places, rng)
    carried = rng.sample(list(wanted), options.recipe - options.take)
    holders = {food: PLAYER_ID if food in carried else _place(food, places, rng) for food in wanted}
    holders |= _distractors(stock, holders, places, capacity, rng)

    recipe = tuple(Ingredient(_id(food.name), *way) for food, way in wanted.items())
    things = [_food(food, at, wanted.get(food), options, rng) for food, at in holders.items()]
    surfaces = ("counter", "table")
    page = prose.cookbook(recipe, rng)
    things.append(
        Entity("cookbook", "portable", "cookbook", page, rng.choice(surfaces), synonyms=("recipe",))
    )
    if options.cut or rng.random() < 0.5:
        looks, sharp = prose.thing("portable", rng), frozenset({"sharp"})
        things.append(Entity("knife", "portable", "knife", looks, rng.choice(surfaces), sharp))
    rng.shuffle(things)
    things.append(Entity("meal", "food", "meal", traits=frozenset({"edible"})))

    layout = WorldLayout((*building, *things), passages, rng.choice(list(plan)), capacity)
    return Scenario(
        layout,
        prose.objective(rng),
        kitchen="kitchen",
        meal="meal",
        recipe=recipe,
        lead_ingredient=recipe[0].food,
        quests=_quests(recipe, {thing.id: thing for thing in things}),
        walkthrough=plan_walkthrough(layout, plan, recipe),
    )


def _id(name: str) -> str:
    return name.replace(" ", "_").replace("-", "_")


def _build(
    plan: Plan, options: GameOptions, rng: Random
) -> tuple[list[Entity], tuple[Passage, ...]]:
    """The rooms, doors and furniture."""
    doors: dict[frozenset[str], Entity] = {}
    for (a, b), names in ADJOINING.items():
        if names and b in plan.get(a, {}).values():
            taken = {door.name for door in doors.values()}
            name = rng.choice([name for name in names if name not in taken])
            looks = prose.thing("door", rng, has_lid=True)
            doors[frozenset((a, b))] = Entity(_id(name), "door", name, looks, open=not options.open)
    furniture = [
        Entity(
            _id(piece.name),
            piece.kind,
            piece.name,
            prose.thing(piece.kind, rng, piece.heat, piece.has_lid),
            piece.room,
            open=not options.open if piece.has_lid else None,
            heat=piece.heat,
        )
        for piece in FURNITURE
        if piece.room in plan and (piece.always or rng.random() < 0.85)
    ]
    rooms, passages = [], []
    for room, ways in plan.items():
        exits = {direction: doors.get(frozenset((room, to))) for direction, to in ways.items()}
        here = [piece for piece in furniture if piece.holder == room]
        rooms.append(Entity(room, "room", room, prose.ROOMS.describe(room, here, exits, rng)))
        passages += [Passage(room, d, ways[d], door and door.id) for d, door in exits.items()]
    return [*rooms, *doors.values(), *furniture], tuple(passages)


def _choose_recipe(
    stock: list[Food], foods: Foods, options: GameOptions, can_grill: bool, rng: Random
) -> dict[Food, Preparation]:
    """The first foods in stock that can be prepared as the options ask, sorted by name."""
    wanted: dict[Food, Preparation] = {}
    for food in stock:
        ways = [
            (cooking, cut)
            for cooking, cut in preparations(food, foods)
            if not (options.cook and cooking == "raw")
            and not (options.cut and cut == "uncut")
            and (can_grill or cooking != "grilled")
        ]
        if ways:
            wanted[food] = rng.choice(ways)
        if len(wanted) == options.recipe:
            break
    return dict(sorted(wanted.items(), key=lambda item: item[0].name))


def _place(food: Food, places: dict[str, str], rng: Random) -> str:
    return places[rng.choice([place for place in food.places if place in places])]


def _distractors(
    stock: list[Food],
    holders: dict[Food, str],
    places: dict[str, str],
    capacity: int | None,
    rng: Random,
) -> dict[Food, str]:
    """Beside each ingredient, foods that share its first or last word; then some anywhere."""
    spare = [food for food in stock if food not in holders]
    free_hands = (capacity or len(FOODS)) - list(holders.values()).count(PLAYER_ID)
    added: dict[Food, str] = {}
    for ingredient, holder in holders.items():
        words = ingredient.name.split()
        for end in (0, -1) if len(words) > 1 else ():
            alike = [food for food in spare if food.name.split()[end] == words[end]]
            if alike and (holder != PLAYER_ID or free_hands > 0):
                free_hands -= holder == PLAYER_ID
                added[alike[0]] = holder
                spare.remove(alike[0])
    for food in rng.sample(spare, min(len(spare), abs(int(rng.gauss(len(holders), 3))))):
        added[food] = _place(food, places, rng)
    return added


def _food(
    food: Food, holder: str, way: Preparation | None, options: GameOptions, rng: Random
) -> Entity:
    """An ingredient (one with a `way`) comes ready in whatever the player need not do."""
    traits = food.traits
    cooking = "raw" if food.cookable and "needs_cooking" not in traits else None
    cut = "uncut" if food.cuttable else None
    if way and not options.cook and way[0] != "raw":
        cooking, traits = way[0], traits - {"needs_cooking"} | {"cooked", "edible"}
    if way and not options.cut and way[1] != "uncut":
        cut = way[1]
    looks = prose.thing("food", rng)
    return Entity(
        _id(food.name),
        "food",
        food.name,
        looks,
        holder,
        traits,
        cooking=cooking,
        cut=cut,
        article=food.article,
    )


def _quests(recipe: tuple[Ingredient, ...], things: dict[str, Entity]) -> tuple[Quest, ...]:
    """A point for each ingredient found, cut or cooked, for the meal, and for eating it."""
    quests = []
    for food, cooking, cut in recipe:
        entity = things[food]
        wrong = [state for state in (*COOKINGS, *CUTS.values()) if state not in (cooking, cut)]
        quests.append(Quest(0, fails=tuple(Condition(food, s) for s in ("burned", *wrong))))
        steps = ["carried"] if entity.holder != PLAYER_ID else []
        steps += [cooking] if cooking not in ("raw", entity.cooking) else []
        steps += [cut] if cut not in ("uncut", entity.cut) else []
        quests += [Quest(1, (Condition(food, step),)) for step in steps]
    eaten = tuple(Condition(ingredient.food, "consumed") for ingredient in recipe)
    quests.append(Quest(1, (Condition("meal", "carried"),), eaten))
    quests.append(Quest(1, (Condition("meal", "consumed"),), (Condition("meal", "burned"),)))
    return tuple(quests)
