"""Where a text agent's belief graph comes from."""

from collections.abc import Mapping, Sequence
from typing import Any

from torch import nn

from lit_rl.core.records import Spec
from lit_rl.text.triples import Graph

Labels = Mapping[str, Sequence[Any]]


class GraphUpdater(nn.Module):
    """Previous belief, last command and its reply -> new belief. Built from the data's `spec`."""

    help: frozenset[str] = frozenset()
    """The labels that it reads. It is given no others."""

    def __init__(self, spec: Spec) -> None:
        super().__init__()

    def forward(
        self, graphs: Sequence[Graph], commands: Sequence[str], texts: Sequence[str], labels: Labels
    ) -> Sequence[Graph]:
        """All are [B]. At the start of a game the graph and the command are empty."""
        raise NotImplementedError


class NoGraph(GraphUpdater):
    """Believes nothing. With a generator that reads only the graph, it is the blind baseline."""

    def forward(
        self, graphs: Sequence[Graph], commands: Sequence[str], texts: Sequence[str], labels: Labels
    ) -> Sequence[Graph]:
        return graphs


class _EngineGraph(GraphUpdater):
    def forward(
        self, graphs: Sequence[Graph], commands: Sequence[str], texts: Sequence[str], labels: Labels
    ) -> Sequence[Graph]:
        (label,) = self.help
        return labels[label]


class SeenGraph(_EngineGraph):
    """The engine's record of what the player has seen. It is help, not something learned."""

    help = frozenset({"seen_graph"})


class FullGraph(_EngineGraph):
    """The engine's whole state, with the recipe. It is help, not something learned."""

    help = frozenset({"full_graph"})
