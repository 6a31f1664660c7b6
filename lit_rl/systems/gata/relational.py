"""GATA's relational graph convolutions.

A layer sums [neighbour; relation] by relation, joins the sums, and maps them to a few "bases". The
map is linear, so it is applied here before the sum: the same function, and an edge then carries
three numbers instead of hundreds.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

Gather = Callable[[Tensor], Tensor]
"""What each node offers along each relation [..., N, R, K] -> what each receives [..., N, K]."""


def along_edges(edges: Tensor, relations: int) -> Gather:
    """For `edges` [E, 3] of subject, object and relation. R is both directions, and a self loop."""
    subjects, objects, kinds = edges.unbind(dim=1)
    every = 2 * relations + 1
    listeners = torch.cat([subjects, objects])
    offers = torch.cat([objects * every + kinds, subjects * every + kinds + relations])

    def gather(offered: Tensor) -> Tensor:
        return offered[:, -1].index_add(0, listeners, offered.flatten(0, 1).index_select(0, offers))

    return gather


def along_weights(adjacency: Tensor) -> Gather:
    """For real-valued graphs [B, R / 2, N, N] and their transposes. There are no self loops."""

    def gather(offered: Tensor) -> Tensor:
        onward, back = offered.transpose(1, 2).chunk(2, dim=1)  # [B, R / 2, N, K]
        return (adjacency @ onward + adjacency.transpose(2, 3) @ back).sum(dim=1)

    return gather


class RelationalLayer(nn.Module):
    """One round of messages, joined to its input by a highway gate."""

    def __init__(
        self,
        inputs: int,
        width: int,
        relations: int,
        relation_size: int,
        bases: int,
        as_published: bool = False,
    ) -> None:
        super().__init__()
        fan_in = relations * (inputs + relation_size)
        # That of a default linear layer, or Xavier's.
        scale = (3 * fan_in) ** -0.5 if as_published else (fan_in + bases) ** -0.5 * 2**0.5
        self.from_node = nn.Parameter(torch.randn(inputs, relations, bases) * scale)
        self.from_relation = nn.Parameter(torch.randn(relations, relation_size, bases) * scale)
        self.out, self.gate = nn.Linear(bases, width), nn.Linear(width, width)
        self.carry = nn.Identity() if inputs == width else nn.Linear(inputs, width)
        if as_published:
            nn.init.xavier_uniform_(self.out.weight)
            nn.init.zeros_(self.out.bias)

    def forward(self, nodes: Tensor, relations: Tensor, gather: Gather, bounded: bool) -> Tensor:
        """`nodes` [..., N, inputs] and `relations` [R, relation_size] -> [..., N, width]"""
        offered = nodes.flatten(0, -2) @ self.from_node.flatten(1)  # Autocast skips `tensordot`.
        offered = offered.view(*nodes.shape[:-1], *self.from_node.shape[1:])  # [..., N, R, K]
        offered = offered + (relations[:, None] @ self.from_relation).squeeze(1)
        heard = (torch.sigmoid if bounded else torch.relu)(self.out(gather(offered)))
        gate = torch.sigmoid(self.gate(heard))
        return torch.lerp(self.carry(nodes).to(heard.dtype), heard, gate)
