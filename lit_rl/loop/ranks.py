"""What the processes of one run tell each other. Every rank must make the same calls, in order."""

from collections.abc import Sequence
from typing import Any, TypeVar

import pytorch_lightning as pl
import torch
import torch.distributed as dist
from torch import Tensor, nn

T = TypeVar("T")


def summed(trainer: pl.Trainer, values: Sequence[float]) -> list[float]:
    if trainer.world_size == 1:
        return list(values)
    totals = torch.tensor(values, dtype=torch.float64, device=trainer.strategy.root_device)
    dist.all_reduce(totals)
    return totals.tolist()


def summed_tensor(trainer: pl.Trainer | None, own: Tensor) -> Tensor:
    """It may be changed in place."""
    if trainer is not None and trainer.world_size > 1:
        dist.all_reduce(own)
    return own


def mean_tensor(trainer: pl.Trainer | None, own: Tensor) -> Tensor:
    return own if trainer is None else summed_tensor(trainer, own / trainer.world_size)


def gathered(trainer: pl.Trainer | None, own: T) -> list[T]:
    """Each rank's object, in the order of the ranks."""
    if trainer is None or trainer.world_size == 1:
        return [own]
    everyone: list[Any] = [None] * trainer.world_size
    dist.all_gather_object(everyone, own)
    return everyone


def gathered_by_first(trainer: pl.Trainer, own: T) -> list[T]:
    """Likewise for large objects. The list is empty on the other ranks."""
    if trainer.world_size == 1:
        return [own]
    everyone: list[Any] = [None] * trainer.world_size if trainer.is_global_zero else []
    dist.gather_object(own, everyone or None)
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
