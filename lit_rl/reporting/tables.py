"""A report's tables as text, and Markdown in which that text stays text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from lit_rl.core.display import printable
from lit_rl.reporting.groups import Group

_BARS, _MOST_BARS, _MOST_STRATA = "▁▂▃▄▅▆▇█", 12, 12
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[#+=-]")


class ReportTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]

    def markdown(self) -> str:
        header, *rows = ([*map(escaped, row)] for row in (self.header, *self.rows))
        return markdown_table(header, rows)


def score_table(title: str, groups: Sequence[Group], metric: str) -> ReportTable:
    """Of groups that can be compared."""
    header = ["Run", "Seeds", "Tasks", "IQM", "95% interval", "Mean"]
    header += ["Privileged information", "In training", "Steps", "CPU min"]
    rows = []
    for group in groups:
        iqm, low, high = group.estimate(metric)
        steps, taught = group.cost("env_steps"), group.training_help
        is_tuned = any(run.config.get("init_from") for run in group.runs)
        interval = "-" if low is None else f"{low:.3f} to {high:.3f}"
        scores = f"{iqm:.3f}", interval, f"{group.mean(metric):.3f}"
        in_training = "not recorded" if taught is None and steps else in_words(taught or ())
        cost = f"{steps:,.0f}" if steps else "-", cpu_minutes(group) + " + init_from" * is_tuned
        counts = str(len(group.runs)), _task_count(group)
        rows.append([group.label, *counts, *scores, in_words(group.help), in_training, *cost])
    curves = [group.curve(metric).get("iqm", np.zeros(0)) for group in groups]
    if any(map(len, curves)):
        header.append("Curve")
        rows = [[*row, line] for row, line in zip(rows, _sparklines(curves), strict=True)]
    return ReportTable(title, header, rows)


def strata_table(title: str, groups: Sequence[Group], metric: str) -> ReportTable:
    """The means by group of tasks. It has no rows if there are none, or too many to read."""
    split = [group for group in groups if len(group.strata(metric)) > 1]
    names = list(dict.fromkeys(name for group in split for name in group.strata(metric)))
    rows = []
    for group in split if len(names) <= _MOST_STRATA else ():
        means = {name: f"{group.mean(name):.3f}" for name in group.strata(metric)}
        rows.append([group.label, *(means.get(name, "-") for name in names)])
    header = ["Run", *(name.removeprefix(f"{metric}/") for name in names)]
    return ReportTable(title, header, rows)


def cpu_minutes(group: Group) -> str:
    """Of a run itself, and of each earlier run whose submodule it took in."""
    seconds = group.cost(), *group.earlier_seconds
    return " + ".join(f"{part / 60:.1f}" for part in seconds) if seconds[0] else "-"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Of cells that are Markdown already."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def escaped(text: str) -> str:
    """On one line, and with nothing that Markdown would take for markup."""
    line = " ".join(printable(text).split())
    return line if line == "-" else _MARKUP.sub(r"\\\g<0>", line)


def in_words(words: Iterable[str]) -> str:
    return ", ".join(words).replace("_", " ") or "none"


def _task_count(group: Group) -> str:
    """With those that were left out, by reason, and those that the agent had seen."""
    tasks = [run.tasks for run in group.runs]
    count, seen = max(each.count or 0 for each in tasks), max(each.seen for each in tasks)
    left_out = reduce(or_, (Counter(each.left_out) for each in tasks), Counter[str]())
    remarks = [f"{seen:,} seen in training"] * bool(seen)
    if left_out:
        remarks.append("left out: " + in_words(f"{n:,} {reason}" for reason, n in left_out.items()))
    return (f"{count:,}" if count else "?") + f" ({'; '.join(remarks)})" * bool(remarks)


def _sparklines(curves: Sequence[np.ndarray]) -> list[str]:
    """On one scale, which starts at 0 unless some value is below it."""
    values = np.concatenate(curves)
    low = min(0.0, np.nanmin(values))
    step = (np.nanmax(values) - low) / (len(_BARS) - 1) or 1.0
    lines = []
    for curve in curves:
        shown = curve[np.linspace(0, len(curve) - 1, min(len(curve), _MOST_BARS)).astype(int)]
        lines.append("".join(" " if np.isnan(v) else _BARS[round((v - low) / step)] for v in shown))
    return lines
