"""The text encoder and the decoder of GATA and QA-DQN, a block each."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from lit_rl.nn.attention import Attention, Padded


def with_positions(states: Tensor, as_published: bool = False) -> Tensor:
    """[B, L, D] plus the sines and cosines of each place. As published, the last rate is 1e-4."""
    length, width = states.shape[1:]
    steps = max(width - 2, 1) if as_published else width
    rates = 1e-4 ** (torch.arange(0, width, 2, device=states.device) / steps)
    angles = torch.arange(length, device=states.device)[:, None] * rates
    return states + torch.cat([angles.sin(), angles.cos()], dim=1)[:, :width].to(states.dtype)


def _feed_forward(width: int) -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)
    )


class _SeparableConvolution(nn.Module):
    def __init__(self, width: int, kernel: int) -> None:
        super().__init__()
        self.norm, self.across = nn.LayerNorm(width), nn.Linear(width, width)
        self.along = nn.Parameter(torch.randn(kernel, width) * kernel**-0.5)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        # A sum of shifts: on the CPU, conv1d spends longer on preparing for each new shape.
        margin, length = len(self.along) // 2, states.shape[1]
        wide = nn.functional.pad(self.norm(states) * mask[:, :, None], (0, 0, margin, margin))
        first, *others = self.along.unbind()
        mixed = wide[:, :length] * first
        for shift, weight in enumerate(others, start=1):
            mixed = mixed.addcmul(wide[:, shift : shift + length], weight)
        return torch.relu(self.across(mixed))


class TextEncoder(nn.Module):
    """Convolutions, self-attention and a feed-forward layer, each a pre-norm residual."""

    def __init__(
        self,
        width: int,
        convolutions: int,
        kernel: int = 5,
        as_published: bool = False,
        post_norm: bool = False,
    ) -> None:
        super().__init__()
        self.as_published = as_published
        self.convolutions = nn.ModuleList(
            _SeparableConvolution(width, kernel) for _ in range(convolutions)
        )
        self.norm, self.attention = nn.LayerNorm(width), Attention(width, post_norm)
        self.feed_forward = _feed_forward(width)
        self._dropout, self._skips = 0.0, [0.0] * (convolutions + 2)

    def regularise(self, dropout: float, number: int, blocks: int) -> None:
        """Add dropout and stochastic depth, as block `number` (from 0) of a stack of `blocks`."""
        count = len(self._skips)
        self._dropout = dropout
        self._skips = [
            dropout * (number * count + at + 1) / (blocks * count) for at in range(count)
        ]

    def forward(self, words: Padded) -> Padded:
        states, mask = with_positions(words.states, self.as_published), words.mask

        def attend(states: Tensor) -> Tensor:
            normed = self.norm(states)
            return self.attention(normed, Padded(normed, mask))[0]  # type: ignore[no-any-return]

        convolutions = (partial(convolution, mask=mask) for convolution in self.convolutions)
        layers: list[Callable[[Tensor], Tensor]] = [*convolutions, attend, self.feed_forward]
        for layer, skip in zip(layers, self._skips, strict=True):
            if not (self.training and self._dropout):
                states = states + layer(states)
            elif torch.rand(()) >= skip:
                states = states + nn.functional.dropout(layer(states), self._dropout) / (1 - skip)
        return Padded(states, mask)


class Decoder(nn.Module):
    """Causal self-attention, attention to two memories side by side, and a feed-forward layer."""

    def __init__(self, width: int, as_published: bool = False) -> None:
        super().__init__()
        self.as_published, outer = as_published, nn.Identity if as_published else nn.LayerNorm
        self.norms = nn.ModuleList([outer(width), nn.LayerNorm(width), outer(width)])
        self.own, self.first, self.second = (Attention(width, as_published) for _ in range(3))
        self.join = nn.Linear(2 * width, width)
        self.feed_forward = _feed_forward(width)

    def forward(
        self, words: Padded, first: Padded, second: Padded, last_only: bool = False
    ) -> tuple[Tensor, Tensor]:
        """The states [B, T, D] that predict each next word, and their weights on `first` [B, T, L].

        With `last_only`, T is 1.
        """
        states = with_positions(words.states, self.as_published)
        earlier = Padded(self.norms[0](states), words.mask)
        start = -1 if last_only else 0
        states = states[:, start:] + self.own(earlier.states[:, start:], earlier, causal=True)[0]
        queries = self.norms[1](states)
        (read, weights), (other, _) = self.first(queries, first), self.second(queries, second)
        states = states + torch.relu(self.join(torch.cat([read, other], dim=2)))
        return self.norms[2](states + self.feed_forward(states)), weights
