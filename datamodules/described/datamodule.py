"""The bases of L3's datamodules, whose training tasks come with descriptions."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from lit_rl.acting import ShuffledTasks
from lit_rl.core.errors import require
from lit_rl.core.layout import Layout, VectorSpec
from lit_rl.core.protocols import TaskSource
from lit_rl.core.records import Episode, Spec, Task
from lit_rl.core.splits import SPLITS, Split, spread, task_counts
from lit_rl.systems.l3.types import DescriptionSpec, ImageSpec, MapSpec

from ..fingerprints import FingerprintedData
from .grids import CELLS, GridEnv
from .puzzles import LabelledPuzzle, PuzzleEnv


class DescribedData(FingerprintedData):
    """A subclass gives `all_tasks`, `descriptions` and `sizes`.

    A task's id says which it is. Its seed picks one episode of it, and training draws new seeds.

    A file's tasks count as seen by their content: a rule by its expression or its pairs, a
    ShapeWorld task by its scenes, a bird by its class's features, and a hunt by any of its maps.

    Args:
        train_tasks: The number of training tasks to generate, or the most to read from files.
        valid_tasks: The number of validation tasks to generate, or the most to read.
        test_tasks: The number of test tasks to generate, or the most to read.
        allow_seen: Whether to also test on tasks that the agent was trained or validated on.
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
        self.limits = task_counts(train_tasks, valid_tasks, test_tasks)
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
        written = [text.split() for text in set(self.descriptions())]
        vocabulary = sorted({word for words in written for word in words})
        longest = max(map(len, written), default=0)
        return self.sizes() | DescriptionSpec(vocabulary, longest, len(self.tasks("train"))).plain()

    def tasks(self, split: Split) -> Sequence[Task]:
        if split not in self._tasks:
            kept = spread([*enumerate(self.all_tasks(split))], self.limits[split])
            self._tasks[split] = [task for _, task in kept]
            self._places[split] = {task.id: (number, at) for at, (number, task) in enumerate(kept)}
        return self._tasks[split]

    def locate(self, task: Task, likeliest: Split = "train") -> tuple[Split, int, int]:
        """Its split, its number among `all_tasks`, and its place among `tasks`."""
        split = next(name for name in (likeliest, *SPLITS) if task.id in self._places.get(name, ()))
        return split, *self._places[split][task.id]

    def task_source(self) -> TaskSource:
        return ShuffledTasks(self.tasks("train"), seeds=2**60)

    def setup(self, stage: str) -> None:
        super().setup(stage)
        if stage == "fit" and DescriptionSpec.fits(self._agent.spec):
            known = DescriptionSpec.of(self._agent.spec).tasks
            require(len(self.tasks("train")) <= known, f"the agent was built for {known} tasks")


class GridData(DescribedData):
    """A new task is known only by its rewards."""

    world: type[GridEnv]

    def describe(self, task: Task) -> tuple[str, int]:
        """Its description, and its place in its split."""
        raise NotImplementedError

    def descriptions(self) -> Iterable[str]:
        return (self.describe(task)[0] for task in self.tasks("train"))

    def sizes(self) -> Spec:
        return self.world.layout.spec() | MapSpec(CELLS, self.world.channels).plain()

    def check_spec(self, spec: Spec, owner: str) -> None:
        is_ours = Layout.of(spec) == self.world.layout if VectorSpec.fits(spec) else not spec
        require(is_ours, f"{owner} was built for another world")

    def details(self, episode: Episode) -> dict[str, Any]:
        kept = episode.notes.get("description")
        return {"description": kept[0]} if kept else {}

    def profiles(self, episodes: Sequence[Episode]) -> dict[str, list[float]]:
        curves = [curve for episode in episodes if (curve := episode.notes.get("batch_return"))]
        return {"batch_return": np.mean(curves, axis=0).tolist()} if curves else {}


class PuzzleData(DescribedData):
    """Its tasks are given by examples. A subclass also gives `problem`."""

    def problem(self, split: Split, number: int, rng: np.random.Generator | None) -> LabelledPuzzle:
        """With `rng`, a training episode drawn from that task; without, the one for evaluation."""
        raise NotImplementedError

    def make_env(self, training: bool) -> PuzzleEnv:
        def problem(task: Task) -> LabelledPuzzle:
            split, number, place = self.locate(task, "train" if training else self.judged)
            rng = np.random.default_rng(task.seed) if training else None
            return self.problem(split, number, rng)._replace(task=place)

        return PuzzleEnv(problem)

    def details(self, episode: Episode) -> dict[str, Any]:
        (solution,) = episode.actions
        return {"answers": [*solution.answers], "description": solution.description}


class ImageData(PuzzleData):
    """All examples belong to the concept. The score is the share of queries answered rightly."""

    _expected: tuple[str, list[int]] | None = None

    def shape(self, judged: bool) -> Sequence[int]:
        """Of one input, in the evaluated split or else in training."""
        raise NotImplementedError

    def sizes(self) -> Spec:
        return ImageSpec([*self.shape(judged=False)]).plain()

    def check_spec(self, spec: Spec, owner: str) -> None:
        require(ImageSpec.fits(spec) or not spec, f"{owner} was not built for images")
        self._expected = (owner, ImageSpec.of(spec).input) if spec else None

    def check(self, command: str, seen: Collection[str]) -> None:
        super().check(command, seen)
        if self._expected is not None:
            (owner, built_for), found = self._expected, [*self.shape(judged=True)]
            require(
                found == built_for,
                f"{owner} was built for inputs of the shape {built_for}, "
                f"and those of {self.judged} have {found}",
            )
