"""A generated room's description, drawn from a world's own sentences."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

from .layout import Entity
from .narration import capital, with_article


class RoomProse(NamedTuple):
    """Ways to say each thing. `{it}` and `{It}` stand for a thing with its article."""

    arrivals: Sequence[str]
    """With `{room}` or `{a_room}`."""
    asides: Sequence[str]
    sightings: Sequence[str]
    filled: Mapping[str, Sequence[str]]
    """For containers and for supporters, with `{things}` and maybe `{name}`."""
    empty: Mapping[str, Sequence[str]]
    exits: Sequence[str]
    """With `{direction}`, as are `doors`."""
    doors: Sequence[str]

    def describe(
        self, name: str, furniture: Sequence[Entity], exits: dict[str, Entity | None], rng: Random
    ) -> str:
        """A template. `exits` gives the door, if any, in each direction that leads somewhere."""
        arrival = rng.choice(self.arrivals).format(room=name, a_room=with_article(name))
        pieces = [self._furniture(piece, rng) for piece in rng.sample(furniture, len(furniture))]
        ways = [
            _mention(rng.choice(self.doors), door.id, door.name, True, direction)
            if door
            else rng.choice(self.exits).format(direction=direction)
            for direction, door in rng.sample(list(exits.items()), len(exits))
        ]
        paragraphs = [arrival + rng.choice(self.asides), " ".join(pieces), " ".join(ways)]
        return "\n\n".join(filter(None, paragraphs))

    def _furniture(self, piece: Entity, rng: Random) -> str:
        has_lid = piece.open is not None
        sighting = _mention(rng.choice(self.sightings), piece.id, piece.name, has_lid)
        if piece.kind == "fixture":
            return sighting
        filled, empty = rng.choice(self.filled[piece.kind]), rng.choice(self.empty[piece.kind])
        empty = "" if "nondescript" in piece.traits else empty
        return sighting + _contents(filled, empty, piece.id, piece.name, piece.kind)


@lru_cache(maxsize=1 << 13)
def _contents(filled: str, empty: str, key: str, name: str, kind: str) -> str:
    where, visible = ("in", f"{key} is open and ") if kind == "container" else ("on", "")
    things = f"[a list of things {where} the {key}]"
    return (
        f"[if {visible}there is something {where} the {key}]"
        f"{filled.format(name=name, things=things)}"
        f"[else if {visible}there is nothing {where} the {key}]"
        f"{empty.format(name=name)}[end if]"
    )


@lru_cache(maxsize=1 << 13)
def _mention(sentence: str, key: str, name: str, opens: bool, direction: str = "") -> str:
    state = f"[if {key} is open]{{0}}n open[otherwise]{{0}} closed[end if] {name}"
    it = state.format("a") if opens else with_article(name)
    return sentence.format(
        it=it, It=state.format("A") if opens else capital(it), direction=direction
    )
