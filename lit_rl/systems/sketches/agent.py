"""The modular actor-critic."""

from typing import ClassVar

from torch import Tensor

from lit_rl.core.errors import require
from lit_rl.core.protocols import Actor
from lit_rl.core.records import Spec
from lit_rl.core.schedule import Schedule
from lit_rl.loop import Stream
from lit_rl.loop.optimising import GradientAgent, OptimizerChoice, SchedulerChoice
from lit_rl.losses import generalised_advantages, policy_entropy, policy_gradient_loss
from lit_rl.replay import FreshBuffer
from lit_rl.systems.sketches.actor import SketchActor
from lit_rl.systems.sketches.balance import TaskBalance
from lit_rl.systems.sketches.critics import Critics, CriticSettings
from lit_rl.systems.sketches.networks import SubPolicies, SubPolicySettings
from lit_rl.systems.sketches.steps import SketchAdder, SketchSteps
from lit_rl.systems.sketches.types import SketchSpec


class ModularActorCritic(GradientAgent):
    """An actor-critic with a sub-policy for each symbol of a sketch, and a critic for each task.

    It takes one gradient step on each round. See Andreas, Klein and Levine (2017):
    https://arxiv.org/abs/1611.01796

    Args:
        spec: The datamodule's spec, with the world's features, tasks and symbols.
        sub_policies: The settings of the actor's networks.
        critic: The settings of the critic, which is the baseline of the policy gradient.
        gamma: The discount for each step, a STOP included.
        gae_lambda: The lambda of generalised advantage estimation. 1 gives Monte Carlo returns.
        entropy_weight: The weight of the entropy bonus, as a number or a schedule.
        keep_stops_rare: Whether the bonus draws a policy towards its initial probabilities, where
            STOP is rare. Under uniform ones it stops before it can find anything.
        balance: Whether to normalise advantages for each task, so that rare rewards count. A task
            that earns nothing then gives the entropy bonus only to its new sub-policy. Under DDP
            it follows the first rank's curriculum.
        value_weight: The weight of the critic's loss.
        test_temperature: The softmax temperature in evaluation, where actions are sampled too.
        optimizer: The optimiser's name or class.
        learning_rate: The learning rate, as a number or a schedule.
        lr_scheduler: If given, it makes a learning-rate scheduler from the optimiser.
    """

    precisions = ("32-true", "bf16-mixed")
    requires = (SketchSpec,)
    collection: ClassVar = {"episodes": 100, "steps_per_update": 0, "warmup_steps": 0}

    def __init__(
        self,
        spec: Spec,
        sub_policies: SubPolicySettings = SubPolicySettings(),
        critic: CriticSettings = CriticSettings(),
        gamma: float = 0.9,
        gae_lambda: float = 1.0,
        entropy_weight: Schedule | float = 0.001,
        keep_stops_rare: bool = False,
        balance: bool = False,
        value_weight: float = 1.0,
        test_temperature: float = 1.0,
        optimizer: OptimizerChoice = "rmsprop",
        learning_rate: Schedule | float = 0.001,
        lr_scheduler: SchedulerChoice = None,
    ) -> None:
        super().__init__(spec, optimizer, learning_rate, lr_scheduler)
        require(0 <= gamma <= 1 and 0 <= gae_lambda <= 1, "gamma and gae_lambda are 0 to 1")
        require(value_weight >= 0, f"value_weight must be 0 or more, not {value_weight}")
        require(test_temperature >= 0.001, "test_temperature must be 0.001 or more")
        self.sub_policies, self.critics = SubPolicies(spec, sub_policies), Critics(spec, critic)
        self.gamma, self.gae_lambda = gamma, gae_lambda
        self.entropy_weight, self.value_weight = Schedule.of(entropy_weight), value_weight
        self.keep_stops_rare, self.test_temperature = keep_stops_rare, test_temperature
        tasks = SketchSpec.of(spec).tasks
        self.balance = TaskBalance(len(tasks), self.sub_policies.count) if balance else None
        self.streams = {"fresh": Stream(SketchAdder(tasks), FreshBuffer(), 1, SketchSteps.of)}

    def actor(self, explore: bool) -> Actor:
        return SketchActor(self.sub_policies, 1.0 if explore else self.test_temperature)

    def training_step(self, batches: dict[str, SketchSteps], batch_idx: int) -> Tensor:
        steps = batches["fresh"]
        outputs = self.critics(steps.features, steps.task, steps.stage).float()
        values = self.critics.values(outputs)
        rewards, baselines = steps.by_episode(steps.reward), steps.by_episode(values)
        advantages = generalised_advantages(
            rewards, baselines, steps.mask, self.gamma, self.gae_lambda
        )[steps.mask]
        value_loss = self.critics.loss(outputs, advantages + values)

        logits = self.sub_policies(steps.features, steps.network, steps.context, steps.held)
        # Each step stands alone, and a forced STOP was no choice.
        log_probs, is_chosen = logits.float().log_softmax(dim=1)[:, None], ~steps.forced[:, None]
        shares: Tensor | float = 1.0
        if self.balance is not None:
            advantages, shares = self.balance(advantages, steps.task, steps.network)
        taken = steps.action[:, None], advantages[:, None], is_chosen
        policy_loss = policy_gradient_loss(log_probs, *taken).mean()
        bonuses = entropies = policy_entropy(log_probs, is_chosen)
        if self.keep_stops_rare:
            stopping = log_probs[:, 0, -1].exp() * is_chosen[:, 0]
            bonuses = entropies + self.sub_policies.settings.stop_bias * stopping
        bonus = self.entropy_weight.at(self.progress) * (shares * bonuses).mean()

        self.record(policy_loss=policy_loss, value_loss=value_loss)
        self.record(entropy=(entropies.sum() / is_chosen.sum()))
        self.record(forced_stops=steps.forced.sum() / len(rewards))
        return policy_loss - bonus + self.value_weight * value_loss
