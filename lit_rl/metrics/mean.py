"""The base of the metrics that average a score for each example."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torchmetrics import Metric


class MeanScore(Metric):
    higher_is_better = True
    full_state_update = False
    total: Tensor
    count: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("total", torch.zeros((), dtype=torch.float64), dist_reduce_fx="sum")
        self.add_state("count", torch.zeros((), dtype=torch.long), dist_reduce_fx="sum")

    def _add(self, scores: Sequence[float]) -> None:
        self.total += sum(scores)
        self.count += len(scores)

    def compute(self) -> Tensor:
        return self.total / self.count
