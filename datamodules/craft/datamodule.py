"""The LightningDataModule of the sketch worlds."""

import json
import zlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from lit_rl.acting import EndlessTasks
from lit_rl.core.errors import require
from lit_rl.core.protocols import TaskSource
from lit_rl.core.records import Spec, Task
from lit_rl.core.splits import Split, split_seed
from lit_rl.loop import TaskDataModule

from .env import SketchEnv
from .sketches import Sketch
from .world import World, WorldName

ENGINE = "craft-v1"


class SketchData(TaskDataModule):
    """A task is a sketch and a layout. Training's layouts are endless, and no splits share one.

    The score is the share of episodes that reach their goal, with all sketches weighing alike.

    Args:
        world: The rules, and the files that are read unless you name others.
        recipes: Your own recipes.yaml.
        hints: Your own hints.yaml.
        held_out: Goals or tasks to add to that file's test section. If there are any, tests play
            only them, and training and validation only the others.
        size: Of Craft's grid, with its boundary.
        recipe_order: In which a workshop tries them: file, largest, or a list of all products.
        allow_unreachable: Keep sketches that cannot reach their goals.
        max_steps: Episodes are truncated there. A STOP counts as a step.
        valid_layouts: Of each sketch, to choose the best checkpoint.
        test_layouts: Of each sketch, for `lit-rl test`.
    """

    lockstep = 500

    def __init__(
        self,
        world: WorldName = "craft",
        recipes: Path | None = None,
        hints: Path | None = None,
        held_out: Sequence[str] = (),
        size: int | None = None,
        recipe_order: Literal["file", "largest"] | list[str] | None = None,
        allow_unreachable: bool = False,
        max_steps: int = 100,
        valid_layouts: int = 100,
        test_layouts: int = 500,
        allow_seen: bool = False,
    ) -> None:
        super().__init__(allow_seen)
        counts = max_steps, valid_layouts, test_layouts
        require(min(counts) > 0, "max_steps, valid_layouts and test_layouts must be positive")
        self.world = World(world, recipes, hints, held_out, size, recipe_order, allow_unreachable)
        self.max_steps = max_steps
        self._counts = {"train": 0, "valid": valid_layouts, "test": test_layouts}

    @property
    def spec(self) -> Spec:
        world, taught = self.world, self.sketches("train")
        symbols = dict.fromkeys(symbol for own in taught for symbol in own.symbols)
        return {
            "features": world.features,
            "kinds": [*world.book.kinds],
            "tasks": [own.task for own in taught],
            "symbols": [*map(str, symbols)],
        }

    @property
    def conditions(self) -> dict[str, Any]:
        judged = [own.task for own in self.sketches(self.judged)]
        own = {"rules": self._name, "max_steps": self.max_steps, "sketches": judged}
        return {"games": self.world.name, "engine": ENGINE, **own}

    def sketches(self, split: Split) -> list[Sketch]:
        every = self.world.sketches
        own = [sketch for sketch in every if sketch.is_held_out == (split == "test")]
        require(bool(own) or split == "test", "every task is held out: none is left to train on")
        return own or every

    def tasks(self, split: Split) -> list[Task]:
        sketches = self.sketches(split)
        numbers = range(self._counts[split] * len(sketches))
        return [self._task(split, sketches, number) for number in numbers]

    def task_source(self) -> TaskSource:
        sketches = self.sketches("train")
        return EndlessTasks(lambda number: self._task("train", sketches, number))

    def make_env(self, training: bool) -> SketchEnv:
        return SketchEnv(self.world, self.max_steps)

    def _task(self, split: Split, sketches: Sequence[Sketch], number: int) -> Task:
        seed, name = split_seed(split, number), sketches[number % len(sketches)].task
        return Task(f"{self._name}-{name}-{seed}", seed, group=name, name=f"{name} seed {seed}")

    @cached_property
    def _name(self) -> str:
        book = self.world.book
        facts = json.dumps([book.kinds, book.recipes, self.world.rules.size])
        return f"{self.world.name}-{zlib.crc32(facts.encode()):08x}"
