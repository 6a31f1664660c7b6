"""The LightningDataModule of treasure hunts."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lit_rl.core.digests import digest
from lit_rl.core.errors import require
from lit_rl.core.records import Spec, Task
from lit_rl.core.specs import TypedSpec
from lit_rl.core.splits import Split
from lit_rl.io.data_options import optional_path

from ..described.datamodule import GridData
from .env import Hunt, TreasureEnv
from .maps import BLANK, LANDMARKS, OFFSETS, SIZE, WATER, AnnotatedAtlas, Atlas, fingerprint

ENGINE = "navigation-v1"

_JUDGED_HUNTS = 20
_PUBLISHED = "01c6873e47ab"
"""The digest of the original test maps."""
_HELD_OUT: dict[int, Split] = {0: "test", 2: "valid"}
"""By how far an offset's number is ahead of its landmark's."""


@dataclass(frozen=True)
class NavigationSpec(TypedSpec):
    describes = "treasure hunts"
    supplied_by = "use NavigationData"

    unseen_concepts: bool = True


class Concept(NamedTuple):
    landmark: str
    offset: str


class NavigationData(GridData):
    """L3's treasure hunts. A task is a landmark and an offset from it, where the agent must dig.

    A training task has one map, and an evaluated one has 20. Maps are turned at random, and no
    splits share one. The score is the mean return.

    The actions are up, left, down, right and dig. An observation is a coarse and a fine window
    around the agent. Every sixth training map of a root validates. An instruction on the others
    becomes a template if it names only a landmark on or beside the goal, and occurs twice.

    Args:
        root: The folder of `local_maps.jsonl` and `local_annotations.jsonl`. Without it, maps and
            instructions are generated.
        unseen_concepts: Whether 6 of the 30 concepts are held out for tests, and 6 for validation.
    """

    world, usual = TreasureEnv, (5000, 6, 50)

    def __init__(
        self, root: Path | None = None, unseen_concepts: bool = True, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.root, self.unseen_concepts = optional_path("root", root), unseen_concepts
        self._hunts: dict[str, tuple[Concept, list[Hunt]]] = {}

    @property
    def conditions(self) -> dict[str, Any]:
        return {"games": self._source, "engine": ENGINE, "unseen_concepts": self.unseen_concepts}

    def sizes(self) -> Spec:
        return super().sizes() | NavigationSpec(self.unseen_concepts).plain()

    def check_spec(self, spec: Spec, owner: str) -> None:
        super().check_spec(spec, owner)
        is_fair = NavigationSpec.of(spec).unseen_concepts or not self.unseen_concepts
        require(is_fair, f"{owner} was trained on all concepts, so none can be held out")

    @cached_property
    def atlas(self) -> Atlas:
        return Atlas() if self.root is None else AnnotatedAtlas(self.root)

    def concepts(self, split: Split) -> list[Concept]:
        return [
            Concept(landmark, offset)
            for second, offset in enumerate(OFFSETS)
            for first, landmark in enumerate(LANDMARKS)
            if not self.unseen_concepts
            or _HELD_OUT.get((second - first) % len(OFFSETS), "train") == split
        ]

    def all_tasks(self, split: Split) -> list[Task]:
        rng, tasks = random.Random(split), []
        grids = [np.rot90(grid, turns) for grid in self.atlas.maps(split) for turns in range(4)]
        concepts = rng.sample(allowed := self.concepts(split), len(allowed))
        content = digest(*(str(grid.tolist()) for grid in grids[::4]))
        suffix = f"#{content}" * bool(split == "test" and self.root and content != _PUBLISHED)
        hunts = {concept: _hunts(concept, grids) for concept in concepts}
        for number in range(self.count(split)):
            concept = concepts[number % len(concepts)]
            name = f"{concept.offset} {concept.landmark}"
            require(bool(hunts[concept]), f"{self.root}: no map of {split} has a dry cell {name}")
            chosen = rng.choices(hunts[concept], k=1 if split == "train" else _JUDGED_HUNTS)
            task_id = f"navigation-{self._source}-{split}-{name}-{number}{suffix}"
            tasks.append(Task(task_id, name=name))
            self._hunts[tasks[-1].id] = concept, chosen
        return tasks

    def fingerprints(self, task: Task) -> Collection[str]:
        """A file's task was seen if any of its maps was."""
        if self.root is None:
            return super().fingerprints(task)
        return {fingerprint(hunt.grid) for hunt in self._hunts[task.id][1]}

    def make_env(self, training: bool) -> TreasureEnv:
        return TreasureEnv(self.describe, lambda task: self._hunts[task.id][1])

    def describe(self, task: Task) -> tuple[str, int]:
        (_, number, place), (concept, _) = self.locate(task), self._hunts[task.id]
        templates = self._templates[concept.offset]
        # Concepts take turns, so the number itself would give each only some of the templates.
        template = templates[number * 7919 % 10007 % len(templates)]
        return template.replace(BLANK, concept.landmark), place

    @cached_property
    def _templates(self) -> dict[str, list[str]]:
        return self.atlas.templates()

    @property
    def _source(self) -> str:
        return "builtin" if self.root is None else "annotated"


def _hunts(concept: Concept, grids: Sequence[Any]) -> list[Hunt]:
    """On the maps where its goal is inside, and dry."""
    code, step = LANDMARKS.index(concept.landmark) + 2, OFFSETS[concept.offset]
    goals = ((np.argwhere(grid == code)[0] + step).tolist() for grid in grids)
    return [
        Hunt(grid, (row, column))
        for grid, (row, column) in zip(grids, goals, strict=True)
        if 0 <= min(row, column) <= max(row, column) < SIZE and grid[row, column] != WATER
    ]
