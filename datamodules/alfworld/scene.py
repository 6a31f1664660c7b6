"""A room as it stands when a game begins, and what a goal asks for."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from sys import intern
from typing import Any, Literal, NamedTuple, Self, TypeVar

TaskType = Literal["place", "look", "clean", "heat", "cool", "two"]
"""In the order of ALFWorld's numbers for them, 1 to 6."""
Wording = Literal["put", "move"]
"""`put X in/on Y`, or `move X to Y` as in ALFWorld's releases since November 2024."""

TEMPLATES: dict[TaskType, tuple[str, str]] = {
    "place": ("put a {} in {}", "put some {} on {}"),
    "look": ("look at {} under the {}", "examine the {} with the {}"),
    "clean": ("put a clean {} in {}", "clean some {} and put it in {}"),
    "heat": ("put a hot {} in {}", "heat some {} and put it in {}"),
    "cool": ("put a cool {} in {}", "cool some {} and put it in {}"),
    "two": ("put two {} in {}", "find two {} and put them in {}"),
}


class Treatment(NamedTuple):
    """What a command such as `heat X with Y` needs and does."""

    appliance: str
    trait: str
    state: str
    cancels: str = ""


TREATMENTS = {
    "clean": Treatment("sinkbasin", "cleanable", "clean"),
    "heat": Treatment("microwave", "heatable", "hot", "cool"),
    "cool": Treatment("fridge", "coolable", "cool", "hot"),
}


class Goal(NamedTuple):
    """Goals are about kinds: any apple will do."""

    task_type: TaskType
    thing: str
    target: str
    """The kind of receptacle, or of lamp."""


class Receptacle(NamedTuple):
    name: str
    kind: str
    location: str
    """Receptacles that share one are all within reach at once."""
    has_door: bool = False
    is_open: bool = False


class Thing(NamedTuple):
    name: str
    kind: str
    traits: frozenset[str]
    """Such as `pickupable`, and its states at the start, such as `cool`."""
    inside: tuple[int, ...]
    """The numbers of its receptacles. The official games put some things into several."""
    locations: tuple[str, ...] = ()
    """Where a knife reaches it."""
    holds: tuple[int, ...] = ()
    """The numbers of the things in it, if it is a bowl or the like."""


@dataclass(frozen=True)
class Scene:
    """It never changes, so games and threads share it. Texts list its parts in this order.

    Args:
        receptacles: The furniture.
        things: The objects.
        start: The player's location.
        fits: For each kind of receptacle, the kinds of things that can be put there.
        goal: What wins.
        sinks: The kinds of receptacle that clean.
    """

    receptacles: Sequence[Receptacle]
    things: Sequence[Thing]
    start: str
    fits: Mapping[str, frozenset[str]]
    goal: Goal
    sinks: tuple[str, ...] = ("sinkbasin",)

    @cached_property
    def contents(self) -> tuple[tuple[int, ...], ...]:
        """The things in each receptacle."""
        found: list[list[int]] = [[] for _ in self.receptacles]
        for number, thing in enumerate(self.things):
            for receptacle in thing.inside:
                found[receptacle].append(number)
        return tuple(map(tuple, found))

    @cached_property
    def reach(self) -> dict[str, tuple[int, ...]]:
        """The receptacles at each location."""
        found = {self.start: tuple[int, ...]()}
        for number, receptacle in enumerate(self.receptacles):
            found[receptacle.location] = (*found.get(receptacle.location, ()), number)
        return found

    @cached_property
    def walks(self) -> dict[str, int]:
        """Every `go to` command, in sorted order, with its receptacle."""
        return dict(sorted((intern(f"go to {r.name}"), n) for n, r in enumerate(self.receptacles)))

    def renumbered(self, rng: random.Random) -> Self:
        """With the names shuffled among their namesakes: ALFWorld's domain randomisation."""
        receptacles, things = _renumbered(self.receptacles, rng), _renumbered(self.things, rng)
        return replace(self, receptacles=receptacles, things=things)

    def plain(self) -> list[Any]:
        """As JSON data."""
        things = [thing._replace(traits=_spelled(thing.traits)) for thing in self.things]  # type: ignore[arg-type]
        fits = {kind: _spelled(kinds) for kind, kinds in self.fits.items()}
        return [self.receptacles, things, self.start, fits, self.goal, self.sinks]

    @classmethod
    def of(cls, plain: Sequence[Any]) -> Self:
        """The reverse of `plain`. Equal names share their memory."""
        receptacles, things, start, fits, goal, sinks = plain
        return cls(
            [Receptacle(*map(intern, entry[:3]), *entry[3:]) for entry in receptacles],  # type: ignore[arg-type]
            [
                Thing(intern(name), intern(kind), _set_of(traits), *map(tuple, rest))
                for name, kind, traits, *rest in things
            ],
            start,
            {intern(kind): _set_of(kinds) for kind, kinds in fits.items()},
            Goal(*goal),
            tuple(sinks),
        )


def kind_of(name: str) -> str:
    """What a name says that its bearer is.

    >>> kind_of("cabinet 12")
    'cabinet'
    """
    return name.partition(" ")[0]


_Named = TypeVar("_Named", Receptacle, Thing)


def _renumbered(parts: Sequence[_Named], rng: random.Random) -> list[_Named]:
    names = defaultdict(list)
    for part in rng.sample(parts, len(parts)):
        names[kind_of(part.name)].append(part.name)
    return [part._replace(name=names[kind_of(part.name)].pop()) for part in parts]


def _spelled(words: frozenset[str]) -> str:
    return " ".join(sorted(words))


@lru_cache(maxsize=1 << 14)
def _set_of(words: str) -> frozenset[str]:
    return frozenset(map(intern, words.split()))
