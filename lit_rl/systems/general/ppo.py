"""PPO's clipped update over commands, with a critic's advantages or those of a group."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from torch import Tensor

from lit_rl.core.errors import require
from lit_rl.core.protocols import Actor, Env
from lit_rl.core.records import Array, Columns, Round, Spec, Task
from lit_rl.core.schedule import Schedule
from lit_rl.io.data_options import require_choice
from lit_rl.loop import Stream, ranks
from lit_rl.losses import (
    clipped_surrogate_loss,
    discounted_returns,
    generalised_advantages,
    group_advantages,
    leave_one_out_advantages,
    sampled_kl,
    self_imitation_loss,
    standardised,
    step_group_advantages,
)
from lit_rl.replay import FreshBuffer, RingBuffer
from lit_rl.samples import lengths_of, valid_mask
from lit_rl.systems.general.base import Steps, TextPolicyAgent, returns_of
from lit_rl.systems.general.exploration import NEWS, Explorer, novelty

Advantage = Literal["gae", "grpo", "rloo", "gigpo"]


class _Fresh:
    """The adder of every step of a round, in order."""

    def of_round(self, episodes: Round) -> Columns:
        assert episodes.views is not None
        rows = np.repeat(range(len(episodes)), episodes.lengths)
        groups = np.unique([task.id for task in episodes.tasks], return_inverse=True)[1]
        return {
            name: episodes.choices[name] for name in ("action", "log_prob", "value", "anchor")
        } | {
            "view": episodes.views[np.arange(len(rows)) + rows],
            "reward": episodes.rewards["score"].astype(np.float32),
            **{name: episodes.rewards[name] for name in NEWS},
            "score": episodes.outcomes["score"][rows].astype(np.float32),
            "terminated": episodes.terminated[rows],
            "group": groups[rows],
            "ends": np.diff(rows, append=-1) != 0,
        }


class _Surprises:
    """The adder of the steps whose return beat their value, and of a round's first in any case."""

    def __init__(self, agent: "TextPPO") -> None:
        self._agent = agent

    def of_round(self, episodes: Round) -> Columns:
        steps, agent = _Fresh().of_round(episodes), self._agent
        returns = returns_of(episodes, agent.gamma)
        is_kept = returns > np.maximum(steps["value"] + 0.1, 0) * agent.scale.item()
        is_kept[0] |= not len(agent.streams["wins"].buffer)
        kept = {"view": steps["view"], "action": steps["action"], "return": returns}
        return {name: column[is_kept] for name, column in kept.items()} if is_kept.any() else {}


class TextPPO(TextPolicyAgent):
    """Learns commands from reward, by PPO's clipped objective (https://arxiv.org/abs/1707.06347).

    Args:
        advantage: gae uses a critic. grpo, rloo and gigpo compare the rollouts of one task.
        group_size: The rollouts of each task in a round. By default 8, or 1 under gae.
        gamma: The discount of one step.
        gae_lambda: The lambda of generalised advantage estimation.
        passes: The number of epochs over each round.
        minibatch_size: The steps in a minibatch, roughly.
        clip: The clip range (epsilon): a probability ratio further than this from 1 earns no more.
        entropy_weight: The coefficient of the entropy bonus: a number or a schedule.
        value_weight: The coefficient of the critic's loss.
        novelty: The largest total bonus in a round, for new text and rare kinds of step. Its unit
            is the largest reward of a step, times the round's best total in that unit to the power
            of 0.8. Below 1, failing can never pay more than that total. A solved episode gets none.
        self_imitation: The coefficient of the loss on earlier steps that did better than expected.
        capacity: The most of those steps that are kept.
    """

    collection: ClassVar = {
        "episodes": 64,
        "steps_per_update": 0,
        "warmup_steps": 0,
        "updates_per_epoch": 15,
    }

    def __init__(
        self,
        spec: Spec,
        advantage: Advantage = "gae",
        group_size: int | None = None,
        gamma: float = 0.85,
        gae_lambda: float = 0.8,
        passes: int = 1,
        minibatch_size: int = 128,
        clip: float = 0.2,
        entropy_weight: Schedule | float = 0.02,
        value_weight: float = 2.0,
        novelty: Schedule | float = 0.7,
        self_imitation: float = 1.0,
        capacity: int = 10_000,
        **kwargs: Any,
    ) -> None:
        super().__init__(spec, **kwargs)
        require_choice("advantage", advantage, Advantage)
        self.advantage = advantage
        self.group_size = (1 if advantage == "gae" else 8) if group_size is None else group_size
        least = 1 + (advantage != "gae")
        require(self.group_size >= least, f"under {advantage}, group_size must be {least} or more")
        require(0 <= gamma <= 1 and 0 <= gae_lambda <= 1, "gamma and gae_lambda are 0 to 1")
        require(
            min(passes, minibatch_size) > 0 and clip > 0,
            "passes, minibatch_size and clip must be positive",
        )
        require(min(value_weight, self_imitation) >= 0, "a loss's coefficient cannot be negative")
        self.gamma, self.gae_lambda, self.clip = gamma, gae_lambda, clip
        self.passes, self.minibatch_size = passes, minibatch_size
        self.entropy_weight, self.novelty = Schedule.of(entropy_weight), Schedule.of(novelty)
        self.value_weight, self.self_imitation = value_weight, self_imitation
        self.streams = {"fresh": Stream(_Fresh(), FreshBuffer(), 1, Steps.of)}
        if self_imitation:
            self.streams["wins"] = Stream(_Surprises(self), RingBuffer(capacity), 1024, Steps.of)

    def actor(self, explore: bool) -> Actor:
        player = self.policy.actor(explore, sample=explore)
        return Explorer(player) if explore else player

    def collect(
        self, env: Env, tasks: Sequence[Task], seeds: int | Sequence[int] | Array = 0
    ) -> Round:
        """Plays the first tasks `group_size` times each, in the place of the others."""
        if isinstance(seeds, int):
            seeds = np.random.default_rng(seeds).integers(2**63, size=len(tasks))
        require(
            len(tasks) >= self.group_size,
            f"collector.episodes must be at least group_size, which is {self.group_size}",
        )
        return super().collect(env, [tasks[n // self.group_size] for n in range(len(tasks))], seeds)

    def update(self, batches: dict[str, Any]) -> None:
        self.note_rewards(batches["fresh"])
        steps = self._with_advantages(batches["fresh"])
        sizes = ranks.gathered(self.attached_trainer, len(steps.views))
        count = min(max(round(np.mean(sizes) / self.minibatch_size), 2), *sizes)
        size = steps.columns["target"].square().mean().sqrt().clamp(min=1)  # Of dense rewards.
        for _ in range(self.passes):
            for batch in map(steps.select, torch.randperm(len(steps.views)).tensor_split(count)):
                loss = self.accumulated(batch, partial(self._loss, size=size))
                if "wins" in batches:
                    loss = loss + self.self_imitation * self._imitation_loss(batches["wins"], size)
                self.descend(loss + self.side_loss(batches))

    def _loss(self, batch: Steps, size: Tensor) -> Tensor:
        self.policy.eval()  # Dropout would blur the ratios.
        now, old = self.evaluate(batch), batch.columns
        self.policy.train()
        log_ratios = now.log_probs[:, 0] - old["log_prob"]
        policy_loss = clipped_surrogate_loss(log_ratios, old["advantage"], self.clip).mean()
        value_loss = ((now.features[:, 0, 0] - old["target"]) / size).square().mean()
        entropy, kl = now.entropy().mean(), sampled_kl(log_ratios).mean()
        self.record(value_loss=value_loss, entropy=entropy, kl=kl)
        bonus = self.entropy_weight.at(self.progress) * entropy
        return policy_loss + self.value_weight * value_loss - bonus + self.kl_penalty(now)

    def side_loss(self, batches: dict[str, Any]) -> Tensor | float:
        """Override it to add a loss on other streams to that of each minibatch."""
        return 0.0

    def _imitation_loss(self, wins: Steps, size: Tensor) -> Tensor:
        batch = wins.select(torch.randint(len(wins.views), (max(self.minibatch_size // 4, 1),)))
        now, returns = self.evaluate(batch), batch.columns["return"] / self.unit
        return self_imitation_loss(
            now.log_probs[:, 0], returns / size, now.features[:, 0, 0] / size
        ).mean()

    def _with_advantages(self, steps: Steps) -> Steps:
        """An episode that the step limit cut short counts as ended: the policy sees the time."""
        old = steps.columns
        mask = torch.from_numpy(valid_mask(lengths_of(old["ends"].cpu().numpy()))).to(self.device)

        def padded(column: Tensor) -> Tensor:
            return column.new_zeros(mask.shape).masked_scatter(mask, column)

        is_near_best = (old["score"] > 0.8 * self.top_score) & old["terminated"]
        is_solved = is_near_best | (old["score"] >= self.top_score.clamp(min=1))
        bonus = novelty(old["event"], old["new_words"], old["new_sentences"], len(mask))
        rewards, values = padded(old["reward"] / self.unit), padded(old["value"])
        most_reward, most_bonus = (
            part.sum(dim=1).max().clamp(min=1) for part in (rewards, padded(bonus))
        )
        bonus = self.novelty.at(self.progress) * most_reward**0.8 * bonus / most_bonus
        rewards = rewards + padded(bonus := bonus.where(~is_solved, 0))
        returns = discounted_returns(rewards, mask, self.gamma)
        if self.advantage == "gae":
            advantages = generalised_advantages(rewards, values, mask, self.gamma, self.gae_lambda)
            targets, advantages = (advantages + values)[mask], standardised(advantages, mask)[mask]
        else:
            compare = leave_one_out_advantages if self.advantage == "rloo" else group_advantages
            whole = compare(returns[:, 0], old["group"][old["ends"]])
            targets, advantages = returns[mask], whole[:, None].expand(mask.shape)[mask]
            if self.advantage == "gigpo":
                advantages = advantages + step_group_advantages(
                    targets, old["group"], old["anchor"]
                )
        self.record(bonus=bonus.sum() / len(mask))
        return Steps(steps.views, old | {"advantage": advantages, "target": targets})
