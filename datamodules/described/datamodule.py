"""The base of the datamodules whose training tasks come with descriptions."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from lit_rl.acting import ShuffledTasks
from lit_rl.core.errors import require
from lit_rl.core.protocols import Env, TaskSource
from lit_rl.core.records import Episode, Spec, Task
from lit_rl.core.splits import SPLITS, Split, spread
from lit_rl.loop import TaskDataModule

from .grids import CELLS, GridEnv
from .puzzles import Problem, PuzzleEnv


class DescribedData(TaskDataModule):
    """A subclass gives `all_tasks`, `descriptions` and `sizes`.

    A task's id says which it is. Its seed picks one episode of it, and training draws new seeds.

    Args:
        train_tasks: The most that are read, or how many are generated.
        valid_tasks: Likewise.
        test_tasks: Likewise.
    """

    usual: tuple[int, int, int]
    """The tasks that are generated for each split, unless the arguments say otherwise."""

    def __init__(
        self,
        train_tasks: int | None = None,
        valid_tasks: int | None = None,
        test_tasks: int | None = None,
        allow_seen: bool = False,
    ) -> None:
        super().__init__(allow_seen)
        self.limits: dict[Split, int | None] = {
            "train": train_tasks,
            "valid": valid_tasks,
            "test": test_tasks,
        }
        for split, limit in self.limits.items():
            require(limit is None or limit > 0, f"{split}_tasks must be positive, not {limit}")
        self._tasks: dict[Split, Sequence[Task]] = {}
        self._places: dict[Split, dict[str, tuple[int, int]]] = {}

    def all_tasks(self, split: Split) -> Sequence[Task]:
        raise NotImplementedError

    def descriptions(self) -> Iterable[str]:
        """All that training can show."""
        raise NotImplementedError

    def sizes(self) -> Spec:
        """What the inputs look like."""
        raise NotImplementedError

    def count(self, split: Split) -> int:
        """Of the tasks to generate."""
        return self.limits[split] or self.usual[SPLITS.index(split)]

    @property
    def spec(self) -> Spec:
        written = [own.split() for own in set(self.descriptions())]
        return self.sizes() | {
            "words": sorted({word for own in written for word in own}),
            "longest_description": max(map(len, written), default=0),
            "tasks": len(self.tasks("train")),
        }

    def tasks(self, split: Split) -> Sequence[Task]:
        if split not in self._tasks:
            kept = spread([*enumerate(self.all_tasks(split))], self.limits[split])
            self._tasks[split] = [task for _, task in kept]
            self._places[split] = {task.id: (number, at) for at, (number, task) in enumerate(kept)}
        return self._tasks[split]

    def locate(self, task: Task, likeliest: Split = "train") -> tuple[Split, int, int]:
        """Its split, its number among `all_tasks`, and its place among `tasks`."""
        split = next(own for own in (likeliest, *SPLITS) if task.id in self._places.get(own, ()))
        return split, *self._places[split][task.id]

    def task_source(self) -> TaskSource:
        return ShuffledTasks(self.tasks("train"), reseed=True)

    def setup(self, stage: str) -> None:
        super().setup(stage)
        known = self._agent.spec.get("tasks")
        if stage == "fit" and known is not None:
            require(len(self.tasks("train")) <= known, f"the agent was built for {known} tasks")


class PuzzleData(DescribedData):
    """Its tasks are given by examples. A subclass also gives `problem`."""

    def problem(self, split: Split, number: int, rng: np.random.Generator | None) -> Problem:
        """With `rng`, a training episode drawn from that task; without, the one that is judged."""
        raise NotImplementedError

    def make_env(self, training: bool) -> Env:
        def problem(task: Task) -> Problem:
            split, number, place = self.locate(task, "train" if training else self.judged)
            rng = np.random.default_rng(task.seed) if training else None
            return self.problem(split, number, rng)._replace(task=place)

        return PuzzleEnv(problem)

    def details(self, episode: Episode) -> dict[str, Any]:
        (solution,) = episode.actions
        return {"answers": [*solution.answers], "description": solution.description}


class GridData(DescribedData):
    """A new task is known only by its rewards."""

    world: type[GridEnv]

    def sizes(self) -> Spec:
        return self.world.layout.spec() | {"cells": CELLS, "channels": self.world.channels}

    def check_spec(self, spec: Spec, owner: str) -> None:
        is_ours = not spec or spec.get("layout") == self.sizes()["layout"]
        require(is_ours, f"{owner} was built for another world")

    def details(self, episode: Episode) -> dict[str, Any]:
        kept = episode.notes.get("description")
        return {"description": kept[0]} if kept else {}

    def profiles(self, episodes: Sequence[Episode]) -> dict[str, list[float]]:
        curves = [curve for own in episodes if (curve := own.notes.get("batch_return"))]
        return {"batch_return": np.mean(curves, axis=0).tolist()} if curves else {}
