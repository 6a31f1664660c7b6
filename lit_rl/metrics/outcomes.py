"""Means of episode outcomes."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lit_rl.core.records import Array, Episode, Round, outcome_columns

BY_GROUP = ("score", "won", "sufficient_information", "steps")


class OutcomeMeans:
    """The mean of each part of the outcomes, and of `BY_GROUP` in each group of tasks.

    Plain sums, since updating a `MeanMetric` for each would cost more than a quick round does.
    """

    def __init__(self) -> None:
        self.reset()

    def update(self, episodes: Sequence[Episode]) -> None:
        if isinstance(episodes, Round):
            tasks, outcomes = episodes.tasks, episodes.outcomes
        else:
            tasks = [episode.task for episode in episodes]
            outcomes = outcome_columns([episode.outcome for episode in episodes])
        groups = [task.group for task in tasks]
        members = {group: np.array(groups) == group for group in set(groups) - {""}}
        for name, column in outcomes.items():
            self._add(name, column)
            for group, rows in members.items() if name in BY_GROUP else ():
                self._add(f"{name}/{group}", column[rows])

    def _add(self, name: str, column: Array) -> None:
        if name != "score":
            column = column[~np.isnan(column)]
        if len(column):
            self._sums[name] += float(column.sum())
            self._counts[name] += len(column)

    def compute(self, prefix: str = "") -> dict[str, float]:
        """The means since the last `reset`, overall ones first."""
        names = sorted(self._sums, key=lambda name: (name.count("/"), name if "/" in name else ""))
        # Some environments mention a success only when there is one.
        counts = self._counts | {"success": self._counts["score"]}
        return {prefix + name: self._sums[name] / counts[name] for name in names}

    def reset(self) -> None:
        self._sums: dict[str, float] = defaultdict(float)
        self._counts: dict[str, int] = defaultdict(int)
