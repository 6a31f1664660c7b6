"""What the compass edges of a belief graph say about the ways out of a room."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from lit_rl.text.triples import COMPASS, EXIT, OPPOSITE, Triple


class Bearings(NamedTuple):
    ahead: dict[str, list[str]]
    """By direction, what lies directly that way: an exit, a door, a known room."""
    beyond: dict[str, list[str]]
    """By direction, the known rooms to which a shortest walk starts that way."""
    unexplored: frozenset[str]
    """The rooms with an exit that nobody has walked through, and the doors in such exits."""


def bearings(room: str | None, triples: Iterable[Triple]) -> Bearings:
    """Seen from `room`. Sorted triples give the same lists in every run."""
    return _bearings(room, tuple(triple for triple in triples if triple[2] in COMPASS))


@lru_cache(maxsize=1 << 12)  # The map changes far less often than the graph.
def _bearings(room: str | None, edges: tuple[Triple, ...]) -> Bearings:
    rooms = {object_ for _, object_, _ in edges}  # Exits and doors are only ever subjects.
    ways: dict[str, dict[str, dict[str, None]]] = {}
    for subject, object_, relation in edges:
        direction = COMPASS[relation]
        ways.setdefault(object_, {}).setdefault(direction, {})[subject] = None
        if subject != EXIT:
            ways.setdefault(subject, {}).setdefault(OPPOSITE[direction], {})[object_] = None

    ahead = {direction: list(nodes) for direction, nodes in ways.get(room or "", {}).items()}
    beyond: dict[str, list[str]] = {direction: [] for direction in ahead}
    reached = {room, EXIT}
    queue = [(node, direction) for direction, nodes in ahead.items() for node in nodes]
    for node, first_step in queue:
        if node not in reached:
            reached.add(node)
            beyond[first_step] += [node] * (node in rooms)
            queue += [(other, first_step) for nodes in ways[node].values() for other in nodes]

    unexplored = frozenset(
        node
        for place in rooms
        for nodes in ways[place].values()
        if EXIT in nodes and rooms.isdisjoint(nodes)
        for node in (place, *nodes)
    )
    return Bearings(ahead, beyond, unexplored - {EXIT})
