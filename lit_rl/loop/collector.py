"""The one place where training steps an environment."""

import math
from itertools import compress, count
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
import pytorch_lightning as pl

from lit_rl.acting.workers import cpu_seconds
from lit_rl.core.arguments import Recorded
from lit_rl.core.errors import NotFiniteError, require
from lit_rl.core.protocols import AdaptiveSource, Stateful
from lit_rl.core.tracebacks import no_silent_exit
from lit_rl.loop import ranks
from lit_rl.loop.dataset import ReplayDataset
from lit_rl.loop.plain import from_plain, to_plain
from lit_rl.loop.torch_rng import rng_states, start_rngs
from lit_rl.metrics import OutcomeMeans
from lit_rl.replay import RingBuffer

if TYPE_CHECKING:
    from lit_rl.loop.agent import Agent
    from lit_rl.loop.datamodule import TaskDataModule

_MAX_FRUITLESS_ROUNDS = 1000
Found = TypeVar("Found", bound=pl.Callback)


def find_callback(trainer: pl.Trainer, kind: type[Found]) -> Found | None:
    callbacks = trainer.callbacks  # type: ignore[attr-defined]
    return next((callback for callback in callbacks if isinstance(callback, kind)), None)


class Collector(Recorded, pl.Callback):
    """Plays whole episodes between updates and adds them to the agent's streams.

    An agent adds one with its own `collection` as arguments to a trainer that has none.

    No game is half played at a checkpoint, so its state (replay, task source and random
    generators) is enough for an exact resume. Under DDP each rank has its own state, the ranks play
    their rounds at the same time, and the arguments are those of one rank, unless `split` is set.

    Args:
        episodes: Episodes played together in one round.
        steps_per_update: Environment steps for each update, on average. Whatever it is, a round
            is played when a buffer is empty, as an on-policy one is after each update.
        warmup_steps: Environment steps before the first update.
        updates_per_epoch: Updates between validations and checkpoints.
        budget: Environment steps, of all ranks together, after which training stops.
        split: Under DDP, the ranks share out the episodes, the steps and each replay batch, so
            that together they do the work of one process.
    """

    def __init__(
        self,
        episodes: int = 32,
        steps_per_update: float = 4.0,
        warmup_steps: int = 1000,
        updates_per_epoch: int = 500,
        budget: int | None = None,
        split: bool = False,
    ) -> None:
        require(budget is None or budget > 0, f"collector.budget must be positive, not {budget}")
        require(episodes > 0, f"collector.episodes must be positive, not {episodes}")
        require(updates_per_epoch > 0, "collector.updates_per_epoch must be positive")
        require(min(steps_per_update, warmup_steps) >= 0, "collector steps cannot be negative")
        self.episodes, self.steps_per_update = episodes, steps_per_update
        self.warmup_steps, self.updates_per_epoch = warmup_steps, updates_per_epoch
        self.budget, self.split = budget, split
        self._sharers, self._is_filled = 1, False
        self.outcomes = OutcomeMeans()
        self.total_score = 0.0
        """The sum over all episodes that any rank has played."""
        self.updates_this_fit = 0
        self._parts: dict[str, Stateful] = {}

    def dataset(self, agent: "Agent") -> ReplayDataset:
        return ReplayDataset(agent.streams, self.updates_per_epoch, self._rng, self._sharers)

    def setup(self, trainer: pl.Trainer, pl_module: pl.LightningModule, stage: str) -> None:
        if stage != "fit":
            return
        self.updates_this_fit = 0
        agent = cast("Agent", pl_module)
        data = cast("TaskDataModule", trainer.datamodule)  # type: ignore[attr-defined]
        self._env, self._source = data.make_env(training=True), data.task_source()
        self._adapt = self._source.adapt if isinstance(self._source, AdaptiveSource) else None
        self._trainer, self.outcomes = trainer, data.outcome_means()
        self._sharers = trainer.world_size if self.split else 1
        self._start = agent.progress.env_steps, agent.progress.updates
        """A new fit of an agent that was trained before counts from here. A resume restores it."""
        salt = [agent.progress.updates] if agent.progress.updates else []
        self._rng = np.random.default_rng([agent.seed, trainer.global_rank, *salt])
        self._torch_seed = int(self._rng.integers(2**63))
        self._torch_rngs: dict[str, Any] = {}
        self._parts = {f"buffer/{name}": stream.buffer for name, stream in agent.streams.items()}
        self._parts["tasks"] = self._source
        if isinstance(self._env, Stateful):
            self._parts["env"] = self._env

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        agent = cast("Agent", pl_module)
        self._clock, self._is_filled = cpu_seconds(), False
        """Whether the ranks know that all their buffers have items, and cannot run out."""
        if sample := agent.prepare(self._env, lambda count: self._source.sample(count, self._rng)):
            played, steps = ranks.summed(trainer, [len(sample), float(sample.lengths.sum())])
            agent.progress.episodes += int(played)
            agent.progress.env_steps += int(steps)
            self._start = self._start[0] + int(steps), self._start[1]  # It filled no buffer.
            ranks.share_extra_state(trainer, agent)
        agent.taught_with = sorted({*agent.training_help, *agent.present_training_help()})
        # Only now, since a sanity validation may have drawn.
        start_rngs(agent.device, self._torch_seed + agent.progress.updates, self._torch_rngs)
        self._go_on(agent)

    def on_train_batch_end(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, *_: Any
    ) -> None:
        # Here, and not at the batch's start, so that no sampled slot is overwritten mid-update.
        agent = cast("Agent", pl_module)
        agent.progress.updates += 1
        self.updates_this_fit += 1
        self._go_on(agent)

    def _go_on(self, agent: "Agent") -> None:
        """Stops before a round that nothing would learn from. A resume plays it."""
        trainer, progress = self._trainer, agent.progress
        is_spent = self.budget is not None and progress.env_steps - self._start[0] >= self.budget
        if agent.finished or (is_spent and (self._is_behind(agent) or self._is_drained(agent))):
            require(
                not (trainer.min_epochs or trainer.min_steps),
                "the budget is spent or the task solved: unset trainer.min_epochs and min_steps",
            )
            trainer.should_stop = True
            self._count_time(agent)
        else:
            with no_silent_exit():
                self._catch_up(agent)

    def _is_drained(self, agent: "Agent") -> bool:
        """Whether a buffer of any rank is empty."""
        is_empty = not all(len(stream.buffer) for stream in agent.streams.values())
        return ranks.summed(self._trainer, [is_empty])[0] > 0

    def _is_behind(self, agent: "Agent") -> bool:
        steps, updates = self._start
        due = self.warmup_steps + (agent.progress.updates - updates) * self.steps_per_update
        return agent.progress.env_steps - steps < due * (self._trainer.world_size // self._sharers)

    def _catch_up(self, agent: "Agent") -> None:
        trainer = self._trainer
        if self._is_filled and not (
            self._is_behind(agent) or trainer.is_last_batch or trainer.should_stop
        ):
            return  # So that ranks need no message between rounds.
        while self._is_behind(agent):
            self._play_round(agent)
        for rounds in count():
            empty = (not len(stream.buffer) for stream in agent.streams.values())
            lacking = self._count_time(agent, *empty)
            if not any(lacking):
                buffers = (stream.buffer for stream in agent.streams.values())
                never_empty = all(isinstance(buffer, RingBuffer) for buffer in buffers)
                self._is_filled = never_empty and trainer.world_size > 1
                return
            name = next(compress(agent.streams, lacking))
            fault = f"no episode adds to the stream {name!r}{agent.streams[name].why_empty}"
            require(rounds < _MAX_FRUITLESS_ROUNDS, fault)
            self._play_round(agent)

    def _count_time(self, agent: "Agent", *flags: bool) -> list[float]:
        """Add all ranks' CPU time to the cost. The same message sums the `flags`."""
        now = cpu_seconds()
        seconds, *counts = ranks.summed(self._trainer, [now - self._clock, *flags])
        agent.progress.cpu_seconds += seconds
        self._clock = now
        return counts

    def _play_round(self, agent: "Agent") -> None:
        tasks = self._source.sample(math.ceil(self.episodes / self._sharers), self._rng)
        seeds = self._rng.integers(2**63, size=len(tasks))
        try:
            episodes = agent.collect(self._env, tasks, seeds)
        except NotFiniteError:
            ranks.summed(self._trainer, [0, 0, 0, 1])  # The other ranks wait for its totals.
            raise
        for stream in agent.streams.values():
            stream.add(episodes)
        self.outcomes.update(episodes)
        if self._adapt is not None:
            agent.record(**self._adapt(episodes))
        totals = [len(episodes), episodes.lengths.sum(), episodes.outcomes["score"].sum()]
        played, steps, score, failed = ranks.summed(self._trainer, [*map(float, totals), 0])
        if failed:
            raise NotFiniteError("another rank met a reward or an observation that is not finite")
        agent.progress.episodes += int(played)
        agent.progress.env_steps += int(steps)
        self.total_score += score
        ranks.share_extra_state(self._trainer, agent)

    def on_save_checkpoint(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        if self._is_filled and trainer.training:  # The ranks last counted at a round.
            self._count_time(cast("Agent", pl_module))

    def state_dict(self) -> dict[str, Any]:
        if not self._parts:
            return {}
        state = {
            "parts": to_plain({name: part.state_dict() for name, part in self._parts.items()}),
            "rng": self._rng.bit_generator.state,
            **rng_states(self._trainer.strategy.root_device),
        }
        states = ranks.gathered_by_first(self._trainer, state)
        return {"ranks": states, "score": self.total_score, "start": self._start}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        if not self._parts:  # Evaluation needs none of it.
            return
        saved, present = len(state_dict["ranks"]), self._trainer.world_size
        require(
            saved == present,
            f"the checkpoint holds the replay of {saved} process(es), and this run has {present}: "
            "resume with as many, or start from its weights with --init_from",
        )
        state = state_dict["ranks"][self._trainer.global_rank]
        states = from_plain(state["parts"])
        for name, part in self._parts.items():
            require(name in states, f"the checkpoint has no {name}: start anew with --init_from")
            part.load_state_dict(states[name])
        self._rng.bit_generator.state = state["rng"]
        self._torch_rngs = {key: state[key] for key in ("torch_rng", "device_rng") if key in state}
        self.total_score, self._start = state_dict["score"], state_dict.get("start", (0, 0))
