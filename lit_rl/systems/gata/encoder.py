"""The encoders that GATA's policy and its updaters each have a set of."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np
import torch
from torch import Tensor, nn

from lit_rl.core.errors import require
from lit_rl.core.records import Spec
from lit_rl.nn.attention import CoAttention, Padded
from lit_rl.nn.embedding import WordEmbedding
from lit_rl.nn.packing import distinct, padded, unpack
from lit_rl.nn.transformer import TextEncoder
from lit_rl.systems.gata.relational import Gather, RelationalLayer, along_edges, along_weights
from lit_rl.systems.text.lexicon import NAME_WORDS, Lexicon

_PROJECTED_FASTTEXT = 0.124
"""The standard deviation of the original's word features before training."""


@dataclass(frozen=True)
class GataSizes:
    """The default sizes are the paper's.

    Args:
        width: Features of a token and of a node.
        convolutions: In the text encoder.
        graph_layers: Rounds of messages between nodes.
        bases: The numbers that a node hears in one round.
        node_size: Of a node's own embedding, beside that of its name.
        relation_size: The size of a relation's embedding.
        slots: The nodes of a continuous graph.
        as_published: Use the original's layers and initial weights. Otherwise attention has no
            inner residual or layer norm, and the weights start larger.
    """

    width: int = 64
    convolutions: int = 5
    graph_layers: int = 6
    bases: int = 3
    node_size: int = 100
    relation_size: int = 32
    slots: int = 99
    as_published: bool = False

    def __post_init__(self) -> None:
        require(min(astuple(self)[:-1]) > 0, f"every size must be positive: {self}")


class GataEncoder(nn.Module):
    """Reads texts, and graphs of one `kind`: discrete, continuous or none."""

    slot_names: Tensor
    relation_names: Tensor

    def __init__(self, spec: Spec, sizes: GataSizes, kind: str) -> None:
        super().__init__()
        self.lexicon = lexicon = Lexicon(spec)
        width, published = sizes.width, sizes.as_published
        spread = _PROJECTED_FASTTEXT if published else 1.0
        self.embedding = WordEmbedding(lexicon.words, lexicon.vectors, width, spread)
        self.text_encoder = TextEncoder(
            width, sizes.convolutions, as_published=published, post_norm=published
        )
        if kind == "none":
            return
        self.co_attention = CoAttention(width)
        onward = lexicon.schema.relations
        back = [f"{relation} reverse" for relation in onward] if published else onward
        relations = [*onward, *back] + ["self"] * (kind == "discrete")
        names = [lexicon.name(relation.replace("_", " "))[1:] for relation in relations]
        self.register_buffer("relation_names", torch.tensor(names), persistent=False)
        self.relation = nn.Embedding(len(relations), sizes.relation_size)
        slots = [*lexicon.nodes, *[""] * sizes.slots][: sizes.slots]
        names = [[slot, *lexicon.name(name)[1:]] for slot, name in enumerate(slots)]
        self.register_buffer("slot_names", torch.tensor(names), persistent=False)
        self.node = nn.Embedding(
            lexicon.nodes.size if kind == "discrete" else sizes.slots, sizes.node_size
        )
        if published:
            for table in (self.relation, self.node):
                nn.init.uniform_(table.weight, -0.05, 0.05)
        relation_size = width + sizes.relation_size
        self.layers = nn.ModuleList(
            RelationalLayer(inputs, width, len(relations), relation_size, sizes.bases, published)
            for inputs in [width + sizes.node_size] + [width] * (sizes.graph_layers - 1)
        )

    @property
    def device(self) -> torch.device:
        return self.embedding.weight.device

    def texts(self, texts: Sequence[bytes]) -> Padded:
        """[B, L, D]. Games repeat themselves, so equal texts are read once."""
        once, places = distinct(texts)
        read: Padded = self.text_encoder(self.embedding(padded(once, self.device)))
        return read if len(once) == len(texts) else read.rows(places)

    def graphs(self, node_tables: Sequence[bytes], edge_tables: Sequence[bytes]) -> Padded:
        """[B, N, D] for tables from `Lexicon.graph`. Only nodes that have an edge are computed."""
        once, places = distinct(zip(node_tables, edge_tables, strict=True))
        if len(once) < len(places):
            return self.graphs(*zip(*once, strict=True)).rows(places)
        nodes, node_rows, first_node = unpack(node_tables, 1 + NAME_WORDS)
        edges, edge_rows, _ = unpack(edge_tables, 3)
        edges[:, :2] += first_node[edge_rows, None]
        relations = len(self.lexicon.schema.relations)
        gather = along_edges(torch.from_numpy(edges).to(self.device), relations)
        states = self._convolve(self._nodes(torch.from_numpy(nodes).to(self.device)), gather, False)

        counts = np.bincount(node_rows, minlength=len(node_tables))
        mask = torch.from_numpy(np.arange(max(counts.max(), 1)) < counts[:, None]).to(self.device)
        return Padded(
            states.new_zeros(*mask.shape, states.shape[1]).index_put((mask,), states), mask
        )

    def weighted_graphs(self, adjacency: Tensor) -> Padded:
        """[B, N, D] for real-valued graphs [B, relations, N, N]."""
        nodes = self._nodes(self.slot_names).expand(len(adjacency), -1, -1)
        states = self._convolve(nodes, along_weights(adjacency), True)
        return Padded(states, states.new_ones(states.shape[:2], dtype=torch.bool))

    def both_ways(self, first: Padded, second: Padded) -> tuple[Padded, Padded]:
        """Each in the light of the other."""
        return self.co_attention(first, second), self.co_attention(second, first)

    def _nodes(self, table: Tensor) -> Tensor:
        return torch.cat([self.embedding(table[:, 1:]).mean(), self.node(table[:, 0])], dim=1)

    def _convolve(self, nodes: Tensor, gather: Gather, bounded: bool) -> Tensor:
        relations = torch.cat([self.embedding(self.relation_names).mean(), self.relation.weight], 1)
        for layer in self.layers:
            nodes = layer(nodes, relations, gather, bounded)
        return nodes
