"""Agents with one optimiser, whose rate follows a schedule or a scheduler, or with none."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal

import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler, ReduceLROnPlateau

from lit_rl.core.arguments import as_config
from lit_rl.core.errors import require
from lit_rl.core.records import Spec
from lit_rl.core.schedule import Schedule
from lit_rl.loop import ranks
from lit_rl.loop.agent import Agent
from lit_rl.loop.gradients import clip_gradients, gradient_norm, gradients_of

if TYPE_CHECKING:
    import pytorch_lightning as pl

OptimizerName = Literal["adam", "radam", "rmsprop"]
OptimizerChoice = OptimizerName | Callable[[Iterable], Optimizer]  # type: ignore[type-arg]
"""A name, or a class or function that makes an optimiser from the parameters."""
SchedulerChoice = Callable[[Optimizer], LRScheduler] | None
"""A class or function that makes a scheduler from the optimiser."""


class GradientAgent(Agent):
    """An agent whose `training_step` returns a loss for one optimiser to minimise.

    Args:
        optimizer: A name, or an optimiser's class, a partial of it, or a function of the
            parameters. A function, or a partial that sets `lr`, keeps its own learning rate.
        learning_rate: A number, or a schedule over the updates.
        lr_scheduler: Makes a scheduler from the optimiser. It steps after each epoch, and takes
            the place of a schedule, starting from its highest rate.
    """

    def __init__(
        self,
        spec: Spec,
        optimizer: OptimizerChoice = "adam",
        learning_rate: Schedule | float = 1e-3,
        lr_scheduler: SchedulerChoice = None,
    ) -> None:
        super().__init__(spec)
        self.learning_rate = Schedule.of(learning_rate)
        self._optimizer_choice, self._scheduler_choice = optimizer, lr_scheduler
        self._scheduler: LRScheduler | None = None
        self._sets_rate = False

    def learned(self) -> Iterable[nn.Parameter]:
        """Return the parameters to optimise: by default, all that are not frozen."""
        return (weights for weights in self.parameters() if weights.requires_grad)

    def make_optimizer(self) -> Optimizer:
        """Return a new optimiser of the `learned` parameters."""
        choice, parameters, schedule = self._optimizer_choice, [*self.learned()], self.learning_rate
        rate = max(schedule.start, schedule.end) if self._scheduler_choice else schedule.start
        if not isinstance(choice, str):
            return choice(parameters, **({} if _has_rate(choice) else {"lr": rate}))
        if choice == "radam":
            return torch.optim.RAdam(parameters, rate, foreach=True)
        if choice == "rmsprop":
            return _rmsprop(parameters, rate)
        require(choice == "adam", f"optimizer must be adam, radam, rmsprop or a class: {choice}")
        # Under mixed precision, Lightning cannot clip the gradients of a fused optimiser.
        mixed = (trainer := self.attached_trainer) and str(trainer.precision).endswith("mixed")
        return torch.optim.Adam(parameters, rate, fused=not mixed)

    def configure_optimizers(self) -> Any:
        self._optimizer = optimizer = self.make_optimizer()
        self._sets_rate = not (self._scheduler_choice or _has_rate(self._optimizer_choice))
        if self._scheduler_choice is None:
            return optimizer
        self._scheduler = scheduler = self._scheduler_choice(optimizer)
        require(
            getattr(scheduler, "mode", None) != "min" or hasattr(scheduler, "monitor"),
            "ReduceLROnPlateau watches val/score, so set its mode to max; "
            "pytorch_lightning.cli.ReduceLROnPlateau can monitor another metric",
        )
        unwatched = {"reduce_on_plateau": False} if self.automatic_optimization else {}
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, **unwatched}}

    def optimizer_step(self, epoch: int, batch_idx: int, optimizer: Any, *closure: Any) -> None:
        self._set_rate(optimizer)
        super().optimizer_step(epoch, batch_idx, optimizer, *closure)

    def _set_rate(self, optimizer: Optimizer) -> None:
        """A constant is set only once in a fit, so that a callback may change it."""
        if self._sets_rate:
            self._sets_rate = self.learning_rate.start != self.learning_rate.end
            for group in optimizer.param_groups:
                group["lr"] = self.learning_rate.at(self.progress)
        self.record(learning_rate=float(optimizer.param_groups[0]["lr"]))

    def lr_scheduler_step(self, scheduler: Any, metric: Any) -> None:
        if scheduler is not self._scheduler:
            super().lr_scheduler_step(scheduler, metric)

    def on_train_epoch_end(self) -> None:
        """Lightning steps no manual agent's scheduler, and a plateau's only after checkpoints."""
        trainer = self.trainer
        for config in trainer.lr_scheduler_configs if trainer.is_last_batch else ():
            scheduler = config.scheduler
            if self.automatic_optimization and scheduler is not self._scheduler:
                continue
            if not isinstance(scheduler, ReduceLROnPlateau):
                scheduler.step()
                continue
            name = getattr(scheduler, "monitor", "val/score")
            is_validated = self.validation and self.validation.updates == self.progress.updates
            if is_validated or not (name.startswith("val/") and trainer.enable_validation):
                require(name in trainer.callback_metrics, f"lr_scheduler: {name} is not logged")
                scheduler.step(float(trainer.callback_metrics[name]))


class ManualAgent(GradientAgent):
    """An agent whose `update` takes any number of gradient steps, each by `descend`.

    Args:
        learning_rate: A number, or a schedule over the updates.
        max_gradient_norm: Gradients are clipped to this norm.
        optimizer: A name, or an optimiser's class, a partial of it, or a function of the
            parameters. A function, or a partial that sets `lr`, keeps its own learning rate.
        lr_scheduler: Makes a scheduler from the optimiser. It steps after each epoch.
    """

    precisions = ("32-true", "bf16-mixed")

    def __init__(
        self,
        spec: Spec,
        learning_rate: Schedule | float = 1e-3,
        max_gradient_norm: float = 1.0,
        optimizer: OptimizerChoice = "adam",
        lr_scheduler: SchedulerChoice = None,
    ) -> None:
        super().__init__(spec, optimizer, learning_rate, lr_scheduler)
        require(max_gradient_norm > 0, "max_gradient_norm must be positive")
        self.max_gradient_norm, self.automatic_optimization = max_gradient_norm, False

    def update(self, batches: dict[str, Any]) -> None:
        """Learn from a batch of each stream. Every rank must `descend` as many times."""
        raise NotImplementedError

    def training_step(self, batches: dict[str, Any], batch_idx: int) -> None:
        self.update(batches)
        _count_step(self)

    def descend(self, loss: Tensor) -> None:
        """Take one clipped gradient step. A loss or gradient that is not finite stops the run."""
        loss.backward()  # type: ignore[no-untyped-call]
        self._follow_gradients(loss.detach().clone())

    def _follow_gradients(self, loss: Tensor) -> None:
        """The rest of `descend`, once the parameters hold the gradients of `loss`."""
        trainer = self.attached_trainer
        optimizer = trainer.optimizers[0] if trainer and trainer.optimizers else self._optimizer
        gradients = gradients_of(optimizer)
        if trainer and trainer.world_size > 1:
            _average(trainer, [loss, *gradients])
        norm = gradient_norm(gradients)
        self._check_finite(loss, norm)
        clip_gradients(gradients, norm, self.max_gradient_norm)
        self._set_rate(optimizer)
        optimizer.step()
        optimizer.zero_grad()
        torch.clear_autocast_cache()  # Under mixed precision, it holds the weights as they were.
        self.record(gradient_norm=norm)


class GradientFreeAgent(Agent):
    """An agent whose `update` changes its own state, with no loss and no optimiser."""

    precisions = ManualAgent.precisions

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self.automatic_optimization = False
        # DDP refuses a module with no parameter, and Lightning counts steps by an optimiser's.
        self._unused = nn.Parameter(torch.zeros(1))

    def update(self, batches: dict[str, Any]) -> None:
        """Learn from a batch of each stream. Every rank must make the same change."""
        raise NotImplementedError

    def training_step(self, batches: dict[str, Any], batch_idx: int) -> None:
        self.update(batches)
        _count_step(self)

    def configure_optimizers(self) -> Optimizer:
        return torch.optim.SGD([self._unused], 0.0)


def _count_step(agent: Agent) -> None:
    """No gradient is left, but Lightning's `global_step` counts the optimiser's steps."""
    if agent.attached_trainer:
        agent.optimizers().step()  # type: ignore[union-attr]


def _has_rate(choice: OptimizerChoice) -> bool:
    if isinstance(choice, str | type):
        return False
    config = as_config(choice)
    return not isinstance(config, dict) or "lr" in config["init_args"]


def _average(trainer: "pl.Trainer", tensors: list[Tensor]) -> None:
    """Over the ranks, in place. DDP's own would refuse a loss that leaves some parameters out."""
    means = ranks.mean_tensor(trainer, torch.cat([tensor.flatten() for tensor in tensors]))
    parts = torch.split(means, [tensor.numel() for tensor in tensors])
    torch._foreach_copy_(tensors, [*map(Tensor.view_as, parts, tensors)])


def _rmsprop(parameters: list[nn.Parameter], rate: float) -> Optimizer:
    """As in TensorFlow, the mean squares start at 1, so that the first steps are small."""
    optimizer = torch.optim.RMSprop(parameters, rate, alpha=0.99, eps=1e-5, foreach=True)
    for parameter in parameters:
        squares = torch.ones_like(parameter)
        optimizer.state[parameter] = {"step": torch.tensor(0.0), "square_avg": squares}
    return optimizer
