"""Sources of training tasks."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from lit_rl.core.protocols import TaskSource
from lit_rl.core.records import Task


class ShuffledTasks(TaskSource):
    """Goes through a fixed set again and again, in a new order each time.

    With `reseed`, a task has a new seed whenever it is drawn.
    """

    def __init__(self, tasks: Sequence[Task], reseed: bool = False) -> None:
        self._tasks, self._reseed = tasks, reseed
        self._remaining: list[int] = []

    def sample(self, count: int, rng: np.random.Generator) -> list[Task]:
        while len(self._remaining) < count:
            self._remaining += rng.permutation(len(self._tasks)).tolist()
        chosen, self._remaining = self._remaining[:count], self._remaining[count:]
        tasks = [self._tasks[index] for index in chosen]
        if not self._reseed:
            return tasks
        seeds = rng.integers(2**60, size=count).tolist()
        return [task._replace(seed=seed) for task, seed in zip(tasks, seeds, strict=True)]

    def state_dict(self) -> dict[str, Any]:
        return {"remaining": np.array(self._remaining, np.int64)}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._remaining = [i for i in state["remaining"].tolist() if i < len(self._tasks)]


class EndlessTasks(TaskSource):
    """Makes each task from a new random number."""

    def __init__(self, task: Callable[[int], Task]) -> None:
        self._task = task

    def sample(self, count: int, rng: np.random.Generator) -> list[Task]:
        return [*map(self._task, rng.integers(2**60, size=count).tolist())]

    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """All its chance is the collector's."""
