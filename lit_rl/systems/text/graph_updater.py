"""Where a text agent's belief graph comes from."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor, nn

from lit_rl.core.records import Array, Columns, Spec
from lit_rl.core.specs import TypedSpec, check_requirements
from lit_rl.text.specs import GraphSchema

Belief = Any
"""A `Graph`; or, for a continuous updater, the bytes of the vector that its graph is made from."""
Beliefs = Sequence[Belief]
Texts = Sequence[str]
Labels = Mapping[str, Sequence[Any]]


class GraphUpdater(nn.Module):
    """The base of graph updaters, which turn a belief, a command and its reply into a new belief.

    Args:
        spec: The data's vocabulary and graph schema. The agent passes it in.
    """

    requires: tuple[type[TypedSpec], ...] = ()
    """The typed specs that it reads. Data without one is refused when it is built."""
    help: frozenset[str] = frozenset()
    """The privileged information that it reads, by label. It is given no other."""
    initial: Belief = frozenset()
    """The belief before the game begins."""

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        check_requirements(type(self).__name__, self.requires, spec)
        self.schema = GraphSchema.of(spec)

    def forward(self, beliefs: Beliefs, commands: Texts, texts: Texts, labels: Labels) -> Beliefs:
        """Return the new beliefs. All are [B]. At the start of a game the command is empty."""
        raise NotImplementedError

    def describe(self, belief: Belief) -> str:
        """Return a belief as one line, for a language model's prompt."""
        facts = (f"{a} {relation.replace('_', ' ')} {b}" for a, b, relation in sorted(belief))
        return "; ".join(facts)

    @property
    def continuous(self) -> bool:
        """Whether its beliefs are vectors, and not sets of triples."""
        return isinstance(self.initial, bytes)


class NoGraph(GraphUpdater):
    """Keeps the graph empty. Under a generator that reads only graphs, it is a blind baseline."""

    def forward(self, beliefs: Beliefs, commands: Texts, texts: Texts, labels: Labels) -> Beliefs:
        return beliefs


class SeenGraph(GraphUpdater):
    """Gives the environment's graph of what the player has seen. That is privileged information."""

    help = frozenset({"seen_graph"})

    def forward(self, beliefs: Beliefs, commands: Texts, texts: Texts, labels: Labels) -> Beliefs:
        return labels["seen_graph"]


class FullGraph(GraphUpdater):
    """Gives the environment's whole state as a graph. That is privileged information."""

    help = frozenset({"full_graph"})

    def forward(self, beliefs: Beliefs, commands: Texts, texts: Texts, labels: Labels) -> Beliefs:
        return labels["full_graph"]


class Lesson(NamedTuple):
    """One training example. The beliefs are true graphs, or a continuous updater's vectors."""

    before: Belief
    command: str
    text: str
    after: Belief


class LearnedUpdater(GraphUpdater):
    """The base of the updaters that `UpdaterTrainer` and `GraphDQN` train.

    Attributes:
        skipped: How many of the graph commands that it wrote were malformed or unfinished.
    """

    skipped = 0

    def encode(self, lesson: Lesson, rng: np.random.Generator) -> tuple[bytes, ...]:
        """Tokenise a training example for replay. `rng` is for any noise that is to be added."""
        raise NotImplementedError

    def items(self, views: Array) -> Columns:
        """Make replay items from an episode's encoded examples [T, parts]. By default, one each."""
        return {"view": views}

    def loss(self, items: Columns) -> Tensor:
        """Return the loss [B] of a batch of replay items."""
        raise NotImplementedError

    def accuracies(
        self, views: Array, beliefs: Sequence[bytes], rng: np.random.Generator
    ) -> dict[str, float]:
        """Return a continuous updater's metrics on one episode, among them `accuracy`."""
        raise NotImplementedError
