"""An optimiser's gradients, and their norm."""

import torch
from torch import Tensor
from torch.optim import Optimizer


def gradients_of(optimizer: Optimizer) -> list[Tensor]:
    parameters = (weights for group in optimizer.param_groups for weights in group["params"])
    return [weights.grad for weights in parameters if weights.grad is not None]


def gradient_norm(gradients: list[Tensor]) -> float:
    return float(torch.linalg.vector_norm(torch.stack(torch._foreach_norm(gradients))))
