"""An optimiser's gradients, their norm and their clipping."""

import torch
from torch import Tensor
from torch.optim import Optimizer


def gradients_of(optimizer: Optimizer) -> list[Tensor]:
    parameters = (weights for group in optimizer.param_groups for weights in group["params"])
    return [weights.grad for weights in parameters if weights.grad is not None]


def gradient_norm(gradients: list[Tensor]) -> Tensor:
    norm: Tensor = torch.linalg.vector_norm(torch.stack(torch._foreach_norm(gradients)))
    return norm


def clip_gradients(gradients: list[Tensor], norm: Tensor, max_norm: float) -> None:
    """In place. On a device, multiplying by 1 costs less than waiting to learn the `norm`."""
    if not norm.is_cpu:
        torch._foreach_mul_(gradients, (max_norm / (norm + 1e-6)).clamp(max=1))
    elif (scale := max_norm / (norm.item() + 1e-6)) < 1:
        torch._foreach_mul_(gradients, scale)
