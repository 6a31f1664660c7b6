"""What the actor knows in one game, and the bonuses that follow from it."""

from collections.abc import Sequence

from lit_rl.text.triples import Graph, location

_MAX_REPEATS = 3


class Memory:
    """The belief graph, and how often each command has been typed.

    Attributes:
        discovery: 1 if the graph now places more things than ever this episode. States such as
            "open" do not count, so that fiddling with things earns nothing.
        repeat: How often (up to 3) the last command had been typed before in the same room. A
            walk counts only in the very same graph, since a search must often retrace its steps.
    """

    def __init__(self) -> None:
        self.graph: Graph = frozenset()
        self.command = ""
        self.candidates: Sequence[str] = ()
        self.view: tuple[bytes, ...] = ()
        self.tried: dict[str, int] = {}
        self.tried_here: dict[str, int] = {}
        self.discovery = self.repeat = 0
        self._room: str | None = None
        self._most_placed = 0
        self._by_graph = {self.graph: self.tried}
        self._by_room: dict[str | None, dict[str, int]] = {self._room: self.tried_here}

    def advance(self, graph: Graph) -> None:
        """Take in the graph that `command` led to."""
        command, tried, tried_here = self.command, self.tried, self.tried_here
        self.discovery = 0
        if graph is not self.graph:
            self.graph, self._room = graph, location(graph)
            self.tried = self._by_graph.setdefault(graph, {})
            self.tried_here = self._by_room.setdefault(self._room, {})
            placed = len([triple for triple in graph if triple[2] != "is"])
            self.discovery = int(placed > self._most_placed)
            self._most_placed = max(self._most_placed, placed)
        if command:
            earlier = tried_here if self.tried_here is tried_here else tried
            self.repeat = min(earlier.get(command, 0), _MAX_REPEATS)
            tried[command] = tried.get(command, 0) + 1
            tried_here[command] = tried_here.get(command, 0) + 1
