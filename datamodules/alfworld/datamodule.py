"""The LightningDataModule of ALFWorld."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

from lit_rl.core.records import Spec
from lit_rl.core.splits import spread
from lit_rl.loop import TaskDataModule

from ..sampled_spec import make_spec, random_play
from .games import AlfworldGames
from .notes import SCHEMA
from .script import SearchCounts

_SPEC_EPISODES = 120
_SPEC_LABELS = "admissible_commands", "seen_graph", "expert_command"


class AlfworldData(AlfworldGames, TaskDataModule):
    """ALFWorld's household games (Shridhar et al., 2021: https://arxiv.org/abs/2010.03768).

    Args:
        counts: Add to the spec what `SearchScript` learns from the training games.
        allow_seen: Also test on tasks that the agent was trained or validated on.
    """

    def __init__(self, *, counts: bool = False, allow_seen: bool = False, **kwargs: Any) -> None:
        TaskDataModule.__init__(self, allow_seen)
        super().__init__(**kwargs)
        self._adds_counts = counts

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
