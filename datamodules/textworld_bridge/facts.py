"""Seen and full graphs from the facts of TextWorld's state tracker, for any kind of game."""

from collections.abc import Iterable
from typing import NamedTuple

from lit_rl.text.triples import COMPASS, EXIT, PLAYER, RELATIONS, Graph, Triple

_COOKED = {"fried", "roasted", "grilled"}
_FOOD_STATES = _COOKED | {"raw", "burned", "consumed", "uncut", "sliced", "diced", "chopped"}
_STATES = _FOOD_STATES | {"open", "closed", "locked", "eaten"}
_RENAMED = {"P": PLAYER, "I": PLAYER, "RECIPE": "cookbook"}

Fact = tuple[str, ...]
"""A predicate and the names of its arguments, such as ("on", "knife", "table")."""


class Move(NamedTuple):
    """An action that the tracker recognised."""

    verb: str
    before: frozenset[Fact]
    after: frozenset[Fact]


class Facts:
    """One state of a game."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        self.all = frozenset(facts)
        self.room = next(fact[2] for fact in self.all if fact[:2] == ("at", "P"))

    def full(self) -> set[Fact]:
        doors = self._door_edges()
        return (set(self.all) - set(doors)) | set(doors.values()) | self.recipe()

    def recipe(self) -> set[Fact]:
        facts: set[Fact] = set()
        for _, food, ingredient in (fact for fact in self.all if fact[0] == "base"):
            facts.add(("part_of", food, "RECIPE"))
            states = {fact[0] for fact in self._states_of({ingredient})} - {"raw", "uncut"}
            facts |= {("needs", food, state) for state in states}
        return facts

    def carried(self) -> set[Fact]:
        held = {fact for fact in self.all if fact[0] == "in" and fact[2] == "I"}
        return held | self._states_of({fact[1] for fact in held})

    def in_sight(self) -> set[Fact]:
        placed = {fact for fact in self.all if fact[0] == "at" and fact[2] == self.room}
        here = {fact[1] for fact in placed}
        opened = {thing for thing in here if ("open", thing) in self.all}
        placed |= {fact for fact in self.all if fact[0] == "on" and fact[2] in here}
        placed |= {fact for fact in self.all if fact[0] == "in" and fact[2] in opened}
        ways = {fact for fact in self.all if fact[0] in COMPASS and fact[2] == self.room}
        placed |= {edge for way, edge in self._door_edges().items() if way in ways}
        exits = {(way[0], EXIT, self.room) for way in ways}
        return placed | exits | self._states_of({fact[1] for fact in placed})

    def _states_of(self, things: set[str]) -> set[Fact]:
        return {f for f in self.all if len(f) == 2 and f[0] in _STATES and f[1] in things}

    def _door_edges(self) -> dict[Fact, Fact]:
        """For each room-to-room edge with a door, the edge from that door."""
        doors = {(fact[1], fact[3]): fact[2] for fact in self.all if fact[0] == "link"}
        return {
            fact: (fact[0], doors[fact[2], fact[1]], fact[2])
            for fact in self.all
            if fact[0] in COMPASS and (fact[2], fact[1]) in doors
        }


def seen_after(seen: set[Fact], now: Facts, command: str, moves: list[Move]) -> set[Fact]:
    """What is known after a command that made `moves`: none, if it failed."""
    if command.strip().lower() in ("inventory", "inv", "i"):
        return seen | now.carried()
    for move in moves:
        if move.verb == "examine" and any("cookbook" in fact for fact in move.before):
            seen = seen | now.recipe()
        else:
            seen = (seen - move.before) | move.after | now.in_sight()
    return seen


def to_graph(facts: Iterable[Fact], unnamed: set[str]) -> Graph:
    """Triples in GATA's format. Facts about `unnamed` things are bookkeeping, and left out."""
    triples: set[Triple] = set()
    for predicate, *arguments in facts:
        if unnamed.isdisjoint(arguments):
            names = [_RENAMED.get(argument, argument).lower() for argument in arguments]
            if predicate in RELATIONS and len(names) == 2:
                triples.add((names[0], names[1], predicate))
            elif predicate in _STATES and len(names) == 1:
                triples.add((names[0], predicate, "is"))
    burned = {name for name, state, _ in triples if state == "burned"}
    return frozenset(t for t in triples if not (t[0] in burned and t[1] in _COOKED))
