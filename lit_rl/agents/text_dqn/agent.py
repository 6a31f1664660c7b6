"""The learner."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor

from lit_rl.agents.text_dqn.actor import TextActor
from lit_rl.core.errors import require
from lit_rl.core.protocols import Buffer, Sample
from lit_rl.core.records import Array, Spec
from lit_rl.core.schedule import Schedule
from lit_rl.loop import Agent, Stream
from lit_rl.losses import double_q_learning, huber, q_learning
from lit_rl.modules import CommandGenerator, GraphUpdater
from lit_rl.modules.command_generator import Batch
from lit_rl.replay import NStepAdder


@dataclass
class Transitions:
    taken_tm1: Batch  # Each state with only the command that was typed.
    r_t: Tensor  # [B]
    discount_t: Tensor  # [B]
    state_t: Batch
    weights: Tensor  # [B]
    keys: Array  # [B]

    def to(self, device: torch.device) -> "Transitions":
        parts = (self.taken_tm1, self.r_t, self.discount_t, self.state_t, self.weights)
        return Transitions(*(part.to(device) for part in parts), self.keys)  # type: ignore[arg-type, call-arg]


class TextDQN(Agent):
    """Q-learning over commands. The target network, a running average, is the one that is judged.

    Args:
        graph_updater: Keeps the belief graph. A class, or any function of the spec.
        command_generator: Values the commands. Likewise.
        adder: The discount, the steps of a return and the weights of the reward parts.
        buffer: The replay.
        epsilon: The chance of a random command while collecting: a schedule or a number.
        learning_rate: Adam's. Likewise.
        batch_size: Transitions an update.
        target_rate: How far the target network moves to the online one in an update.
        double: The online network picks the next command, and the target network values it.
    """

    def __init__(
        self,
        spec: Spec,
        graph_updater: Callable[[Spec], GraphUpdater],
        command_generator: Callable[[Spec], CommandGenerator],
        adder: NStepAdder,
        buffer: Buffer,
        epsilon: Schedule | float,
        learning_rate: Schedule | float,
        batch_size: int = 64,
        target_rate: float = 0.05,
        double: bool = False,
    ) -> None:
        super().__init__(spec)
        require(0 < target_rate <= 1, f"target_rate must be above 0, at most 1: not {target_rate}")
        epsilon, learning_rate = Schedule.of(epsilon), Schedule.of(learning_rate)
        require(max(epsilon.start, epsilon.end) <= 1, "epsilon cannot be above 1")
        self.graph_updater = graph_updater(spec)
        self.command_generator = command_generator(spec)
        self.target = copy.deepcopy(self.command_generator).requires_grad_(False).eval()
        self.streams = {"replay": Stream(adder, buffer, batch_size, self._collate)}
        self.epsilon, self.learning_rate = epsilon, learning_rate
        self.target_rate, self.double_q = target_rate, double

    def actor(self, explore: bool) -> TextActor:
        if not explore:
            return TextActor(self.graph_updater, self.target, self.device)
        epsilon = self.epsilon.at(self.progress.updates)
        return TextActor(self.graph_updater, self.command_generator, self.device, epsilon)

    def training_step(self, batches: dict[str, Transitions], batch_idx: int) -> Tensor:
        batch = batches["replay"]
        qa_tm1 = self.command_generator(batch.taken_tm1).squeeze(1)
        with torch.no_grad():
            q_t = self.target(batch.state_t)
            selector = self.command_generator(batch.state_t) if self.double_q else None
        if selector is None:
            error = q_learning(qa_tm1, batch.r_t, batch.discount_t, q_t)
        else:
            error = double_q_learning(qa_tm1, batch.r_t, batch.discount_t, q_t, selector)
        loss = (batch.weights * huber(error)).mean()

        errors = error.detach().float().cpu().numpy()
        self.streams["replay"].buffer.update_priorities(batch.keys, errors)
        update = self.progress.updates
        self.record(
            loss=loss.item(),
            q=qa_tm1.detach().mean().item(),
            epsilon=self.epsilon.at(update),
            learning_rate=self.learning_rate.at(update),
        )
        return loss

    def configure_optimizers(self) -> torch.optim.Optimizer:
        self._pair = list(self.target.parameters()), list(self.command_generator.parameters())
        # Under mixed precision, Lightning cannot clip the gradients of a fused optimiser.
        mixed = self._trainer is not None and str(self.trainer.precision).endswith("mixed")
        return torch.optim.Adam(self._pair[1], self.learning_rate.start, fused=not mixed)

    def optimizer_step(self, epoch: int, batch_idx: int, optimizer: Any, *closure: Any) -> None:
        for group in optimizer.param_groups:
            group["lr"] = self.learning_rate.at(self.progress.updates)
        super().optimizer_step(epoch, batch_idx, optimizer, *closure)
        with torch.no_grad():
            torch._foreach_lerp_(*self._pair, self.target_rate)  # type: ignore[arg-type]

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.target.eval()  # Or its dropout would add noise to the targets.
        return self

    def _collate(self, sample: Sample) -> Transitions:
        items, collate = sample.items, self.command_generator.collate
        return Transitions(
            collate(items["view_tm1"], chosen=items["action"]),
            torch.from_numpy(items["reward"]),
            torch.from_numpy(items["discount"]),
            collate(items["view_t"]),
            torch.from_numpy(sample.weights),
            sample.keys,
        )
