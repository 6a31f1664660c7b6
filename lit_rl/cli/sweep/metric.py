"""A sweep's metric: which way is better, whether its target is met, and which setting won.

No best is named if the goal is unknown, and none overall among settings that differ in their
validation tasks or conditions.
"""

import math
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from lit_rl.core.errors import UserError, did_you_mean, require
from lit_rl.io.run_state import metric_rows
from lit_rl.reporting import Report
from lit_rl.reporting.groups import Group

_KEYS = ("name", "goal", "target", "impute", "impute_while_running")  # Only bayes imputes.
_USUAL_GOALS = {
    "maximize": r"score|won|success|completion|coverage|exact_match|\w*(return|accuracy|f1)",
    "minimize": r"steps|lost|\w*loss",
}


@dataclass(frozen=True)
class SweepMetric:
    name: str
    """Such as `val/score`."""
    goal: str | None
    """`maximize` or `minimize`. None if neither the file nor the name tells."""
    target: float | None = None

    @property
    def is_validation(self) -> bool:
        return self.name.startswith("val/")

    def report(self, folders: Sequence[Path]) -> Report:
        """On the metric if it is a validation's, and else on the score."""
        if not self.is_validation:
            return Report(*folders)
        metric, minimise = self.name.removeprefix("val/"), self.goal == "minimize"
        return Report(*folders, metric=metric, minimise=minimise)

    def is_met(self, folder: Path) -> bool:
        """Whether the trial there logged a value at the target, or beyond."""
        if self.target is None:
            return False
        sign = -1 if self.goal == "minimize" else 1
        return any(sign * value >= sign * self.target for value in self._logged(folder))

    def best(self, groups: Sequence[Group]) -> Group:
        """Of one table of `report`. Training metrics count by their last value, as in wandb."""
        if self.is_validation:
            return groups[0]
        means = []
        for group in groups:
            last = [values[-1] for run in group.runs if (values := self._logged(run.path))]
            means += [(fmean(last), group)] if last else []
        require(bool(means), f"no trial logged {self.name}: see the columns of its metrics.csv")
        return (min if self.goal == "minimize" else max)(means, key=lambda pair: pair[0])[1]

    def _logged(self, folder: Path) -> list[float]:
        values = (float(row.get(self.name) or "nan") for row in metric_rows(folder))
        return [value for value in values if math.isfinite(value)]


def read_metrics(written: dict[str, Any]) -> list[SweepMetric]:
    """Of a sweep file's `metric`, or its `metrics`."""
    require(not {"metric", "metrics"} <= written.keys(), "give metric or metrics, not both")
    default = {"name": "val/score", "goal": "maximize"}
    metrics = written.get("metrics", [written.get("metric", default)])
    require(isinstance(metrics, list) and bool(metrics), "metrics must list some")
    return [*map(_metric, metrics)]


def _metric(metric: Any) -> SweepMetric:
    name = metric.get("name") if isinstance(metric, dict) else None
    if not isinstance(name, str) or name.startswith("test/"):
        raise UserError("metric.name must be a validation metric, such as val/score, or train/...")
    for key in metric.keys() - _KEYS:
        raise UserError(f"unknown key metric.{key}{did_you_mean(str(key), _KEYS)}")
    goal = metric["goal"] if "goal" in metric else _usual_goal(name)
    is_known = goal in ("minimize", "maximize") or "goal" not in metric
    require(is_known, f"metric.goal is minimize or maximize, not {goal}")
    if "target" not in metric:
        return SweepMetric(name, goal)
    require(goal is not None, "metric.target needs a metric.goal")
    try:
        return SweepMetric(name, goal, float(metric["target"]))
    except (TypeError, ValueError, OverflowError):
        raise UserError(f"metric.target must be a number, not {metric['target']}") from None


def _usual_goal(name: str) -> str | None:
    """wandb would minimise any metric, and so call the worst score the best."""
    base = name.split("/")[:2][-1]
    goal = next((goal for goal, names in _USUAL_GOALS.items() if re.fullmatch(names, base)), None)
    if goal != "minimize":
        here = "it is maximised here" if goal else "no trial is named best here"
        warnings.warn(f"{name} has no metric.goal: {here}; wandb would minimise it", stacklevel=1)
    return goal
