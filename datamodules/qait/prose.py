"""The wording of QAit's houses and questions."""

from random import Random

from ..textgame.room_prose import RoomProse
from .catalogue import Item

QUESTIONS = {
    "location": "Where is the {}?",
    "existence": "Is there any {} in the world?",
    "edible": "Is the {} edible?",
    "drinkable": "Is the {} drinkable?",
    "portable": "Is the {} portable?",
    "openable": "Is the {} openable?",
    "cuttable": "Is the {} cuttable?",
    "sharp": "Is the {} sharp?",
    "heat_source": "Is the {} a heat source?",
    "cookable": "Is the {} cookable?",
    "holder": "Can the {} hold things?",
}
"""The plain wording of each topic, which is a kind of question or an attribute."""

ROOMS = RoomProse(
    arrivals=(
        "You have come to the {room}.",
        "This must be the {room}.",
        "You pause in {a_room}.",
        "It turns out to be {a_room}.",
        "The {room} lies before you.",
        "You take a good look at the {room}.",
        "Your search brings you to {a_room}.",
        "Welcome to the {room}.",
    ),
    asides=(
        "",
        "",
        " Nobody is about.",
        " A draught blows through.",
        " Your steps echo a little.",
        " It smells of rain.",
        " Nothing here has been moved for days.",
        " The question nags at you.",
    ),
    sightings=(
        "You make out {it}.",
        "{It} catches your eye.",
        "Not far off is {it}.",
        "You almost bump into {it}.",
        "{It} has been set up here.",
        "Across from you is {it}.",
        "It would be hard to miss {it}.",
    ),
    filled={
        "container": (
            " It contains {things}.",
            " Tucked inside the {name} you spot {things}.",
            " A peek into the {name} shows {things}.",
            " The {name} is being used for {things}.",
        ),
        "supporter": (
            " It carries {things}.",
            " On top of the {name} you spot {things}.",
            " Laid out on it: {things}.",
            " The {name} has {things} on it.",
        ),
    },
    empty={
        "container": (
            " It contains nothing.",
            " The {name} has been emptied.",
            " Not a crumb is in it.",
        ),
        "supporter": (
            " Its top is bare.",
            " The {name} has nothing on it.",
            " Only dust lies on it.",
        ),
    },
    exits=(
        "A passage runs {direction}.",
        "The way {direction} is free.",
        "You could walk on to the {direction}.",
        "An archway faces {direction}.",
        "Nothing blocks the exit to the {direction}.",
    ),
    doors=(
        "{It} faces {direction}.",
        "Looking {direction}, you find {it}.",
        "The exit to the {direction} has {it}.",
        "At the {direction} end is {it}.",
    ),
)

LOOKS = {
    "door": ("The [noun] swings on two hinges.", "The [noun] could do with a new coat."),
    "container": ("The [noun] has space to spare.", "The [noun] is dented at one edge."),
    "supporter": ("The [noun] would bear some weight.", "The [noun] stands level."),
    "fixture": ("The [noun] smells of smoke.", "The [noun] is still warm."),
    "portable": ("The [noun] would fit in a bag.", "The [noun] has had several owners."),
    "food": ("The [noun] has not gone off yet.", "The [noun] belongs in a larder."),
    "nondescript": (
        "You have never seen anything like the [noun].",
        "Staring at the [noun] tells you nothing.",
        "The [noun] keeps its secrets.",
    ),
}
LID = " It is [if open]open[otherwise]closed[end if]."


def look_of(item: Item, nondescript: bool, rng: Random) -> str:
    """What `examine` says."""
    text = rng.choice(LOOKS["nondescript" if nondescript else item.kind])
    return text + LID * ("openable" in item.attributes)
