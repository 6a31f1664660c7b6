"""The LightningDataModules of TextWorldExpress and ScienceWorld."""

from collections.abc import Collection, Sequence
from functools import cached_property, partial
from typing import Any

from lit_rl.acting.worker_env import WorkerEnv
from lit_rl.acting.workers import TIMEOUT, check_workers
from lit_rl.core.errors import require
from lit_rl.core.protocols import Env
from lit_rl.core.records import Spec, Task
from lit_rl.core.splits import Split, spread, task_counts
from lit_rl.io.data_options import comma_list
from lit_rl.loop import TaskDataModule

from ..gym.pool import EnvPool, PooledEnv
from ..sampled_spec import make_spec, random_play
from .env import JavaEnv, batched
from .express import EXPRESS, ExpressGames, Name
from .game import SeatPool
from .science import SCIENCE, ScienceGames


class JavaData(TaskDataModule):
    """Closes its JVMs when a command ends, however it ends."""

    spec_episodes: int
    spec_labels: tuple[str, ...]
    expertise: float

    def __init__(
        self,
        games: ExpressGames | ScienceGames,
        max_steps: int,
        allow_seen: bool,
        workers: int,
        timeout: float,
    ) -> None:
        super().__init__(allow_seen)
        require(max_steps > 0, f"max_steps must be positive, not {max_steps}")
        check_workers(workers, timeout)
        self.games, self.max_steps, self._workers = games, max_steps, workers
        name = games.pool.jvms[0].simulator.name
        self._pool = EnvPool(partial(WorkerEnv, self._worker_env, workers, name, timeout))

    @cached_property
    def spec(self) -> Spec:
        start: Any = partial(self.games.start, self.games.pool.seat(0))
        play = partial(random_play, JavaEnv(start, self.max_steps))
        tasks = spread(self.tasks("train"), self.spec_episodes)
        episodes = [[*play(task, self.spec_labels, self.expertise)] for task in tasks]
        return make_spec(episodes, (), common=0.6)

    def make_env(self, training: bool) -> Env:
        if self._workers:
            return PooledEnv(self._pool, self.games.pool.capacity and self._workers)
        return batched(self.games.pool, self.games.start, self.max_steps)

    def _worker_env(self) -> Env:
        """With a JVM of its own, which ends with the worker."""
        inherited = self.games.pool
        pool = SeatPool(inherited.jvms[0].simulator, 1, exclusive=bool(inherited.capacity))
        return batched(pool, self.games.start, self.max_steps)

    def check(self, command: str, seen: Collection[str]) -> None:
        """Also starts a game, so that a wrong parameter is refused at once."""
        super().check(command, seen)
        self.games.start(self.games.pool.seat(0), self.tasks(self.judged)[0])

    def teardown(self, stage: str) -> None:
        self._pool.close()
        self.games.pool.close()

    def on_exception(self, exception: BaseException) -> None:
        """Lightning then calls no `teardown`."""
        self.teardown("")


class ExpressData(JavaData):
    """A game of TextWorldExpress (Jansen and Côté, 2023: https://arxiv.org/abs/2208.01174).

    Args:
        game: One of its eight.
        parameters: The game's own, such as {numLocations: 5}.
        train_tasks: The seeds of its train fold, from 0.
        valid_tasks: Those of its dev fold, from 10,000.
        test_tasks: Those of its test fold, from 20,000.
        max_steps: The step at which an episode is truncated.
        allow_seen: Also test on tasks that the agent was trained or validated on.
        workers: The processes that play the games, each with one JVM. With 0, this one does.
        worker_timeout: The seconds after which a worker that has not answered counts as hung.
    """

    games: ExpressGames
    spec_episodes, spec_labels, expertise = 50, ("admissible_commands",), 0.0

    def __init__(
        self,
        game: Name = "coin",
        parameters: dict[str, int] | None = None,
        train_tasks: int = 1000,
        valid_tasks: int = 100,
        test_tasks: int = 100,
        max_steps: int = 50,
        allow_seen: bool = False,
        workers: int = 0,
        worker_timeout: float = TIMEOUT,
    ) -> None:
        super().__init__(
            ExpressGames(game, parameters or {}), max_steps, allow_seen, workers, worker_timeout
        )
        self._counts = task_counts(train_tasks, valid_tasks, test_tasks)

    @property
    def conditions(self) -> dict[str, Any]:
        source = {"games": f"express/{self.games.name}", "parameters": self.games.parameters}
        return source | {"engine": EXPRESS.version, "max_steps": self.max_steps}

    def tasks(self, split: Split) -> list[Task]:
        return [self.games.task(split, number) for number in range(self._counts[split])]


class ScienceWorldData(JavaData):
    """ScienceWorld's tasks (Wang et al., 2022: https://arxiv.org/abs/2203.07540).

    Args:
        names: Of the tasks, such as boil, or their numbers, such as 1-1. By default there are all.
        simplifications: easy, or any of teleportAction, openDoors, openContainers,
            selfWateringFlowerPots and noElectricalAction.
        train_tasks: The most training variations of each task. By default there are all.
        valid_tasks: The most dev variations of each.
        test_tasks: The most test variations of each.
        max_steps: The step at which an episode is truncated.
        jvms: The most Java processes, and so the games that are played at once.
        allow_seen: Also test on tasks that the agent was trained or validated on.
        workers: The processes that play the games, each with one JVM. With 0, this one does.
        worker_timeout: The seconds after which a worker that has not answered counts as hung.
    """

    games: ScienceGames
    spec_episodes, spec_labels, expertise = 30, ("expert_command",), 1.0

    def __init__(
        self,
        names: Sequence[str] | str = (),
        simplifications: Sequence[str] | str = (),
        train_tasks: int | None = None,
        valid_tasks: int | None = 2,
        test_tasks: int | None = None,
        max_steps: int = 100,
        jvms: int = 2,
        allow_seen: bool = False,
        workers: int = 0,
        worker_timeout: float = TIMEOUT,
    ) -> None:
        games = ScienceGames(comma_list(names), comma_list(simplifications), jvms)
        super().__init__(games, max_steps, allow_seen, workers, worker_timeout)
        self._counts = task_counts(train_tasks, valid_tasks, test_tasks)
        self._tasks: dict[Split, list[Task]] = {}

    @property
    def conditions(self) -> dict[str, Any]:
        source = {"games": "scienceworld", "simplifications": self.games.simplifications}
        return source | {"engine": SCIENCE.version, "max_steps": self.max_steps}

    def tasks(self, split: Split) -> list[Task]:
        if split not in self._tasks:
            self._tasks[split] = self.games.tasks(split, self._counts[split])
        return self._tasks[split]
