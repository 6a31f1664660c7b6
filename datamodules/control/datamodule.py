"""The LightningDataModules of numeric worlds."""

import json
import zlib
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from lit_rl.acting import EndlessTasks
from lit_rl.acting.batching import close_all
from lit_rl.acting.workers import TIMEOUT
from lit_rl.core.errors import require
from lit_rl.core.layout import Layout
from lit_rl.core.protocols import Env, TaskSource
from lit_rl.core.records import Episode, Spec, Task
from lit_rl.core.splits import Split, split_seed
from lit_rl.metrics import OutcomeMeans
from lit_rl.samples import episode_returns, lengths_of

from ..gym.pooled_data import EVAL_ENVS, PooledData
from .env import EpisodeEnv, TrialEnv
from .families import Bandits, Family
from .gym_tasks import GymFamily, OneEnvironment

ENGINE = "control-v1"


class _FamilyData(PooledData):
    """A task is a seed. Training's are endless, and no two splits share one."""

    missing_outcome = 0.0

    def __init__(
        self,
        family: Callable[[], Family],
        valid_tasks: int,
        test_tasks: int,
        eval_envs: int | None,
        allow_seen: bool,
        workers: int,
        timeout: float,
    ) -> None:
        super().__init__(
            EVAL_ENVS if eval_envs is None else eval_envs, allow_seen, workers, timeout
        )
        require(min(valid_tasks, test_tasks) > 0, "valid_tasks and test_tasks must be positive")
        self._counts = {"train": 0, "valid": valid_tasks, "test": test_tasks}
        self._family, example = family, family()
        self.layout, self._facts = example.layout, example.conditions
        close_all([example])
        if eval_envs is None and not isinstance(example, GymFamily):
            self.lockstep = 1000

    @property
    def spec(self) -> Spec:
        return self.layout.spec()

    @property
    def conditions(self) -> dict[str, Any]:
        return self._facts | {"engine": ENGINE, "max_steps": self.layout.horizon}

    def check_spec(self, spec: Spec, owner: str) -> None:
        """The lengths of episodes and trials may differ from those of training."""
        if spec:
            theirs, ours = _shape(Layout.of(spec)), _shape(self.layout)
            require(theirs == ours, f"{owner} was built for {theirs}, and this world has {ours}")

    def outcome_means(self) -> OutcomeMeans:
        """Some environments mention a success only when there is one."""
        return OutcomeMeans(zero_if_missing=["success"])

    def tasks(self, split: Split) -> list[Task]:
        return [self._task(split, number) for number in range(self._counts[split])]

    def task_source(self) -> TaskSource:
        return EndlessTasks(partial(self._task, "train"))

    def new_env(self) -> Env:
        return (TrialEnv if self.layout.episodes else EpisodeEnv)(self._family(), self.layout)

    def _task(self, split: Split, number: int) -> Task:
        seed = split_seed(split, number)
        return Task(f"{self._name}-{seed}", seed)

    @cached_property
    def _name(self) -> str:
        facts = self._facts
        return f"{facts['games']}-{zlib.crc32(json.dumps(facts, sort_keys=True).encode()):08x}"


class ControlData(_FamilyData):
    """One Gymnasium environment with numeric spaces. The score is an episode's total reward.

    Args:
        env: A Gymnasium id such as Pendulum-v1, or a class path such as my_world.Crane.
        options: The arguments of its constructor.
        max_steps: Episodes are truncated there; by default at its own limit, or else at 1,000.
        valid_tasks: The number of episodes that choose the best checkpoint.
        test_tasks: The number of episodes of `lit-rl test`.
        eval_envs: The copies that validation and tests play at once.
        workers: The processes that step the environments. With 0, this one does.
        worker_timeout: The seconds after which a worker that has not answered counts as hung.
    """

    def __init__(
        self,
        env: str = "CartPole-v1",
        options: dict[str, Any] | None = None,
        max_steps: int | None = None,
        valid_tasks: int = 100,
        test_tasks: int = 100,
        allow_seen: bool = False,
        eval_envs: int = EVAL_ENVS,
        workers: int = 0,
        worker_timeout: float = TIMEOUT,
    ) -> None:
        family = partial(OneEnvironment, env, options or {}, max_steps)
        super().__init__(
            family, valid_tasks, test_tasks, eval_envs, allow_seen, workers, worker_timeout
        )


class TrialData(_FamilyData):
    """Trials of several episodes on one task of a family. The score is a trial's total reward.

    It is the setting of RL² (https://arxiv.org/abs/1611.02779).

    Args:
        family: `Bandits`, `TabularMdps`, `PointNavigation`, `HalfCheetahSpeed`, `SampledTasks`, or
            your own `Family`.
        episodes: The number of episodes in a trial. For bandits, they are pulls. A test may use
            another number than training did.
        feedback: Whether inputs hold the previous action and reward.
        clock: Whether inputs hold the time within the trial and the episode.
        valid_tasks: The number of trials that choose the best checkpoint.
        test_tasks: The number of test trials, each on a task that training never draws.
        eval_envs: The trials that validation and tests play at once: by default 16 of Gymnasium
            environments, and 1,000 of other families.
        workers: The processes that step the environments. With 0, this one does.
        worker_timeout: The seconds after which a worker that has not answered counts as hung.
    """

    def __init__(
        self,
        family: Callable[[], Family] = Bandits,
        episodes: int = 10,
        feedback: bool = True,
        clock: bool = True,
        valid_tasks: int = 1000,
        test_tasks: int = 10_000,
        allow_seen: bool = False,
        eval_envs: int | None = None,
        workers: int = 0,
        worker_timeout: float = TIMEOUT,
    ) -> None:
        super().__init__(
            family, valid_tasks, test_tasks, eval_envs, allow_seen, workers, worker_timeout
        )
        require(episodes > 0, f"episodes must be positive, not {episodes}")
        self.layout = self.layout._replace(
            episodes=episodes, has_feedback=feedback, has_clock=clock
        )

    @property
    def conditions(self) -> dict[str, Any]:
        layout = self.layout
        trial = {"episodes": layout.episodes, "feedback": layout.has_feedback}
        return super().conditions | trial | {"clock": layout.has_clock}

    def profiles(self, episodes: Sequence[Episode]) -> dict[str, list[float]]:
        """The mean return of a trial's first episode, its second, and so on."""
        ends = [np.asarray(trial.observations)[1:, self.layout.done.start] for trial in episodes]
        rewards = np.concatenate([trial.rewards["score"] for trial in episodes])
        returns = episode_returns(rewards, lengths_of(np.concatenate(ends)))
        return {"episode_return": returns.reshape(len(episodes), -1).mean(axis=0).tolist()}


def _shape(layout: Layout) -> str:
    kind = "continuous" if layout.continuous else "discrete"
    parts = {
        f"{layout.observations} {'states' if layout.one_hot else 'observed values'}": True,
        f"{layout.actions} {kind} actions": True,
        "trials": layout.episodes > 0,
        "a clock": layout.has_clock,
        "feedback": layout.has_feedback,
    }
    return f"({', '.join(name for name, has in parts.items() if has)})"
