"""Message passing between the sentences and the nodes of a belief.

Axes: B steps, N nodes, S sentences, C candidates of all steps, E edges, D features.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lit_rl.systems.general import features
from lit_rl.systems.general.batches import Edges, Graphs

_KINDS = 3


class States(NamedTuple):
    """Each is [., D]."""

    nodes: Tensor
    sentences: Tensor
    candidates: Tensor
    roles: Tensor
    time: Tensor


class SparseStart(nn.Module):
    """An embedding table whose rows are random once learning has met them, and zero until then.

    Random rows let a product of two features be learned, and zero ones keep new words neutral.
    Only the change from a fixed random table is stored, so a checkpoint packs well.
    """

    initial: Tensor

    def __init__(self, rows: int, width: int) -> None:
        super().__init__()
        self.learned = nn.Parameter(torch.zeros(rows, width))
        signs = np.random.RandomState(0).randint(2, size=(rows, width))  # NumPy never changes it.
        self.register_buffer("initial", torch.from_numpy(signs - 0.5).float(), persistent=False)

    def forward(self) -> Tensor:
        """[rows, D]"""
        if torch.is_grad_enabled():
            return self.learned + self.initial
        return torch.addcmul(self.learned, self.initial, self.learned[:, :1] != 0)


class Pass(nn.Module):
    """Each receiver sums what its edges bring, gated by their roles, and updates its state."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.send, self.take = nn.Linear(width, width), nn.Linear(2 * width, width)
        self.gate = nn.Linear(width, width)
        self.norm = nn.LayerNorm(width)

    def forward(
        self,
        states: Tensor,
        to: Tensor,
        senders: Tensor,
        source: Tensor,
        roles: Tensor,
        role: Tensor,
    ) -> Tensor:
        """New `states` [., D]. The edges [E] lead from `source` in `senders` to `to`."""
        messages = self.send(senders).index_select(0, source)
        messages = (messages + self.gate(roles).index_select(0, role)).relu_()
        summed = messages.new_zeros(states.shape).index_add_(0, to, messages)
        summed = functional.rms_norm(summed, summed.shape[1:], eps=1.0)
        updated: Tensor = self.norm(states + self.take(torch.cat([states, summed], 1)).relu_())
        return updated


class Pairs(nn.Module):
    """Sums the products of each pair of a command's nodes, as a factorisation machine does.

    A sum of messages learns only slowly whether two things suit each other.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.factor, self.gate = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, count: int, edges: Edges, nodes: Tensor, roles: Tensor) -> Tensor:
        """[C, D] for `count` candidates."""
        factors = self.factor(nodes).index_select(0, edges.nodes)
        factors = factors * (1 + self.gate(roles)).index_select(0, edges.roles)
        both = torch.cat([factors, factors * factors], 1)
        summed = both.new_zeros(count, both.shape[1]).index_add_(0, edges.owners, both)
        sums, squares = summed.chunk(2, 1)
        return functional.rms_norm(sums * sums - squares, sums.shape[1:], eps=4.0)


class MentionNetwork(nn.Module):
    """Gives the features of each candidate, and of each step.

    Args:
        width: The features of a unit.
        hops: How many sentences a chain of reasoning can pass through.
        name_dropout: In training mode, up to this share of a step's name words are left out, so
            that it learns to do without them. A new name has an embedding of zero too.
    """

    def __init__(self, width: int, hops: int, name_dropout: float) -> None:
        super().__init__()
        self.width, self.name_dropout = width, name_dropout
        self.embedding = SparseStart(features.SIZE, width)
        self.to_nodes = nn.ModuleList(Pass(width) for _ in range(hops + 1))
        self.to_sentences = nn.ModuleList(Pass(width) for _ in range(hops))
        self.to_candidates = Pass(width)
        self.pairs = Pairs(width)
        self.summary = nn.Sequential(
            nn.Linear(5 * width, 2 * width), nn.LayerNorm(2 * width), nn.ReLU()
        )
        self.film = nn.Linear(2 * width, 4 * width)
        self.expand = nn.Linear(width, 2 * width)

    def states(self, graphs: Graphs) -> States:
        """After the messages between sentences and nodes. The candidates have had none."""
        owners, nodes_at, role = graphs.mentions
        # In one call, since each makes a whole table of gradients.
        bags = functional.embedding_bag(
            graphs.ids,
            self.embedding(),
            graphs.starts,
            mode="sum",
            per_sample_weights=self._weights(graphs),
        )
        nodes, sentences, candidates, of_nodes, of_sentences, roles, time = torch.split(
            bags, graphs.sizes
        )
        nodes, sentences = nodes + of_nodes, sentences + of_sentences
        nodes = self.to_nodes[0](nodes, nodes_at, sentences, owners, roles, role)
        for to_sentences, to_nodes in zip(self.to_sentences, self.to_nodes[1:], strict=True):
            sentences = to_sentences(sentences, owners, nodes, nodes_at, roles, role)
            nodes = to_nodes(nodes, nodes_at, sentences, owners, roles, role)
        return States(nodes, sentences, candidates, roles, time)

    def forward(self, graphs: Graphs) -> tuple[Tensor, Tensor]:
        """[C, 2D] and [B, 2D]."""
        nodes, sentences, candidates, roles, time = self.states(graphs)
        count, offers = len(graphs.counts), graphs.offers
        candidates = self.to_candidates(
            candidates, offers.owners, nodes, offers.nodes, roles, offers.roles
        )
        candidates = candidates + self.pairs(len(candidates), offers, nodes, roles)

        by_kind = maxima(
            sentences, graphs.sentence_rows * _KINDS + graphs.sentence_kinds, count * _KINDS
        )
        offered = maxima(candidates, graphs.candidate_rows, count)
        state = self.summary(torch.cat([by_kind.view(count, -1), offered, time], 1))
        scale, shift = self.film(state).index_select(0, graphs.candidate_rows).chunk(2, 1)
        return torch.addcmul(shift, self.expand(candidates), 1 + scale).relu_(), state

    def _weights(self, graphs: Graphs) -> Tensor:
        weights = graphs.weights.to(self.embedding.learned.dtype)
        if not (self.training and self.name_dropout):
            return weights
        count, buckets = len(graphs.counts), 61
        shares = torch.rand(count, 1, device=weights.device) * self.name_dropout
        is_kept = torch.rand(count, buckets, device=weights.device) >= shares
        ids = graphs.ids[: len(graphs.id_rows)]
        is_kept = is_kept[graphs.id_rows, ids % buckets] | (ids < features.NAMES)
        return weights * functional.pad(is_kept, (0, len(weights) - len(ids)), value=True)


def maxima(values: Tensor, groups: Tensor, count: int) -> Tensor:
    """[count, D] over the `values` [., D] of each group; 0 for an empty one."""
    index = groups[:, None].expand_as(values)
    return values.new_zeros(count, values.shape[1]).scatter_reduce(
        0, index, values, "amax", include_self=False
    )
