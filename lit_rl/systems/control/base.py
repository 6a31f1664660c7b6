"""What REINFORCE, PPO and TRPO share: a policy, a baseline, and advantages from fresh trials."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor

from lit_rl.core.arguments import as_config
from lit_rl.core.errors import require
from lit_rl.core.layout import Layout, VectorSpec
from lit_rl.core.protocols import Actor, Env
from lit_rl.core.records import Episode, Spec
from lit_rl.core.schedule import Schedule
from lit_rl.loop import ranks
from lit_rl.loop.optimising import ManualAgent, OptimizerChoice, SchedulerChoice
from lit_rl.loop.options import Options, build_options
from lit_rl.losses import discounted_returns, generalised_advantages, standardised
from lit_rl.nn.policy import Baseline, Policy
from lit_rl.nn.policy_networks import Mlp, PolicyNetwork
from lit_rl.samples import entropy_figures, explained_variance
from lit_rl.systems.control.baselines import NeuralBaseline
from lit_rl.systems.control.policy import VectorPolicy
from lit_rl.systems.control.trials import ReturnLog, Trials, fresh_stream
from lit_rl.systems.text.command_generator import CommandGenerator
from lit_rl.systems.text.frozen_updater import FrozenUpdater
from lit_rl.systems.text.graph_updater import GraphUpdater, NoGraph
from lit_rl.systems.text.policy import CommandPolicy
from lit_rl.systems.text.text_scorer import TextScorer
from lit_rl.text.specs import WordSpec


class Steps(NamedTuple):
    """[B, T, ...] each. Without a recurrent part, B counts single steps and T is 1."""

    observations: Any
    """Only the policy looks inside them."""
    actions: Tensor
    log_probs: Tensor
    """Under the policy that played."""
    advantages: Tensor
    value_targets: Tensor
    mask: Tensor

    def select(self, index: Any) -> "Steps":
        return Steps(*(column[index] for column in self))


class OnPolicyAgent(ManualAgent):
    """An update learns from all that was played since the last one. A subclass gives `improve`.

    Args:
        network: The policy's network over vectors: `Mlp`, `Gru`, `SlotMemory` or your own.
        baseline: The value function: `ZeroBaseline`, `LinearBaseline`, `NeuralBaseline`,
            `ValueHead` or your own.
        options: Frozen policies to choose among, in place of the environment's actions.
        gamma: The discount of one step. Returns run through a whole trial.
        gae_lambda: The lambda of generalised advantage estimation. At 1, an advantage is the
            return less the baseline.
        standardise: Whether each batch's advantages get a mean of 0 and a variance of 1.
        entropy_weight: The coefficient of the entropy bonus: a number or a schedule.
        value_weight: The coefficient of the value loss.
        deviation: The initial standard deviation of continuous actions; 1 is half their range.
        normalise: Whether inputs that are not one-hot are standardised by their running moments.
        sample_in_tests: Whether evaluation samples its actions, and does not take the likeliest.
        learning_rate: The optimiser's step size: a number or a schedule.
        max_gradient_norm: The norm that gradients are clipped to.
        optimizer: A name, or a class or function that makes an optimiser from the parameters.
        lr_scheduler: A class or function that makes a learning-rate scheduler from the optimiser.
        command_generator: In a text environment, it takes the place of `network`, and its scores
            are the policy's logits. By default it is `TextScorer`.
        graph_updater: In a text environment, it keeps the belief graph, as in `TextDQN`.
    """

    collection: ClassVar = {
        "episodes": 16,
        "steps_per_update": 0,
        "warmup_steps": 0,
        "updates_per_epoch": 20,
    }
    policy: Policy

    def __init__(
        self,
        spec: Spec,
        network: Callable[[Spec], PolicyNetwork] = Mlp,
        baseline: Callable[[Spec, int], Baseline] = NeuralBaseline,
        options: Callable[[Spec], Options] | None = None,
        gamma: float = 0.99,
        gae_lambda: float = 0.95,
        standardise: bool = True,
        entropy_weight: Schedule | float = 0.0,
        value_weight: float = 0.5,
        deviation: float = 1.0,
        normalise: bool = False,
        sample_in_tests: bool = False,
        learning_rate: Schedule | float = 3e-4,
        max_gradient_norm: float = 0.5,
        optimizer: OptimizerChoice = "adam",
        lr_scheduler: SchedulerChoice = None,
        command_generator: Callable[[Spec], CommandGenerator] | None = None,
        graph_updater: Callable[[Spec], GraphUpdater] | None = None,
    ) -> None:
        super().__init__(spec, learning_rate, max_gradient_norm, optimizer, lr_scheduler)
        require(0 <= gamma <= 1 and 0 <= gae_lambda <= 1, "gamma and gae_lambda are 0 to 1")
        require(value_weight >= 0, f"value_weight must be 0 or more, not {value_weight}")
        self.options = build_options(self, options)
        spec = spec if self.options is None else self.options.spec
        self._frozen: FrozenUpdater | None = None
        may_be_text = command_generator is not None or WordSpec.fits(spec) or not spec
        if VectorSpec.fits(spec) or not may_be_text:
            require(
                command_generator is None and graph_updater is None,
                "command_generator and graph_updater need text, and this world has vectors",
            )
            self.policy = VectorPolicy(Layout.of(spec), network(spec), deviation, normalise)
        else:
            named = as_config(network)
            require(
                (named["class_path"] if isinstance(named, dict) else named) == as_config(Mlp),
                "network reads vectors, and this world has text: give a command_generator",
            )
            self._frozen = FrozenUpdater(self, (graph_updater or NoGraph)(spec))
            self.graph_updater = self._frozen.updater
            generator = (command_generator or TextScorer)(spec)
            generator.connect(self.graph_updater)
            self.policy = CommandPolicy(generator, self._frozen.for_actor)
            spec = Layout(self.policy.features, False, 1, False, 1).spec()  # The baseline's inputs.
        self.baseline = baseline(spec, self.policy.features)
        self.gamma, self.gae_lambda, self.standardise = gamma, gae_lambda, standardise
        self.entropy_weight, self.value_weight = Schedule.of(entropy_weight), value_weight
        self.sample_in_tests, self.return_log = sample_in_tests, ReturnLog()
        self.streams = {"fresh": fresh_stream(Layout.of(spec))}

    @property
    def is_recurrent(self) -> bool:
        """Whether it learns from whole, padded trials, and not from shuffled steps."""
        return self.policy.is_recurrent or self.baseline.is_recurrent

    def actor(self, explore: bool) -> Actor:
        return self.policy.actor(explore, sample=explore or self.sample_in_tests)

    def meet(self, env: Env) -> Env:
        return env if self.options is None else self.options.over(env)

    def judge(self, episodes: list[Episode]) -> list[Episode]:
        return episodes if self._frozen is None else self._frozen.judge(episodes)

    def update(self, batches: dict[str, Trials]) -> None:
        trials, over_ranks = batches["fresh"], partial(ranks.summed_tensor, self.attached_trainer)
        self.record(**self.return_log(trials, self.gamma))
        steps, inputs = self._with_advantages(trials)  # Before the fit, which would flatter it.
        totals = self.baseline.totals_of(inputs, steps.value_targets, steps.mask)
        self.baseline.fit(over_ranks(totals))
        steps = steps._replace(value_targets=self.baseline.rescaled(steps.value_targets))
        if not self.is_recurrent:
            steps = steps.select(steps.mask).select((slice(None), None))
        self.improve(steps)
        self.policy.update_normaliser(trials.inputs[:, :-1][trials.mask], over_ranks)

    def improve(self, steps: Steps) -> None:
        """Update the policy and the baseline's parameters, alike on every rank."""
        raise NotImplementedError

    def minibatches(self, steps: Steps, epochs: int, size: int) -> Iterator[Steps]:
        """Yield shuffled rows, with about `size` real steps at a time. All ranks get as many."""
        local = len(steps.mask), round(int(steps.mask.sum()) / size)
        rows, wanted = np.array(ranks.gathered(self.attached_trainer, local)).T
        count = max(min(round(wanted.mean()), rows.min()), 1)
        for _ in range(epochs):
            order = torch.randperm(len(steps.mask))
            shuffled = steps.select(order.to(self.device))
            ends = accumulate(map(len, order.tensor_split(count)), initial=0)
            yield from (shuffled.select(slice(*span)) for span in pairwise(ends))

    @torch.no_grad()
    def _with_advantages(self, trials: Trials) -> tuple[Steps, Tensor]:
        """Return the steps, and the baseline's inputs [B, T, D]."""
        observations, actions = self.policy.normalised(trials.inputs), trials.actions
        # The observation after the last step needs a value, but has no action.
        filled = torch.cat([actions, torch.zeros_like(actions[:, :1])], dim=1)
        played = self.policy.evaluate_actions(observations, filled)
        values, mask = self.baseline(played.inputs, played.features).float(), trials.mask
        last = values.gather(1, mask.sum(dim=1, keepdim=True))[:, 0].where(trials.truncated, 0)
        values, rewards, gamma = values[:, :-1], trials.rewards, self.gamma
        advantages = generalised_advantages(rewards, values, mask, gamma, self.gae_lambda, last)
        returns = discounted_returns(rewards, mask, gamma, last)
        targets = advantages + values if self.baseline.bootstraps else returns
        if self.standardise:
            advantages = standardised(advantages, mask)

        logged = values, returns, played.entropy()[:, :-1], mask
        estimates, earned, entropies, valid = (tensor.cpu().numpy() for tensor in logged)
        self.record(explained_variance=explained_variance(estimates, earned, valid))
        self.record(**entropy_figures(entropies, valid))
        log_probs = played.log_probs[:, :-1]
        steps = Steps(observations[:, :-1], actions, log_probs, advantages, targets, mask)
        return steps, played.inputs[:, :-1]
