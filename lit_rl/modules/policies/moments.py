"""The running mean and deviation of inputs or returns."""

import torch
from torch import Tensor, nn

_LIMIT = 10.0


class Moments(nn.Module):
    """They start at 0 and 1. Each batch multiplies the weight of earlier ones by `keep`."""

    totals: Tensor
    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int, keep: float = 1.0) -> None:
        super().__init__()
        self.keep = keep
        self.register_buffer("totals", torch.zeros(3, width, dtype=torch.float64))
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))

    @staticmethod
    def totals_of(values: Tensor, mask: Tensor | None = None) -> Tensor:
        """[3, D] the counts, sums and sums of squares of `values` [S, D]. Ranks' totals add up."""
        values = values.double()
        powers = torch.stack([torch.ones_like(values), values, values.square()])
        return (powers if mask is None else powers.where(mask, 0)).sum(dim=1)

    def add(self, totals: Tensor) -> None:
        counts = self.totals.mul_(self.keep).add_(totals)[0]
        mean, square = self.totals[1:] / counts.clamp(min=1e-8)
        self.mean.copy_(mean)
        self.deviation.copy_((square - mean.square()).clamp(min=1e-8).sqrt())

    def forward(self, values: Tensor) -> Tensor:
        """[..., D] standardised, within ten deviations."""
        return ((values - self.mean) / self.deviation).clamp(-_LIMIT, _LIMIT)
