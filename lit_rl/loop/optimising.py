"""An agent with one optimiser, whose learning rate follows the saved counters."""

from collections.abc import Iterable
from typing import Any, Literal

import torch
from torch import nn

from lit_rl.core.records import Spec
from lit_rl.core.schedule import Schedule
from lit_rl.loop.agent import Agent

OptimizerName = Literal["adam", "radam"]


class GradientAgent(Agent):
    """A subclass says in `learned` which parameters the optimiser moves."""

    def __init__(
        self, spec: Spec, optimizer: OptimizerName, learning_rate: Schedule | float
    ) -> None:
        super().__init__(spec)
        self.optimizer_name, self.learning_rate = optimizer, Schedule.of(learning_rate)

    def learned(self) -> Iterable[nn.Parameter]:
        raise NotImplementedError

    def configure_optimizers(self) -> torch.optim.Optimizer:
        if self.optimizer_name == "radam":
            return torch.optim.RAdam(self.learned(), self.learning_rate.start, foreach=True)
        # Under mixed precision, Lightning cannot clip the gradients of a fused optimiser.
        mixed = self._trainer is not None and str(self.trainer.precision).endswith("mixed")
        return torch.optim.Adam(self.learned(), self.learning_rate.start, fused=not mixed)

    def optimizer_step(self, epoch: int, batch_idx: int, optimizer: Any, *closure: Any) -> None:
        rate = self.learning_rate.at(self.progress)
        for group in optimizer.param_groups:
            group["lr"] = rate
        super().optimizer_step(epoch, batch_idx, optimizer, *closure)
        self.record(learning_rate=rate)
