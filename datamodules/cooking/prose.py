"""The wording of generated games: many ways to say each thing, as description templates."""

from collections.abc import Sequence
from random import Random

from ..cooking_engine.scenario import Ingredient
from ..textgame.food import CUT_VERB
from ..textgame.room_prose import RoomProse

_OBJECTIVES = (
    "It is time to eat. The cookbook in the kitchen has a recipe: follow it, then eat the meal.",
    "Your stomach rumbles. Find the kitchen, read the cookbook, make the meal and eat it.",
    "Nobody else will cook today. Prepare the meal from the cookbook in the kitchen, and eat it.",
    "Read the cookbook in the kitchen, gather what it asks for, and sit down to your meal.",
    "A good meal is one recipe away. The cookbook is in the kitchen; the rest is up to you.",
)
_ARRIVALS = (
    "This is the {room}.",
    "You are standing in the {room}.",
    "You step into the {room} and look around.",
    "Here is the {room}, much as you imagined it.",
    "Your feet have brought you to the {room}.",
    "So this is the {room}.",
    "You find yourself in {a_room}.",
    "All around you is {a_room}.",
)
_ASIDES = (
    "",
    "",
    " It is very quiet.",
    " Somebody has tidied up lately.",
    " The light is good here.",
    " A clock ticks somewhere far off.",
    " It could do with a sweep.",
    " You have the place to yourself.",
    " Your hunger has followed you in.",
)
_SIGHTINGS = (
    "You notice {it}.",
    "{It} stands to one side.",
    "There is {it} here.",
    "Close at hand is {it}.",
    "Your eye falls on {it}.",
    "{It} takes up some of the space.",
    "Somebody has put {it} here.",
)
_FILLED = {
    "container": (
        " Inside it you find {things}.",
        " The {name} holds {things}.",
        " In the {name} you can see {things}.",
        " Stored in the {name}: {things}.",
    ),
    "supporter": (
        " On it you find {things}.",
        " The {name} bears {things}.",
        " On the {name} you can see {things}.",
        " Somebody has left {things} on the {name}.",
    ),
}
_EMPTY = {
    "container": (" It is empty.", " The {name} holds nothing.", " There is nothing inside."),
    "supporter": (" It is bare.", " Nothing lies on the {name}.", " The {name} has been cleared."),
}
_EXITS = (
    "A way leads {direction}.",
    "You can go {direction} from here.",
    "To the {direction} is an exit with no door.",
    "Nothing stops you from heading {direction}.",
    "There is an opening to the {direction}.",
)
_DOORS = (
    "To the {direction} is {it}.",
    "{It} leads {direction}.",
    "The way {direction} is through {it}.",
    "You see {it} on the {direction} side.",
)
ROOMS = RoomProse(_ARRIVALS, _ASIDES, _SIGHTINGS, _FILLED, _EMPTY, _EXITS, _DOORS)

_LOOKS = {
    "door": ("The [noun] hangs straight.", "The [noun] has seen a lot of use.", "It is a door."),
    "container": ("The [noun] is roomy.", "The [noun] is a little scratched.", "A fine [noun]."),
    "supporter": ("The [noun] does not wobble.", "The [noun] is well made.", "A plain [noun]."),
    "portable": ("The [noun] sits well in the hand.", "The [noun] has been looked after."),
    "food": (
        "The [noun] looks fresh enough.",
        "You could make something of the [noun].",
        "The [noun] is just what it seems.",
        "The [noun] makes you hungrier.",
    ),
}
_HEAT_VERBS = {"fried": "fry", "roasted": "roast", "grilled": "grill"}
_HEAT_USES = ("You can {verb} food with the [noun].", "This is the place to {verb} things.")
_COOKBOOK_OPENINGS = (
    "The cookbook falls open at a stained page.",
    "You leaf through the cookbook until you reach the bookmark.",
    "One recipe in the cookbook has been circled twice.",
    "The cookbook has only one page left.",
)


def objective(rng: Random) -> str:
    return rng.choice(_OBJECTIVES)


def thing(kind: str, rng: Random, heat: str | None = None, has_lid: bool = False) -> str:
    text = (
        rng.choice(_HEAT_USES).format(verb=_HEAT_VERBS[heat]) if heat else rng.choice(_LOOKS[kind])
    )
    return text + " It is [if open]open[otherwise]closed[end if]." * has_lid


def cookbook(recipe: Sequence[Ingredient], rng: Random) -> str:
    """The page with the recipe. In generated games a food's id is its name, with underscores."""
    names = [ingredient.food.replace("_", " ") for ingredient in recipe]
    steps = [
        f"{verb} the {name}"
        for name, ingredient in zip(names, recipe, strict=True)
        for verb in (CUT_VERB.get(ingredient.cut), _HEAT_VERBS.get(ingredient.cooking))
        if verb
    ]
    ingredients = "\n  ".join(["Ingredients:", *names])
    directions = "\n  ".join(["Directions:", *steps, "prepare meal"])
    return f"{rng.choice(_COOKBOOK_OPENINGS)}\n\n{ingredients}\n\n{directions}"
