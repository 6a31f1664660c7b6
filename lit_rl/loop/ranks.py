"""What the processes of one run tell each other. Every rank must make the same calls, in order."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor, nn

if TYPE_CHECKING:
    import pytorch_lightning as pl

T = TypeVar("T")


def summed(trainer: pl.Trainer, values: Sequence[float]) -> list[float]:
    if trainer.world_size == 1:
        return list(values)
    totals = torch.tensor(values, dtype=torch.float64, device=trainer.strategy.root_device)
    dist.all_reduce(totals)
    return totals.tolist()


def summed_tensor(trainer: pl.Trainer | None, tensor: Tensor) -> Tensor:
    """It may be changed in place."""
    if trainer is not None and trainer.world_size > 1:
        dist.all_reduce(tensor)
    return tensor


def highest(trainer: pl.Trainer | None, tensor: Tensor) -> Tensor:
    """Elementwise over the ranks, in place."""
    if trainer is not None and trainer.world_size > 1:
        dist.all_reduce(tensor, dist.ReduceOp.MAX)
    return tensor


def mean_tensor(trainer: pl.Trainer | None, tensor: Tensor) -> Tensor:
    return tensor if trainer is None else summed_tensor(trainer, tensor / trainer.world_size)


def gathered(trainer: pl.Trainer | None, local: T) -> list[T]:
    """Each rank's object, in the order of the ranks."""
    if trainer is None or trainer.world_size == 1:
        return [local]
    everyone: list[Any] = [None] * trainer.world_size
    dist.all_gather_object(everyone, local)
    return everyone


def gathered_by_first(trainer: pl.Trainer, local: T) -> list[T]:
    """As `gathered`, for large objects: the list is empty on all ranks but the first."""
    if trainer.world_size == 1:
        return [local]
    everyone: list[Any] = [None] * trainer.world_size if trainer.is_global_zero else []
    dist.gather_object(local, everyone or None)
    return everyone


def share_extra_state(trainer: pl.Trainer, agent: nn.Module) -> None:
    """What modules have learned by playing becomes the first rank's. DDP shares only tensors."""
    if trainer.world_size == 1:
        return
    keepers = [
        module
        for module in agent.modules()
        if type(module).get_extra_state is not nn.Module.get_extra_state
    ]
    if keepers:
        states = trainer.strategy.broadcast([module.get_extra_state() for module in keepers])
        for module, state in zip(keepers, states, strict=True):
            module.set_extra_state(state)
