"""What a player can know from the game's replies alone."""

import re

from lit_rl.text.specs import GraphSchema
from lit_rl.text.triples import PLAYER, Graph

from . import prose
from .scene import TREATMENTS

ROOM = "room"
SCHEMA = GraphSchema(
    ("at", "by", "in", "on", "is"), ("open", "closed", "clean", "hot", "cool", "sliced", "on")
)
"""Receptacles and the player are `at` the room, and the player is `by` those at hand."""

_NAME = re.compile(r"\b[a-z]+ \d+\b")
_LISTED = re.compile(r"(?:On the|The) (\w+ \d+)(,| is open\. In it,| is closed)(.*)")
_STATES = {"turn": ("on", ""), "sliced": ("sliced", "")} | {
    verb: (treatment.state, treatment.cancels) for verb, treatment in TREATMENTS.items()
}


class Notes:
    """Reads a game's opening, and then each command with its reply.

    Attributes:
        receptacles: All of the room's.
        contents: The things in each receptacle that it has looked into.
        is_shut: For each receptacle that is known to have a door.
        reach: The receptacles that are known to be at hand.
    """

    def __init__(self, opening: str) -> None:
        self.receptacles: list[str] = _NAME.findall(opening.partition(prose.TASK)[0])
        self.contents: dict[str, list[str]] = {}
        self.is_shut: dict[str, bool] = {}
        self.reach: set[str] = set()
        self.held: str | None = None
        self.states: set[tuple[str, str]] = set()

    def read(self, command: str, reply: str) -> None:
        if reply == prose.NOTHING:  # Going to a receptacle fails only if it is at hand already.
            self.reach.update({command.strip().removeprefix("go to ")} & {*self.receptacles})
            return
        verb = reply.split()[1]
        if verb == "arrive":
            self.reach = set()
        if listed := _LISTED.search(reply):
            receptacle, door, rest = listed.groups()
            self.reach.add(receptacle)
            if door != ",":
                self.is_shut[receptacle] = door == " is closed"
            if not self.is_shut.get(receptacle):
                self.contents[receptacle] = _NAME.findall(rest)
            return
        names = _NAME.findall(reply)
        if verb == "close":
            self.is_shut[names[0]] = True
        elif verb == "pick":
            self.held = names[0]
            if names[1] in self.contents:
                self.contents[names[1]] = [n for n in self.contents[names[1]] if n != self.held]
        elif verb in prose.PLACE:
            self.held = None
            self.contents[names[1]] = sorted({*self.contents.get(names[1], ()), names[0]})
        elif verb in _STATES:
            state, cancels = _STATES[verb]
            self.states = self.states - {(names[0], cancels)} | {(names[0], state)}

    def graph(self) -> Graph:
        """All of that as triples."""
        return frozenset(
            [
                *((name, ROOM, "at") for name in (PLAYER, *self.receptacles)),
                *((PLAYER, name, "by") for name in self.reach),
                *(
                    (name, "closed" if shut else "open", "is")
                    for name, shut in self.is_shut.items()
                ),
                *((name, state, "is") for name, state in self.states),
                *([(self.held, PLAYER, "in")] if self.held else []),
                *(
                    (thing, name, "in" if name in self.is_shut else "on")
                    for name, things in self.contents.items()
                    for thing in things
                    if thing != self.held
                ),
            ]
        )
