"""What the general agent's learners share: a policy over commands, played by any text world."""

import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor

from lit_rl.core.errors import require
from lit_rl.core.protocols import Env, Sample
from lit_rl.core.records import Array, Episode, Round, Spec, Task
from lit_rl.core.schedule import Schedule
from lit_rl.loop import ranks
from lit_rl.loop.optimising import ManualAgent, OptimizerChoice, SchedulerChoice
from lit_rl.losses import discounted_returns
from lit_rl.nn.policy import Evaluation, Policy, RaggedObservations
from lit_rl.samples import valid_mask
from lit_rl.systems.general.submodules import MentionGraph, MentionScorer
from lit_rl.systems.text.command_generator import CommandGenerator
from lit_rl.systems.text.frozen_updater import FrozenUpdater
from lit_rl.systems.text.graph_updater import GraphUpdater
from lit_rl.systems.text.policy import CommandPolicy, WritingGenerator


class Steps(NamedTuple):
    """B steps from replay: their views, and [B] for each of their other columns."""

    views: Array
    columns: dict[str, Tensor]

    @classmethod
    def of(cls, sample: Sample) -> "Steps":
        columns = {name: column for name, column in sample.items.items() if name != "view"}
        return cls(sample.items["view"], {k: torch.from_numpy(v) for k, v in columns.items()})

    def to(self, device: torch.device) -> "Steps":
        return Steps(self.views, {name: column.to(device) for name, column in self.columns.items()})

    def select(self, rows: Tensor) -> "Steps":
        columns = {name: column[rows.to(column.device)] for name, column in self.columns.items()}
        return Steps(self.views[rows.numpy()], columns)


def returns_of(episodes: Round, gamma: float) -> Array:
    """[S] the discounted return from each step of a round."""
    mask = torch.from_numpy(valid_mask(episodes.lengths))
    rewards = torch.from_numpy(episodes.rewards["score"].astype(np.float32))
    padded = torch.zeros(mask.shape).masked_scatter(mask, rewards)
    return discounted_returns(padded, mask, gamma)[mask].numpy()


class TextPolicyAgent(ManualAgent):
    """A stochastic policy over commands. Evaluation takes its likeliest.

    Args:
        graph_updater: The class, or function of the spec, that keeps the belief graph.
        command_generator: The class, or function of the spec, whose scores are the logits.
        stop_when_solved: Stop once validation averages 1, and no training episode scored more.
        learning_rate: The optimiser's step size: a number or a schedule.
        max_gradient_norm: The norm that gradients are clipped to.
        optimizer: A name, or a class or function that makes an optimiser from the parameters.
        lr_scheduler: A class or function that makes a learning-rate scheduler from the optimiser.
        micro_batch_size: The most steps in one backward pass. Gradients are accumulated over these.
    """

    scale: Tensor
    """The largest reward of a step that it has learned from."""
    top_score: Tensor

    def __init__(
        self,
        spec: Spec,
        graph_updater: Callable[[Spec], GraphUpdater] = MentionGraph,
        command_generator: Callable[[Spec], CommandGenerator] = MentionScorer,
        stop_when_solved: bool = False,
        learning_rate: Schedule | float = 0.004,
        max_gradient_norm: float = 1.0,
        optimizer: OptimizerChoice = "adam",
        lr_scheduler: SchedulerChoice = None,
        micro_batch_size: int | None = None,
    ) -> None:
        super().__init__(spec, learning_rate, max_gradient_norm, optimizer, lr_scheduler)
        self._frozen = FrozenUpdater(self, graph_updater(spec))
        self.graph_updater = self._frozen.updater
        generator, updater = command_generator(spec), self._frozen.for_actor
        generator.connect(self.graph_updater)
        if isinstance(generator, WritingGenerator):
            self.policy: Policy = generator.as_policy(updater)
        else:
            self.policy = CommandPolicy(generator, updater)
        require(
            micro_batch_size is None or micro_batch_size > 0, "micro_batch_size must be positive"
        )
        self.stop_when_solved, self._micro_batch_size = stop_when_solved, micro_batch_size
        self.register_buffer("scale", torch.zeros(()))
        self.register_buffer("top_score", torch.zeros(()))

    @property
    def command_generator(self) -> CommandGenerator:
        return cast(CommandGenerator, self.policy.command_generator)

    @property
    def plays_untrained(self) -> bool:
        return isinstance(self.command_generator, WritingGenerator)

    @property
    def _is_base_model(self) -> bool:
        return self.plays_untrained and self.taught_with is None

    @property
    def training_help(self) -> list[str]:
        """A base model has had only that of its graph updater."""
        return sorted(self.training_aids) if self._is_base_model else super().training_help

    def setup(self, stage: str) -> None:
        if stage != "fit" and self._is_base_model:
            print("With no checkpoint, this is the pretrained model as it is.", file=sys.stderr)
            self._prepare_without_fit()

    @property
    def finished(self) -> bool:
        score = self.validation.score if self.validation and self.stop_when_solved else 0.0
        return score >= max(self.top_score.item(), 1) - 1e-6

    @property
    def unit(self) -> Tensor:
        """The reward that a value of 1 stands for."""
        return self.scale.where(self.scale > 0, 1)

    def note_rewards(self, steps: Steps) -> None:
        """Keep the highest `score` and the largest `reward` of any rank's steps."""
        ours = torch.stack([steps.columns["score"].max(), steps.columns["reward"].abs().max()])
        score, reward = ranks.highest(self.attached_trainer, ours).type_as(self.scale)
        self.top_score.clamp_(min=score)
        self.scale.clamp_(min=reward)

    def judge(self, episodes: list[Episode]) -> list[Episode]:
        return self._frozen.judge(episodes)

    def collect(
        self, env: Env, tasks: Sequence[Task], seeds: int | Sequence[int] | Array = 0
    ) -> Round:
        """In the precision of training, so that it samples from the policy that it updates."""
        trainer = self.attached_trainer
        with trainer.precision_plugin.forward_context() if trainer else nullcontext():
            return super().collect(env, tasks, seeds)

    def accumulated(self, steps: Steps, loss_of: Callable[[Steps], Tensor]) -> Tensor:
        """The steps' mean loss, of which only the last micro-batch is left to backpropagate.

        Steps of like length go together, which saves padding.
        """
        if self._micro_batch_size is None:
            return loss_of(steps)
        by_length = torch.tensor([len(view[0]) for view in steps.views]).argsort(stable=True)
        count, (*parts, last) = len(by_length), torch.split(by_length, self._micro_batch_size)
        done = 0.0
        for part in parts:
            loss = loss_of(steps.select(part)) * len(part) / count
            loss.backward()  # type: ignore[no-untyped-call]
            done += loss.item()
        return loss_of(steps.select(last)) * len(last) / count + done

    def kl_penalty(self, now: Evaluation) -> Tensor | float:
        if now.kl is None:
            return 0.0
        self.record(base_kl=now.kl.mean())
        return self.policy.kl_weight * now.kl.mean()

    def evaluate(self, steps: Steps) -> Evaluation:
        """The policy at B steps, each as an episode of its own: [B, 1]."""
        places = torch.from_numpy(np.arange(len(steps.views))[:, None]).to(self.device)
        observations = RaggedObservations(steps.views, places)
        return self.policy.evaluate_actions(observations, steps.columns["action"][:, None])
