"""The LightningDataModule of the sketch worlds."""

import json
import warnings
import zlib
from collections.abc import Collection, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

from lit_rl.acting import Curriculum, CurriculumSettings
from lit_rl.core.digests import digest
from lit_rl.core.errors import require
from lit_rl.core.protocols import TaskSource
from lit_rl.core.records import Spec, Task
from lit_rl.core.splits import Split, split_seed
from lit_rl.loop import TaskDataModule
from lit_rl.systems.sketches.types import SketchSpec

from .engine import ACTIONS
from .env import SketchEnv
from .sketches import Sketch
from .world import SketchWorld, WorldName

ENGINE = "craft-v1"


class SketchData(TaskDataModule):
    """Craft and the maze of Andreas, Klein and Levine (2017): https://arxiv.org/abs/1611.01796

    A task is a sketch and a layout. Training's layouts are endless, and no splits share one. The
    score is the share of episodes that reach their goal, with all sketches weighing alike.

    Craft has each workshop and four of each primitive. Gold lies behind water and a gem behind
    stone, if the goal needs it. A move always turns the agent, and any thing blocks it. The
    features are the kinds in a 5 by 5 window and in the blocks of a 25 by 25 one, the inventory and
    the direction. Extended Craft has rocks, 18 recipes and 1,586 features.

    The maze's primitives are its goals. Half of its doors are locked, with the key in the room
    before. Its features say how near the room's locked doors, open doors and keys are on each side.
    It refuses `size` and `recipe_order`.

    An observation is [2, M]: the places of the features that are not 0, and their values. As
    privileged information, an actor may declare the labels `goal`, `sketch`, `meanings` (what each
    symbol stands for) and `scene` (the whole state).

    Args:
        world: The world sets the rules, and the files that are read unless you name others.
        recipes: The path of your own recipes.yaml.
        hints: The path of your own hints.yaml, which holds the sketches.
        held_out: Goals or tasks to add to that file's test section. If there are any, tests play
            only them, and training and validation only the others.
        adapt: Whether to train and validate on the held-out tasks too, and on no others.
        curriculum: How training chooses among the tasks. A task's length is that of its sketch.
        ends_at_goal: Whether an episode ends as soon as its goal is held. The world has a default.
        size: The side of Craft's grid, with its boundary.
        recipe_order: The order in which a workshop tries recipes: file, largest, or all products.
        allow_unreachable: Whether to keep sketches that cannot reach their goals.
        max_steps: Episodes are truncated after this many steps. A STOP counts as one.
        valid_tasks: The number of validation layouts for each sketch.
        test_tasks: The number of test layouts for each sketch.
        allow_seen: Whether to also test on tasks that the agent was trained or validated on.
    """

    lockstep = 500

    def __init__(
        self,
        world: WorldName = "craft",
        recipes: Path | None = None,
        hints: Path | None = None,
        held_out: Sequence[str] = (),
        adapt: bool = False,
        curriculum: CurriculumSettings = CurriculumSettings(),
        ends_at_goal: bool | None = None,
        size: int | None = None,
        recipe_order: Literal["file", "largest"] | list[str] | None = None,
        allow_unreachable: bool = False,
        max_steps: int = 100,
        valid_tasks: int = 100,
        test_tasks: int = 500,
        allow_seen: bool = False,
    ) -> None:
        super().__init__(allow_seen)
        counts = max_steps, valid_tasks, test_tasks
        require(min(counts) > 0, "max_steps, valid_tasks and test_tasks must be positive")
        self.world = SketchWorld(
            world, recipes, hints, held_out, size, recipe_order, allow_unreachable
        )
        require(
            not adapt or any(sketch.is_held_out for sketch in self.world.sketches),
            "there is no task to adapt to: set --data.held_out, or give the hints a test section",
        )
        self.adapt, self.curriculum, self.max_steps = adapt, curriculum, max_steps
        self.ends_at_goal = self.world.rules.ends_at_goal if ends_at_goal is None else ends_at_goal
        self._counts = {"train": 0, "valid": valid_tasks, "test": test_tasks}
        self._edition = "" if hints is None else f"#{digest(*_spelled(self.sketches('test')))}"
        """It ends the ids of test tasks, so that they change with a user's sketches."""

    @property
    def spec(self) -> Spec:
        world, engine, taught = self.world, self.world.engine(), self.sketches("train")
        symbols = dict.fromkeys(symbol for sketch in taught for symbol in sketch.symbols)
        return SketchSpec(
            features=world.features,
            actions=len(ACTIONS),
            turns=engine.turns(),
            inventory=[engine.inventory.start, engine.inventory.stop],
            kinds=[*world.book.kinds],
            tasks=[sketch.task for sketch in taught],
            symbols=[*map(str, symbols)],
            longest_sketch=max(len(sketch.symbols) for sketch in taught),
        ).plain()

    @property
    def conditions(self) -> dict[str, Any]:
        judged = [sketch.task for sketch in self.sketches(self.judged)]
        ending = {"max_steps": self.max_steps, "ends_at_goal": self.ends_at_goal}
        setting = {"rules": self._name, **ending, "sketches": judged}
        return {"games": self.world.name, "engine": ENGINE, **setting}

    def check_spec(self, spec: Spec, owner: str) -> None:
        built = SketchSpec.of(spec) if SketchSpec.fits(spec) else None
        expected = [*self.world.book.kinds], self.world.features
        require(
            (built.kinds, built.features) == expected if built else not spec,
            f"{owner} was built for another world, or for other things than "
            f"{self.world.book.path} lists, or another order of them",
        )

    def check(self, command: str, seen: Collection[str]) -> None:
        super().check(command, seen)
        taught = {symbol for sketch in self.sketches("train") for symbol in sketch.symbols}
        for sketch in self.sketches("test") if command == "fit" else ():
            if new := [str(symbol) for symbol in sketch.symbols if symbol not in taught]:
                cause = f"no training task has {new[0]}"
                warnings.warn(f"{cause}, so {sketch.task} cannot be played zero-shot", stacklevel=2)

    def setup(self, stage: str) -> None:
        super().setup(stage)
        if stage == "fit" and SketchSpec.fits(self._agent.spec):
            known = SketchSpec.of(self._agent.spec).tasks
            new = [sketch.task for sketch in self.sketches("train") if sketch.task not in known]
            require(not new, f"the checkpoint was not built for {', '.join(new)}: train anew")

    def sketches(self, split: Split) -> list[Sketch]:
        every, is_held_out = self.world.sketches, self.adapt or split == "test"
        chosen = [sketch for sketch in every if sketch.is_held_out == is_held_out]
        require(bool(chosen) or split == "test", "every task is held out: none is left to train on")
        return chosen or every

    def tasks(self, split: Split) -> list[Task]:
        names = [sketch.task for sketch in self.sketches(split)] * self._counts[split]
        return [self._task(split, name, number) for number, name in enumerate(names)]

    def task_source(self) -> TaskSource:
        lengths = {sketch.task: len(sketch.symbols) for sketch in self.sketches("train")}
        return Curriculum(lengths, partial(self._task, "train"), self.curriculum)

    def make_env(self, training: bool) -> SketchEnv:
        return SketchEnv(self.world, self.max_steps, self.ends_at_goal)

    def _task(self, split: Split, name: str, number: int) -> Task:
        seed = split_seed(split, number)
        task_id = f"{self._name}-{name}-{seed}" + self._edition * (split == "test")
        return Task(task_id, seed, group=name, name=f"{name} seed {seed}")

    @cached_property
    def _name(self) -> str:
        book = self.world.book
        facts = json.dumps([book.kinds, book.recipes, self.world.rules.size])
        return f"{self.world.name}-{zlib.crc32(facts.encode()):08x}"


def _spelled(sketches: Sequence[Sketch]) -> list[str]:
    return [" ".join([sketch.task, *map(str, sketch.symbols)]) for sketch in sketches]
