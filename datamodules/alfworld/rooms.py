"""Small rooms of our own under ALFWorld's rules, so that nothing has to be downloaded."""

import random
from collections import Counter
from typing import NamedTuple

from .files import GameFile
from .scene import TEMPLATES, TREATMENTS, Goal, Receptacle, Scene, TaskType, Thing


class _Room(NamedTuple):
    furniture: str
    """Each kind of receptacle, with the most that a room has. It has at least one."""
    things: dict[str, str]
    """For each kind of thing, where it can lie. The likeliest place comes first."""


_KITCHEN = _Room(
    "cabinet:6 countertop:2 diningtable:1 drawer:4 fridge:1 garbagecan:1 microwave:1 shelf:2 "
    "sinkbasin:1 stoveburner:2",
    {
        "apple": "countertop diningtable fridge garbagecan sinkbasin",
        "bowl": "cabinet countertop diningtable shelf fridge",
        "bread": "countertop diningtable fridge",
        "cup": "cabinet sinkbasin shelf fridge microwave",
        "egg": "fridge countertop sinkbasin garbagecan",
        "fork": "drawer diningtable countertop sinkbasin",
        "knife": "countertop drawer diningtable",
        "lettuce": "fridge countertop diningtable",
        "mug": "countertop cabinet shelf sinkbasin",
        "pan": "stoveburner cabinet countertop",
        "plate": "diningtable cabinet countertop shelf",
        "potato": "fridge sinkbasin countertop microwave",
        "saltshaker": "shelf countertop cabinet drawer",
        "tomato": "diningtable fridge countertop sinkbasin",
    },
)
_BEDROOM = _Room(
    "armchair:1 bed:1 desk:1 drawer:6 dresser:1 garbagecan:1 safe:1 shelf:4 sidetable:2",
    {
        "alarmclock": "sidetable desk dresser shelf",
        "book": "bed desk shelf sidetable drawer",
        "cd": "drawer shelf desk garbagecan safe",
        "cellphone": "desk bed sidetable drawer",
        "creditcard": "drawer desk dresser armchair",
        "keychain": "dresser drawer safe sidetable",
        "laptop": "desk bed armchair",
        "pencil": "desk drawer shelf garbagecan",
        "pillow": "bed armchair",
        "vase": "shelf dresser safe",
    },
)
_BATHROOM = _Room(
    "bathtubbasin:1 cabinet:4 countertop:1 drawer:3 garbagecan:1 shelf:2 sinkbasin:2 toilet:1",
    {
        "candle": "countertop shelf toilet cabinet",
        "cloth": "bathtubbasin cabinet countertop drawer",
        "soapbar": "countertop sinkbasin bathtubbasin toilet garbagecan",
        "soapbottle": "toilet countertop cabinet shelf",
        "spraybottle": "cabinet countertop garbagecan toilet",
        "toiletpaper": "toilet cabinet drawer shelf",
    },
)
_ROOMS: dict[TaskType, list[_Room]] = {
    **dict.fromkeys(("place", "two"), [_KITCHEN, _BEDROOM, _BATHROOM]),  # noqa: RUF024
    **dict.fromkeys(("heat", "cool"), [_KITCHEN]),  # noqa: RUF024
    "look": [_BEDROOM],
    "clean": [_KITCHEN, _BATHROOM],
}
_DOORS = "cabinet", "drawer", "fridge", "microwave", "safe"
_LAMP, _LAMP_PLACES = "desklamp", "desk sidetable dresser"
_TRAITS = {
    "cleanable": "apple bowl cloth cup egg fork knife lettuce mug pan plate potato soapbar tomato",
    "heatable": "apple bread cup egg mug plate potato tomato",
    "coolable": "apple bowl bread cup egg lettuce mug pan plate potato tomato",
    "sliceable": "apple bread egg lettuce potato tomato",
    "container": "bowl cup mug pan plate",
    "toggleable": _LAMP,
}


def generate(seed: int, task_type: TaskType) -> GameFile:
    """A game that can be won, and is not won at the start."""
    rng = random.Random(seed)
    room = rng.choice(_ROOMS[task_type])
    receptacles: list[Receptacle] = []
    for kind, most in (entry.split(":") for entry in room.furniture.split()):
        for number in range(rng.randint(1, int(most)), 0, -1):
            location = f"loc {len(receptacles) + 1}"
            receptacles.append(Receptacle(f"{kind} {number}", kind, location, kind in _DOORS))

    places = {kind: listed.split() for kind, listed in room.things.items()}
    treatment = TREATMENTS.get(task_type)
    sought = rng.choice([k for k in places if not treatment or treatment.trait in _traits(k)])
    targets = [kind for kind in places[sought] if not treatment or kind != treatment.appliance]
    goal = Goal(task_type, sought, _LAMP if task_type == "look" else rng.choice(targets))

    counts = Counter({kind: rng.randint(0, 2) for kind in places})
    counts[sought] = max(counts[sought], 1) + (task_type == "two")
    origins = places | {sought: [kind for kind in places[sought] if kind != goal.target]}
    if room is _BEDROOM:
        counts[_LAMP], origins[_LAMP] = 1, _LAMP_PLACES.split()
    things = []
    for kind, count in sorted(counts.items()):
        for number in range(count, 0, -1):
            (origin,) = rng.choices(origins[kind], [0.5**n for n in range(len(origins[kind]))])
            at = rng.choice([n for n, part in enumerate(receptacles) if part.kind == origin])
            location = receptacles[at].location
            things.append(Thing(f"{kind} {number}", kind, _traits(kind), (at,), (location,)))

    fits = {r.kind: frozenset(k for k in places if r.kind in places[k]) for r in receptacles}
    objective = rng.choice(TEMPLATES[task_type]).format(goal.thing, goal.target)
    return GameFile.of(Scene(receptacles, things, "loc 0", fits, goal), objective)


def _traits(kind: str) -> frozenset[str]:
    traits = {trait for trait, kinds in _TRAITS.items() if kind in kinds.split()}
    return frozenset(traits if kind == _LAMP else {*traits, "pickupable"})
