"""What the actor knows in one game, and the bonuses that follow from it."""

from typing import NamedTuple

from torch import Tensor

from lit_rl.systems.text.command_generator import Candidates, Choices, Situation
from lit_rl.systems.text.graph_updater import Belief
from lit_rl.text.specs import DEFAULT_SCHEMA, GraphSchema
from lit_rl.text.triples import Graph

_MAX_REPEATS = 3


class Bonuses(NamedTuple):
    """The intrinsic rewards of one step, which the actor works out itself."""

    discovery: int = 0
    """1 if the graph now places more things than ever this episode. States such as "open" do not
    count, so that fiddling with things earns nothing."""
    repeat: int = 0
    """How often (up to 3) the command had been typed before in the same room. A walk counts only
    in the very same graph, since a search must often retrace its steps."""
    new_text: int = 0
    """1 if the reply is new this episode: GATA's count bonus."""
    graph_difference: int = 0
    """The triples added or deleted, if the graph is new this episode: GATA's graph bonus."""
    graph_growth: int = 0
    """Its other form: by how many triples such a graph has grown."""
    idle: int = 0
    """1 if the belief is as it was."""
    pickup: int = 0
    """1 if the graph has the player carry something for the first time this episode."""


BONUSES = Bonuses._fields


class Memory:
    """The belief, and how often each command has been typed."""

    situation: Situation

    def __init__(self, belief: Belief = frozenset(), schema: GraphSchema = DEFAULT_SCHEMA) -> None:
        self.belief, self._schema = belief, schema
        self.graph: Graph = frozenset()
        self.command = ""
        self.choices: Choices = Candidates(())
        self.view: tuple[bytes, ...] = ()
        self.hidden: Tensor | None = None
        self.tried: dict[str, int] = {}
        self.tried_here: dict[str, int] = {}
        self.typed: set[str] = set()
        self.trail: list[tuple[str, str]] = []
        self.bonuses = Bonuses()
        self.met: set[object] = set()
        """For an actor that counts what is new in the episode."""
        self._most_placed = 0
        self._carried: set[str] = set()
        self._texts: set[str] = set()
        self._by_graph = {self.graph: self.tried}
        self._by_room: dict[str | None, dict[str, int]] = {None: self.tried_here}

    def advance(self, belief: Belief, text: str = "") -> None:
        """Take in the reply to `command`, and the belief that it led to."""
        command, tried, tried_here = self.command, self.tried, self.tried_here
        discovery = repeat = difference = growth = pickup = 0
        idle = belief == self.belief
        self.belief = belief
        if belief is not self.graph and not isinstance(belief, bytes):
            if belief not in self._by_graph:
                difference, growth = len(belief ^ self.graph), max(len(belief) - len(self.graph), 0)
                placed = len([triple for triple in belief if triple[2] != "is"])
                discovery = int(placed > self._most_placed)
                self._most_placed = max(self._most_placed, placed)
                carried = self._schema.carried(belief)
                pickup = int(not carried <= self._carried)
                self._carried |= carried
            self.graph = belief
            self.tried = self._by_graph.setdefault(belief, {})
            self.tried_here = self._by_room.setdefault(self._schema.location(belief), {})
        if command:
            earlier = tried_here if self.tried_here is tried_here else tried
            repeat = min(earlier.get(command, 0), _MAX_REPEATS)
            tried[command] = tried.get(command, 0) + 1
            tried_here[command] = tried_here.get(command, 0) + 1
            self.typed.add(command)
        new_text = text not in self._texts
        self.bonuses = Bonuses(discovery, repeat, new_text, difference, growth, idle, pickup)
        self._texts.add(text)
        self.trail.append((command, text))
