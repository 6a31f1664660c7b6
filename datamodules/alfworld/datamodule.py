"""The LightningDataModule of ALFWorld."""

import zlib
from collections.abc import Collection
from functools import cached_property
from typing import Any, get_args

from lit_rl.acting import BatchedEnv
from lit_rl.core.records import Spec, Task
from lit_rl.core.splits import spread
from lit_rl.loop import TaskDataModule

from ..sampled_spec import make_spec, random_play
from .engine import AlfworldGame
from .env import AlfworldEnv
from .games import AlfworldGames
from .notes import SCHEMA
from .scene import Wording
from .script import SearchCounts

_SPEC_EPISODES = 120
_SPEC_LABELS = "admissible_commands", "seen_graph", "expert_command"


class AlfworldData(AlfworldGames, TaskDataModule):
    """ALFWorld's household games (Shridhar et al., 2021: https://arxiv.org/abs/2010.03768).

    Args:
        counts: Add to the spec what `SearchScript` learns from the training games.
        both_wordings: Unless `wording` is set, training plays half of its tasks in each, so that
            the agent can play the files of any release.
        allow_seen: Also test on tasks that the agent was trained or validated on.
    """

    def __init__(
        self,
        *,
        counts: bool = False,
        both_wordings: bool = False,
        allow_seen: bool = False,
        **kwargs: Any,
    ) -> None:
        TaskDataModule.__init__(self, allow_seen)
        super().__init__(**kwargs)
        self._adds_counts, self._both_wordings = counts, both_wordings

    def make_env(self, training: bool) -> BatchedEnv:
        if not (training and self._both_wordings) or self.wording:
            return super().make_env(training)

        def start(task: Task) -> AlfworldGame:
            return self.start(task, get_args(Wording)[zlib.crc32(task.id.encode()) % 2])

        return BatchedEnv(lambda: AlfworldEnv(start, lambda: self.prior, self.max_steps))

    @cached_property
    def spec(self) -> Spec:
        env, tasks = self.single_env(), self.tasks("train")
        sample = (task._replace(seed=n) for n, task in enumerate(spread(tasks, _SPEC_EPISODES)))
        episodes = [[*random_play(env, task, _SPEC_LABELS, expertise=0.7)] for task in sample]
        spec = make_spec(episodes, (), common=0.6, schema=SCHEMA)
        if self._adds_counts:
            goals = [[game.objective, *game.scene.goal] for game in map(self.start, tasks)]
            spec |= SearchCounts(self.prior.found, self.prior.doors, goals).plain()
        return spec

    @property
    def conditions(self) -> dict[str, Any]:
        return self.conditions_of(self.judged)

    def check(self, command: str, seen: Collection[str]) -> None:
        super().check(command, seen)
        if command == "fit":
            self.tasks("train")
