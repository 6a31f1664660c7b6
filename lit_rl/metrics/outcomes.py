"""Means of episode outcomes."""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torchmetrics import MeanMetric

from lit_rl.core.records import Episode

BY_GROUP = ("score", "won", "sufficient_information", "steps")


class OutcomeMeans:
    """A `MeanMetric` for each part of the outcomes, and for `BY_GROUP` in each group of tasks.

    The keys are known only once episodes arrive, which a `MetricCollection` does not allow.
    """

    def __init__(self) -> None:
        self._means: dict[str, MeanMetric] = {}

    def update(self, episodes: Iterable[Episode]) -> None:
        values = defaultdict(list)
        for episode in episodes:
            for name, value in episode.outcome.items():
                values[name].append(value)
                if episode.task.group and name in BY_GROUP:
                    values[f"{name}/{episode.task.group}"].append(value)
        for name, column in values.items():
            if name not in self._means:
                self._means[name] = MeanMetric(sync_on_compute=False)  # Ranks differ in keys.
                self._means[name].set_dtype(torch.float64)
            self._means[name].update(torch.tensor(column, dtype=torch.float64))

    def compute(self, prefix: str = "") -> dict[str, float]:
        """The means since the last `reset`, overall ones first."""
        used = [name for name, mean in self._means.items() if mean.update_called]
        used.sort(key=lambda name: (name.count("/"), name if "/" in name else ""))
        return {prefix + name: float(self._means[name].compute()) for name in used}

    def reset(self) -> None:
        for mean in self._means.values():
            mean.reset()
