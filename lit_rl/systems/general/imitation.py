"""Behaviour cloning and DAgger (Ross et al., 2011: https://arxiv.org/abs/1011.0686)."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from torch.nn import functional

from lit_rl.acting.reference import EXPERT, LIST, ExpertActor
from lit_rl.core.errors import require
from lit_rl.core.protocols import Actor, Env, RowGenerators
from lit_rl.core.records import UNLISTED, Array, Columns, Decision, Percept, Round, Spec, Step, Task
from lit_rl.core.schedule import Schedule
from lit_rl.core.splits import SPLITS, spread
from lit_rl.io.data_options import optional_path
from lit_rl.loop import Stream
from lit_rl.replay import RingBuffer
from lit_rl.systems.general.base import Steps, TextPolicyAgent, returns_of
from lit_rl.systems.general.demonstrations import Demonstrated, read_demonstrations
from lit_rl.systems.text.memory import Memory

_GAMMA, _VALUE_WEIGHT = 0.95, 0.05
"""Of the critic. It learns too, or its first errors under reward would undo the policy."""


class _Advice:
    """The adder: an item for each step at which the expert's command was a candidate."""

    condition = "the expert gave no command that the agent could have typed"

    def of_round(self, episodes: Round) -> Columns:
        assert episodes.views is not None
        advice, rows = episodes.choices["advice"], np.repeat(range(len(episodes)), episodes.lengths)
        steps = np.flatnonzero(advice != UNLISTED)
        items = {
            "action": advice[steps],
            "reward": episodes.rewards["score"][steps].astype(np.float32),
            "return": returns_of(episodes, _GAMMA)[steps],
            "score": episodes.outcomes["score"][rows[steps]].astype(np.float32),
        }
        return {"view": episodes.views[steps + rows[steps]], **items} if len(steps) else {}


class _Pupil(Actor):
    """Notes the expert's `advice` at each step. In a share of its episodes it also follows it."""

    def __init__(self, player: Actor, expert_share: float) -> None:
        self._player, self._share = player, expert_share
        self.observation_type = player.observation_type  # type: ignore[attr-defined]

    @property
    def help(self) -> frozenset[str]:
        return self._player.help | {EXPERT}

    def initial_state(self, count: int) -> tuple[list[Memory], list[str | None], dict[int, bool]]:
        return self._player.initial_state(count), [None] * count, {}

    def observe(self, state: Any, rows: Array, step: Step) -> Percept:
        memories, advice, _ = state
        for row, command in zip(rows.tolist(), step.labels[EXPERT], strict=True):
            advice[row] = command
        return self._player.observe(memories, rows, step)

    def act(self, state: Any, rows: Array, rngs: RowGenerators) -> Decision:
        memories, advice, follows = state
        free = []
        for row in rows.tolist():
            if row not in follows:
                follows[row] = rngs[row].random() < self._share
            if follows[row] and advice[row] is not None:
                memories[row].command = advice[row]
            else:
                free.append(row)
        if free:
            self._player.act(memories, np.array(free), rngs)
        numbers = [self._number(memories[row], advice[row]) for row in rows.tolist()]
        return Decision(
            [memories[row].command for row in rows.tolist()], {"advice": np.array(numbers)}
        )

    def _number(self, memory: Memory, command: str | None) -> int:
        commands = memory.choices.commands  # type: ignore[attr-defined]
        if command is None:
            return UNLISTED
        if command in commands:
            return int(commands.index(command))
        require(
            LIST not in self._player.help,
            f"the expert's command {command!r} is not among the admissible commands",
        )
        return UNLISTED


class TextImitation(TextPolicyAgent):
    """Learns the command in `info["expert_command"]` by cross-entropy.

    An expert that has no advice for a state gives None. In an episode that the expert does not
    play, the agent samples its own commands and is told the expert's: that is DAgger.

    Args:
        expert_share: The share of training episodes that the expert plays: a number or a
            schedule. At 1, this is behaviour cloning. By default it falls from 1 to 0.7.
        demonstrations: A JSON Lines file to clone in the expert's place. Each record has the `id`
            of one of the data's tasks, and its `actions`. Tests leave those tasks out.
        capacity: The most steps that are kept.
        batch_size: The steps in an update.
    """

    collection: ClassVar = {"steps_per_update": 32, "warmup_steps": 0, "updates_per_epoch": 200}

    def __init__(
        self,
        spec: Spec,
        expert_share: Schedule | float | None = None,
        demonstrations: Path | None = None,
        capacity: int = 20_000,
        batch_size: int = 64,
        **kwargs: Any,
    ) -> None:
        super().__init__(spec, **kwargs)
        self._file = optional_path("demonstrations", demonstrations)
        self._shown: dict[str, list[str]] = {}
        self._shown_tasks: list[Task] = []
        default = 1.0 if self._file else Schedule(1.0, 0.7, updates=200, delay=200)
        self.expert_share = Schedule.of(default if expert_share is None else expert_share)
        self.training_aids = frozenset(["demonstrations"] * bool(self._file))
        self.streams = {"advice": Stream(_Advice(), RingBuffer(capacity), batch_size, Steps.of)}

    def actor(self, explore: bool) -> Actor:
        player = self.policy.actor(explore, sample=explore)
        return _Pupil(player, self.expert_share.at(self.progress)) if explore else player

    def setup(self, stage: str) -> None:
        if stage == "fit" and self._file:
            self._shown = read_demonstrations(self._file)
            tasks: dict[str, Task] = {}
            for split in SPLITS:  # A later split is read only if it is needed.
                if self._shown.keys() - tasks.keys():
                    tasks |= {task.id: task for task in self._data.tasks(split)}
            for key in self._shown:
                require(key in tasks, f"{self._file}: this data has no task with the id {key}")
            self._shown_tasks = [tasks[key] for key in self._shown]
            self.seen_tasks.update(self._shown)

    def prepare(self, env: Env, draw: Callable[[int], list[Task]]) -> Round | None:
        if not self._shown:
            return super().prepare(env, draw)
        return super().prepare(
            Demonstrated(env, self._shown), lambda n: spread(self._shown_tasks, n)
        )

    def collect(
        self, env: Env, tasks: Sequence[Task], seeds: int | Sequence[int] | Array = 0
    ) -> Round:
        """With demonstrations, it plays as many of their tasks in the place of these."""
        if self._shown:
            picks = np.random.default_rng(seeds).integers(len(self._shown_tasks), size=len(tasks))
            env, tasks = Demonstrated(env, self._shown), [self._shown_tasks[at] for at in picks]
        return super().collect(env, tasks, seeds)

    def sampling_actor(self, is_listed: bool) -> Actor:
        return ExpertActor(mistakes=0.3 * is_listed)

    def update(self, batches: dict[str, Steps]) -> None:
        self.note_rewards(steps := batches["advice"])
        now, returns = self.evaluate(steps), steps.columns["return"] / self.unit
        loss = -now.log_probs.mean()
        value_loss = functional.smooth_l1_loss(now.features[:, 0, 0], returns)
        self.descend(loss + _VALUE_WEIGHT * value_loss)
        self.record(loss=loss.item(), value_loss=value_loss.item())
