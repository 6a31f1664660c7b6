"""Policy gradient, priority queue training, or both."""

from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from lit_rl.core.errors import require
from lit_rl.core.records import Array, Columns, Spec
from lit_rl.core.schedule import Schedule
from lit_rl.loop import Stream
from lit_rl.loop.optimising import GradientAgent, OptimizerChoice, SchedulerChoice
from lit_rl.losses import log_likelihood, mixture_weights, policy_entropy, policy_gradient_loss
from lit_rl.replay import FreshBuffer, MixedBuffer, TopKBuffer
from lit_rl.systems.brain_coder.base import Coder
from lit_rl.systems.brain_coder.networks import MovingBaseline, PrefixLstm, ProgramPolicy
from lit_rl.systems.brain_coder.types import ProgramAdder, Programs

_SCALE = 64
"""The published weights assume this factor on every term but the queue's."""


class PolicyCoder(Coder, GradientAgent):
    """An LSTM writes programs, and learns by priority queue training (PQT), REINFORCE, or both.

    See Abolafia et al. (2018): https://arxiv.org/abs/1801.03526

    The loss is 64 * (policy_weight * REINFORCE - entropy_weight * entropy) + queue_weight * the
    queue's negative log-likelihood, each summed over a program's ops. A long output scores far
    below an endless loop, so REINFORCE alone is rewarded at first for looping.

    Args:
        spec: The datamodule's spec, with the language's tokens and the programs' length.
        policy_weight: The weight of the REINFORCE loss. At 0, only PQT is left.
        queue_weight: The weight of the queue's negative log-likelihood. At 0, there is no PQT.
        entropy_weight: The weight of the entropy bonus.
        entropy_programs: Without REINFORCE, the entropy is taken from only this many programs.
        queue_capacity: The number of best distinct programs to keep. Each round offers its best.
        queue_batch_size: The number of programs drawn from the queue for an update.
        baseline: REINFORCE's baseline is a moving average for each position, or a second LSTM.
        baseline_decay: The decay of that moving average, for each program.
        replayed: The number of earlier programs added to each batch, with importance weights.
            They cost no budget. It needs a positive `policy_weight`, and no `patience`.
        replay_temperature: The temperature of the softmax over rewards that draws them.
        replay_capacity: They are drawn from this many of the newest distinct programs.
        embedding: The size of a token's embedding.
        width: The hidden size of the LSTM.
        layers: The number of the LSTM's layers.
        optimizer: The optimiser's name or class. `rmsprop` has the published settings.
        learning_rate: The learning rate, as a number or a schedule.
        lr_scheduler: If given, it makes a learning-rate scheduler from the optimiser.
    """

    def __init__(
        self,
        spec: Spec,
        policy_weight: float = 0.0,
        queue_weight: float = 200.0,
        entropy_weight: float = 0.01,
        entropy_programs: int | None = None,
        queue_capacity: int = 10,
        queue_batch_size: int = 1,
        baseline: Literal["average", "learned"] = "average",
        baseline_decay: float = 0.99,
        replayed: int = 0,
        replay_temperature: float = 1.0,
        replay_capacity: int = 100_000,
        embedding: int = 10,
        width: int = 35,
        layers: int = 2,
        optimizer: OptimizerChoice = "rmsprop",
        learning_rate: Schedule | float = 1e-4,
        lr_scheduler: SchedulerChoice = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            spec,
            optimizer=optimizer,
            learning_rate=learning_rate,
            lr_scheduler=lr_scheduler,
            **kwargs,
        )
        weights = policy_weight, queue_weight, entropy_weight
        require(
            all(0 <= weight < np.inf for weight in weights), "a loss's weight must be 0 or more"
        )
        require(policy_weight + queue_weight > 0, "policy_weight or queue_weight must be positive")
        require(min(embedding, width, layers) > 0, "embedding, width and layers must be positive")
        require(0 <= baseline_decay < 1, "baseline_decay must be at least 0 and below 1")
        require(
            entropy_programs is None or entropy_programs > 0, "entropy_programs must be positive"
        )
        require(replayed >= 0, f"replayed cannot be negative: {replayed}")
        require(policy_weight > 0 or not replayed, "replayed needs a positive policy_weight")
        require(
            not (replayed and self.patience),
            "a restart would replay old programs: unset patience or replayed",
        )
        self.policy_weight, self.queue_weight, self.entropy_weight = weights
        self._used = None if policy_weight else entropy_programs
        kinds, sizes = len(self.tokens) + 1, (embedding, width, layers)
        self.policy = ProgramPolicy(kinds, self.variable_length, *sizes)
        self.baseline: MovingBaseline | PrefixLstm = MovingBaseline(self.length, baseline_decay)
        if baseline == "learned":
            self.baseline = PrefixLstm(kinds, 1, *sizes)
        adder, fresh = ProgramAdder(), FreshBuffer()
        if replayed:
            fresh = MixedBuffer(replayed, replay_temperature, replay_capacity, "program", "reward")
        self.streams = {"fresh": Stream(adder, fresh, 1, Programs.of)}
        self._queue = TopKBuffer(queue_capacity, "program", "reward", offered=1)
        if queue_weight:
            self.streams["queue"] = Stream(adder, self._queue, queue_batch_size, Programs.of)

    def propose(self, states: Array) -> Array:
        return self.policy.sample(self.length, states)

    def training_step(self, batches: dict[str, Programs], batch_idx: int) -> Tensor:
        items = batches["fresh"].items
        self.note(items)
        sampled = items["program"][: self._used]
        queued = batches["queue"].items["program"] if self.queue_weight else sampled[:0]
        programs = self._tensor(np.concatenate([sampled, queued])).long()
        mask = nn.functional.pad(programs[:, :-1] > 0, (1, 0), value=True)  # The end is a choice.
        columns, count = (self.policy.log_probs(programs), programs, mask), len(sampled)
        fresh, queue = [x[:count] for x in columns], [x[count:] for x in columns]

        weights = self._importance(items, *fresh)
        entropy = (weights * policy_entropy(fresh[0], fresh[2])).mean()
        loss = -_SCALE * self.entropy_weight * entropy
        if self.policy_weight:
            loss = loss + _SCALE * (weights * self._reinforce(items, *fresh)).mean()
        if self.queue_weight:
            queue_loss = -log_likelihood(*queue).mean()
            loss = loss + self.queue_weight * queue_loss
            self.record(queue_loss=queue_loss)
        self.record(loss=loss, entropy=entropy)
        return loss

    def optimizer_step(self, epoch: int, batch_idx: int, optimizer: Any, *closure: Any) -> None:
        super().optimizer_step(epoch, batch_idx, optimizer, *closure)
        if self.gives_up():
            with torch.random.fork_rng(devices=[]):  # Every rank must draw the same weights.
                torch.manual_seed(self.seed + self.progress.updates)
                self.policy.reset_parameters()
            optimizer.load_state_dict(self.make_optimizer().state_dict())
            self._queue.items = {}

    def _reinforce(
        self, items: Columns, log_probs: Tensor, programs: Tensor, mask: Tensor
    ) -> Tensor:
        """[B] the policy's loss, and a learned baseline's."""
        rewards = self._tensor(items["reward"].astype(np.float32))
        if isinstance(self.baseline, MovingBaseline):
            advantages, errors = rewards[:, None] - self.baseline.averages, 0.0
            is_new = ~self._tensor(items.get("replayed", np.zeros(len(rewards), bool)))
            self.baseline.update(rewards, mask & is_new[:, None])
        else:
            advantages = rewards[:, None] - self.baseline(programs)[..., 0]
            errors = 0.5 * (advantages.square() * mask).sum(dim=1)
        losses = policy_gradient_loss(log_probs, programs, advantages, mask)
        return self.policy_weight * losses + errors

    def _importance(self, items: Columns, *taken: Tensor) -> Tensor | float:
        if "replayed" not in items or not items["replayed"].any():
            return 1.0
        log_replay = self._tensor(items["log_replay"].astype(np.float32))
        return mixture_weights(log_likelihood(*taken), log_replay, items["replayed"].mean())

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.device)
