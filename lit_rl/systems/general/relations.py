"""Reads a world's own triples off the states of a `MentionNetwork`.

Axes: B steps, N nodes, P pairs of nodes that share a sentence, R relations, A attributes.
"""

from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lit_rl.core.records import Array, Episode
from lit_rl.systems.general.batches import Graphs, table
from lit_rl.systems.general.belief import Node
from lit_rl.systems.general.network import MentionNetwork, maxima
from lit_rl.systems.general.views import CELLS
from lit_rl.systems.text.lessons import TEACHER
from lit_rl.text.triples import Graph

_ATTRIBUTES = 64
_ANY = ""
"""The end of an attribute that a node fills."""


class Logits(NamedTuple):
    pairs: Tensor
    """[P, 2] the subject's and the object's node."""
    relations: Tensor
    """[P, R]"""
    attributes: Tensor
    """[N, A]"""


class RelationReader(nn.Module):
    """Classifies the relations between nodes that share a sentence, and each node's attributes.

    An attribute is a triple with one fixed end, such as (any, open, is) or (player, any, at). It
    keeps the commonest ones of the sample, since their fixed end may never be mentioned.
    """

    help = frozenset({TEACHER})

    def __init__(self, relations: Sequence[str], width: int, sample: int) -> None:
        super().__init__()
        self.relations = {relation: number for number, relation in enumerate(relations)}
        self.attributes: dict[tuple[str, ...], int] = {}
        self.wanted_sample = sample
        self.subject, self.object = (nn.Linear(3 * width, 2 * width) for _ in range(2))
        self.relate = nn.Linear(2 * width, len(relations))
        self.describe = nn.Linear(width, _ATTRIBUTES)
        for head in (self.relate, self.describe):
            nn.init.constant_(head.bias, -4)  # Most triples are false.

    def study(self, episodes: Sequence[Episode]) -> None:
        graphs = (frozenset().union(*episode.labels[TEACHER]) for episode in episodes)
        counts = Counter(
            attribute
            for graph in graphs
            for attribute in {x for s, o, r in graph for x in ((_ANY, o, r), (s, _ANY, r))}
        )
        ranked = sorted(counts, key=lambda attribute: (-counts[attribute], attribute))
        self.set_extra_state({"attributes": ranked[:_ATTRIBUTES]})

    def get_extra_state(self) -> dict[str, Any]:
        return {} if self.wanted_sample else {"attributes": [*map(list, self.attributes)]}

    def set_extra_state(self, state: dict[str, Any]) -> None:
        if state:
            self.attributes = {tuple(x): number for number, x in enumerate(state["attributes"])}
            self.wanted_sample = 0

    def forward(self, network: MentionNetwork, graphs: Graphs) -> Logits:
        states, (owners, nodes, roles) = network.states(graphs), graphs.mentions
        edges = torch.cat([states.sentences[owners], states.nodes[nodes], states.roles[roles]], 1)
        first, second = _pairs_within(owners)
        hidden = (self.subject(edges)[first] + self.object(edges)[second]).relu_()
        count = len(states.nodes)
        keys, pair = torch.unique(nodes[first] * count + nodes[second], return_inverse=True)
        relations = maxima(self.relate(hidden), pair, len(keys))
        pairs = torch.stack([keys // count, keys % count], 1)
        return Logits(pairs, relations, self.describe(states.nodes)[:, : len(self.attributes)])

    def encode(self, graph: Graph, nodes: Mapping[str, Node]) -> bytes:
        """A row for each triple: its two nodes, its relation and its two attributes, or -1."""
        rows = []
        for subject, object_, relation in sorted(graph):
            rows += [nodes[n].number % CELLS if n in nodes else -1 for n in (subject, object_)]
            rows.append(self.relations.get(relation, -1))
            ends = (_ANY, object_, relation), (subject, _ANY, relation)
            rows += [self.attributes.get(attribute, -1) for attribute in ends]
        return array("h", rows).tobytes()

    def loss(self, logits: Logits, graphs: Graphs, encoded: Array) -> tuple[Tensor, float]:
        """The binary cross-entropy for each true triple, and the share of those that it finds."""
        truth, steps = (
            torch.from_numpy(part).to(logits.pairs.device) for part in table(encoded, 5)
        )
        ends = _places(graphs.node_keys, steps[:, None] * CELLS + truth[:, :2])
        ends, count = ends.where(truth[:, :2] >= 0, -1), len(graphs.node_keys)
        pair = _places(
            logits.pairs[:, 0] * count + logits.pairs[:, 1], ends[:, 0] * count + ends[:, 1]
        )
        pair = pair.where((ends >= 0).all(dim=1), -1)
        loss = logits.relations.new_zeros(())
        is_found = torch.zeros_like(steps, dtype=torch.bool)
        for scores, rows, columns in (
            (logits.relations, pair[:, None], truth[:, 2:3]),
            (logits.attributes, ends, truth[:, 3:]),
        ):
            is_known = (rows >= 0) & (columns >= 0)
            cells, targets = (rows[is_known], columns[is_known]), torch.zeros_like(scores)
            targets[cells] = 1
            loss = loss + functional.binary_cross_entropy_with_logits(
                scores, targets, reduction="sum"
            )
            is_found |= is_known.masked_scatter(is_known, scores[cells] > 0).any(dim=1)
        return loss / max(len(truth), len(encoded)), is_found.sum().item() / max(len(truth), 1)

    def decode(
        self, logits: Logits, graphs: Graphs, nodes: Sequence[Mapping[str, Node]]
    ) -> list[Graph]:
        """For each step, the triples that are likelier than not."""
        by_number = [{node.number % CELLS: name for name, node in row.items()} for row in nodes]
        steps, numbers = np.divmod(graphs.node_keys.cpu().numpy(), CELLS)
        names = [by_number[step][number] for step, number in zip(steps, numbers, strict=True)]
        relations, attributes, pairs = [*self.relations], [*self.attributes], logits.pairs.tolist()
        found: list[set[Any]] = [set() for _ in nodes]
        for pair, relation in (logits.relations > 0).nonzero().tolist():
            subject, object_ = pairs[pair]
            found[steps[subject]].add((names[subject], names[object_], relations[relation]))
        for node, attribute in (logits.attributes > 0).nonzero().tolist():
            found[steps[node]].add(tuple(part or names[node] for part in attributes[attribute]))
        return [*map(frozenset, found)]


def _pairs_within(groups: Tensor) -> tuple[Tensor, Tensor]:
    """Both places of each ordered pair of equal items of the sorted `groups` [E]."""
    starts = torch.searchsorted(groups, groups)
    sizes = torch.searchsorted(groups, groups, right=True) - starts
    first = torch.repeat_interleave(sizes)
    offsets = torch.arange(len(first), device=groups.device) - (sizes.cumsum(0) - sizes)[first]
    return first, starts[first] + offsets


def _places(keys: Tensor, wanted: Tensor) -> Tensor:
    """Where each of `wanted` is among the distinct `keys` [.], or -1."""
    ordered, order = functional.pad(keys, (0, 1), value=2**62).sort()
    at = torch.searchsorted(ordered, wanted)
    return order[at].where(ordered[at] == wanted, -1)
