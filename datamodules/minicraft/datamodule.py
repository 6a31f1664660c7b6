"""The LightningDataModule of Minicraft."""

import random
from typing import Any

from lit_rl.core.records import Task
from lit_rl.core.splits import Split

from ..described.datamodule import GridData
from .env import GOALS, MinicraftEnv

ENGINE = "minicraft-v1"

_SHUFFLED = random.Random(0).sample([*GOALS], len(GOALS))
_TEST = _SHUFFLED[::4]
_OTHERS = [goal for goal in _SHUFFLED if goal not in _TEST]
_GOALS: dict[Split, list[str]] = {"train": _OTHERS[3:], "valid": _OTHERS[:3], "test": _TEST}


class MinicraftData(GridData):
    """L3's Minicraft. A task is one of 25 goals, on new layouts: 15 train, 3 validate and 7 test.

    A description lists the ingredients. The score is the share of episodes that reach the goal.

    The actions are up, down, left, right, take what is faced, and craft the first affordable
    recipe. A layout has one of each raw item, and items block.
    """

    world, usual = MinicraftEnv, (15, 3, 14)

    @property
    def conditions(self) -> dict[str, Any]:
        return {"games": "builtin", "engine": ENGINE}

    def all_tasks(self, split: Split) -> list[Task]:
        goals = (_GOALS[split] * self.count(split))[: self.count(split)]
        return [Task(f"minicraft-{goal}-{at}", at, goal, goal) for at, goal in enumerate(goals)]

    def make_env(self, training: bool) -> MinicraftEnv:
        return MinicraftEnv(self.describe)

    def describe(self, task: Task) -> tuple[str, int]:
        return " ".join(GOALS[task.group]), self.locate(task)[2]
