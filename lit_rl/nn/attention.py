"""Padded sequences, and attention that padding never reaches."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Padded(NamedTuple):
    states: Tensor  # [B, L, D]
    mask: Tensor  # [B, L] true where there is something

    def mean(self) -> Tensor:
        """[B, D]; zeros for an empty row."""
        weights = self.mask / self.mask.sum(dim=1, keepdim=True).clamp(min=1)
        return (weights[:, None].to(self.states.dtype) @ self.states).squeeze(1)

    def max(self) -> Tensor:
        """[B, D]. No row may be empty."""
        return self.states.masked_fill(~self.mask[:, :, None], -torch.inf).amax(dim=1)

    def rows(self, rows: list[int]) -> "Padded":
        index = torch.tensor(rows, dtype=torch.long, device=self.mask.device)
        return Padded(self.states.index_select(0, index), self.mask.index_select(0, index))


def masked_softmax(scores: Tensor, mask: Tensor, dim: int = -1) -> Tensor:
    """Zero outside `mask`, also where that leaves nothing."""
    return scores.masked_fill(~mask, -1e4).softmax(dim) * mask


class Attention(nn.Module):
    """Scaled dot-product attention with one head. `post_norm` adds a residual and a norm."""

    def __init__(self, width: int, post_norm: bool = False) -> None:
        super().__init__()
        self.query, self.key_value = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.out, self.norm = nn.Linear(width, width), nn.LayerNorm(width) if post_norm else None

    def forward(
        self, queries: Tensor, memory: Padded, causal: bool = False
    ) -> tuple[Tensor, Tensor]:
        """What `queries` [B, Q, D] read [B, Q, D], and their weights [B, Q, L].

        If `causal`, the queries are the memory's last Q places, and none sees what follows it.
        """
        keys, values = self.key_value(memory.states).chunk(2, dim=2)
        scores = (self.query(queries) * keys.shape[2] ** -0.5) @ keys.transpose(1, 2)
        mask = memory.mask[:, None]
        if causal:
            count, length = scores.shape[1:]
            mask = mask & mask.new_ones(count, length).tril(length - count)
        weights = masked_softmax(scores, mask)
        read = self.out(weights @ values)
        return self.norm(queries + read) if self.norm else read, weights


class SelfAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention, self.norm = Attention(width), nn.LayerNorm(width)

    def forward(self, inputs: Padded) -> Padded:
        read, _ = self.attention(inputs.states, inputs)
        return Padded(self.norm(inputs.states + read), inputs.mask)


class CoAttention(nn.Module):
    """The context-query attention of QANet (Yu et al., 2018), projected back to its width."""

    def __init__(self, width: int, bias: bool = False) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.randn(3, width) * width**-0.5)
        self.out = nn.Linear(4 * width, width, bias=bias)

    def forward(self, context: Padded, query: Padded) -> Padded:
        """`context` [B, L, D] in the light of `query` [B, Q, D]."""
        c, q = context.states, query.states
        for_context, for_query, for_product = self.weights
        scores = (c * for_product + for_query) @ q.transpose(1, 2) + (c @ for_context)[:, :, None]
        over_query = masked_softmax(scores, query.mask[:, None], dim=2)  # [B, L, Q]
        over_context = masked_softmax(scores, context.mask[:, :, None], dim=1)
        read = over_query @ q
        read_back = over_query @ (over_context.transpose(1, 2) @ c)
        return Padded(self.out(torch.cat([c, read, c * read, c * read_back], dim=2)), context.mask)
