"""Eating, drinking, cutting and cooking."""

from .narration import capital, the
from .verbs import must_hold
from .world import Event, Thing, World

COOKINGS = ("fried", "roasted", "grilled")
CUTS = {"slice": "sliced", "dice": "diced", "chop": "chopped"}
CUT_VERB = {state: verb for verb, state in CUTS.items()}


def eat(world: World, thing: Thing) -> str:
    if thing.needs_cooking:
        return f"You should cook {the(thing)} first."
    if not thing.edible:
        return "That's plainly inedible."
    if thing.holder is not world.player:
        return must_hold(world, thing)
    _consume(world, thing)
    return f"You eat {the(thing)}. Not bad."


def drink(world: World, thing: Thing) -> str:
    if thing.holder is not world.player:
        return must_hold(world, thing)
    if "drinkable" not in thing.entity.traits:
        return f"You cannot drink {the(thing)}."
    _consume(world, thing)
    return f"You drink {the(thing)}. Not bad."


def cut(verb: str, world: World, food: Thing, tool: Thing) -> str:
    """Slice, dice or chop, as `verb` says."""
    if food.kind != "food":
        return "Can only cut cuttable food."
    if food.cut not in (None, "uncut"):
        return f"{capital(the(food))} is already {food.cut}."
    if "sharp" not in tool.entity.traits:
        return "Cutting something requires a knife."
    for thing in (food, tool):
        if thing.holder is not world.player:
            return must_hold(world, thing)
    food.cut = CUTS[verb]
    world.events.append(Event("cut", food, tool))
    return f"You {verb} the {food.name}."


def cook(world: World, food: Thing, source: Thing) -> str:
    if food.holder is not world.player:
        return must_hold(world, food)
    if food.kind != "food":
        return "Can only cook food."
    if source.entity.heat is None:
        return "Cooking requires a source of heat."
    return heat(world, food, source)


def heat(world: World, food: Thing, source: Thing) -> str:
    """Cook it, or burn it if it was cooked before."""
    world.events.append(Event("cook", food, source))
    if food.cooked:
        food.burned, food.edible = True, False
        return f"You burned the {food.name}!"
    food.cooked, food.cooking = True, source.entity.heat
    if food.needs_cooking:
        food.needs_cooking, food.edible = False, True
    return f"You {food.cooking} the {food.name}."


def _consume(world: World, thing: Thing) -> None:
    world.move(thing, None)
    thing.consumed = True
    world.events.append(Event("consume", thing))
