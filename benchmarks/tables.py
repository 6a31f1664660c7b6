"""What the tables and plots of every system are made from: the figures of `lit-rl report`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from statistics import mean, variance
from string import ascii_lowercase
from typing import Any

from matplotlib.axes import Axes

from benchmarks.scores import WAVES
from benchmarks.store import RESULTS
from lit_rl.reporting import Report
from lit_rl.reporting.plots import draw_curve
from lit_rl.reporting.tables import cpu_minutes, markdown_table

NOT_RUN = "not run"
"""The cell of a job that `results/` lacks."""

_PRIVILEGED = {"Privileged information in training": "training_help", "In the test": "help"}
"""By a column's title, its key in a run's `conditions`."""
_MOST_LETTERS = 7
_SHIPPED_BY = {f"zoo:{job.ships}": job.name for wave in WAVES for job in wave if job.ships}

Line = tuple[str | Sequence[str], Sequence[str]]
"""The job or jobs behind a row of results, and its cells."""


@cache
def report(*names: str) -> Report:
    """Over the seeds of those jobs, unless one ends in a seed. A bare name is a cooking job's."""
    whole = (name if "/" in name else f"cooking/{name}" for name in names)
    patterns = (f"{name}{'' if '-seed' in name else '-seed[0-9]'}.json" for name in whole)
    return Report(*(path for pattern in patterns for path in sorted(RESULTS.glob(pattern))))


def runs(name: str) -> list[Mapping[str, Any]]:
    """The files of one job, one a seed."""
    return [run.record for group in report(name).test for run in group.runs]


def metric(name: str, key: str = "score", digits: int = 3) -> str:
    """The mean over the seeds."""
    return f"{report(name).test[0].mean(key):.{digits}f}" if runs(name) else NOT_RUN


def with_error(name: str, digits: int = 3) -> str:
    """The mean and its standard error: over the tasks and, added in squares, the seeds."""
    if not (found := runs(name)):
        return NOT_RUN
    if any("standard_error" not in run for run in found):
        return metric(name, digits=digits)
    scores = [run["metrics"]["test/score"] for run in found]
    over_seeds = variance(scores) / len(scores) if len(scores) > 1 else 0
    error = (over_seeds + mean(run["standard_error"] ** 2 for run in found)) ** 0.5
    return f"{metric(name, digits=digits)} ± {error:.{digits}f}"


def training_seconds(name: str) -> float:
    return report(name).test[0].cost()


def minutes(name: str) -> str:
    """Its own, then those of any zoo agent that it started from, then those of its stages."""
    if not runs(name):
        return "-"
    first, *stages = cpu_minutes(report(name).test[0]).split(" + ")
    if earlier := _SHIPPED_BY.get(runs(name)[0]["conditions"].get("init_from")):
        stages.insert(0, f"{training_seconds(earlier) / 60:.1f}")
    return " + ".join([first, *stages])


def whole_minutes(*names: str) -> str:
    """Of the `fit` commands of those jobs' first seeds, with the processes that they started."""
    seconds = (run["fit_command"]["cpu_seconds"] for name in names for run in runs(name)[:1])
    return f"{sum(seconds) / 60:.1f}"


def help_given(jobs: str | Sequence[str], key: str = "help") -> str:
    """All that any of their runs lists under that key of its conditions."""
    found = [run for name in ([jobs] if isinstance(jobs, str) else jobs) for run in runs(name)]
    names = {name for run in found for name in run["conditions"][key]}
    words = sorted("answers" if name == "answer" else name.replace("_", " ") for name in names)
    return ", ".join(words) or ("none" if found else "-")


def results_table(header: Sequence[str], lines: Iterable[Line]) -> str:
    """Privileged information fills the last two columns or, where rows share it, a note."""
    jobs, rows = zip(*lines, strict=True)
    given = [(*(help_given(names, key) for key in _PRIVILEGED.values()),) for names in jobs]
    letters = dict(zip(dict.fromkeys(given), ascii_lowercase, strict=False))
    if len(letters) == 1:
        return f"{markdown_table(header, rows)}\n\n{_note(given[0])}"
    pairs = zip(rows, given, strict=True)
    if len(rows) < 5 or len(letters) > _MOST_LETTERS:
        return markdown_table([*header, *_PRIVILEGED], [[*row, *both] for row, both in pairs])
    marked = [[f"{row[0]}<sup>{letters[both]}</sup>", *row[1:]] for row, both in pairs]
    notes = ". ".join(f"<sup>{letter}</sup>{' / '.join(both)}" for both, letter in letters.items())
    return f"{markdown_table(header, marked)}\n\n{' / '.join(_PRIVILEGED)}: {notes}."


def help_note(job: str) -> str:
    return _note([help_given(job, key) for key in _PRIVILEGED.values()])


def _note(given: Sequence[str]) -> str:
    return " ".join(f"{title}: {words}." for title, words in zip(_PRIVILEGED, given, strict=True))


def scores_table(system: str, labels: Mapping[str, str], digits: int, *more: str) -> str:
    lines = []
    for short, label in labels.items():
        name = f"{system}/{short}"
        found = runs(name)
        seeds = ", ".join(f"{run['metrics']['test/score']:.{digits}f}" for run in found)
        error = f"{max(run['standard_error'] for run in found):.{digits}f}" if found else "-"
        means = [metric(name, key, digits) for key in ("score", *more)]
        by_seed = seeds if "," in seeds else "-"
        lines.append((name, [label, *means, by_seed, error, minutes_if_trained(name)]))
    named = [key.rpartition("/")[2].replace("_", " ").capitalize() for key in ("score", *more)]
    return results_table(["Agent", *named, "By seed", "Standard error", "CPU min"], lines)


def minutes_if_trained(name: str) -> str:
    return minutes(name) if any("fit_command" in run for run in runs(name)) else "-"


def fit_speed_table(*configs: str) -> str:
    """Of each one's first seed."""
    lines = []
    for config in configs:
        run = runs(config)[0]
        whole, cost = run["fit_command"], run["cost"]
        seconds = cost["cpu_seconds"]
        values = cost["env_steps"] / seconds, seconds, whole["cpu_seconds"], whole["peak_megabytes"]
        lines.append([f"`{config}`", *(f"{value:,.0f}" for value in values)])
    header = ["Config", "Steps a second", "Training CPU s", "`fit` CPU s", "Peak MB"]
    return markdown_table(header, lines)


def cost_table(names: Sequence[str]) -> str:
    """A note names the processor. Rows that ran on another than the first row's are marked."""
    processors = {name: processor(runs(name)) for name in filter(runs, names)}
    marks = {kind: "†" * at for at, kind in enumerate(dict.fromkeys(processors.values()))}
    lines = []
    for name, kind in processors.items():
        found = runs(name)
        cost = {key: mean(run["cost"][key] for run in found) for key in found[0]["cost"]}
        whole = [
            max(run["fit_command"][key] for run in found)
            for key in ("cpu_seconds", "peak_megabytes")
        ]
        values = cost["updates"], cost["env_steps"], cost["cpu_seconds"], *whole
        lines.append([f"`{name}`{marks[kind]}", *(f"{value:,.0f}" for value in values)])
    header = ["Run", "Updates", "Steps", "Training CPU s", "`fit` CPU s", "Peak MB"]
    note = "; ".join(f"{mark} on {kind}".strip() for kind, mark in marks.items())
    return f"{markdown_table(header, lines)}\n\nMeasured {note}."


def processor(records: Iterable[Mapping[str, Any]]) -> str:
    names = (record["machine"].partition(",")[0] for record in records)
    return " and ".join(dict.fromkeys(re.sub(r"\(R\)| Processor", "", name) for name in names))


def draw_curves(axes: Axes, title: str, labels: dict[str, str], key: str) -> None:
    for number, (name, label) in enumerate(labels.items()):
        for group in report(name).validation:
            draw_curve(
                axes, replace(group, label=label), key.removeprefix("val/"), f"C{number}", unit=1000
            )
    axes.set(title=title, xlabel="environment steps (thousands)", xlim=(0, None), ylim=(0, 1.03))
    axes.grid(alpha=0.3)
    axes.legend(loc="center right")
