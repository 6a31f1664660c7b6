"""The tables of ALFWorld, from `results/`."""

from collections.abc import Mapping
from statistics import mean
from typing import get_args

import numpy as np
from lit_rl.datamodules.alfworld.scene import TaskType
from matplotlib.figure import Figure

from benchmarks.alfworld.jobs import LEARNERS
from benchmarks.store import load
from benchmarks.tables import (
    draw_curves,
    help_note,
    metric,
    minutes_if_trained,
    processor,
    results_table,
    runs,
)
from lit_rl.reporting.statistics import estimate
from lit_rl.reporting.tables import markdown_table

_LISTED = {
    "short": "`alfworld/quick --data.dataset alfworld`",
    "imitation": "`alfworld/imitation`",
    "reward": "`alfworld/reward`",
    "agent": "`alfworld/agent`",
    "script": "`alfworld/script`",
    "random-search": "`alfworld/random-search`",
    "random": "`alfworld/random`",
}
_HUMAN = {
    "agent": "`alfworld/agent`",
    "script": "`alfworld/script`, with a perceptron",
    "random": "`alfworld/random`",
}
_UNLISTED = {"no-list": "`zoo:alfworld/no-list`", "script-no-list": "`alfworld/script`, unlisted"}


def _table(rows: Mapping[str, str], ending: str = "") -> str:
    lines = []
    for name, label in rows.items():
        jobs = [f"alfworld/{name}{split}{ending}" for split in ("", "-seen")]
        cells = [cell for job in jobs for cell in (metric(job, "steps", 1), metric(job))]
        cost = str(len(runs(jobs[0]))), minutes_if_trained(f"alfworld/{name}")
        lines.append((jobs, [label, *cells, *cost]))
    scores = "Unseen: steps", "Success", "Seen: steps", "Success"
    return results_table(["Player", *scores, "Seeds", "CPU min"], lines)


def _by_type() -> str:
    types, lines = get_args(TaskType), []
    for name in ("imitation", "reward", "script"):
        job = f"alfworld/{name}"
        cells = (f"{metric(job, f'steps/{t}', 1)} ({metric(job, f'score/{t}', 2)})" for t in types)
        lines.append((job, [_LISTED[name], *cells]))
    return results_table(["Player", *map(str.capitalize, types)], lines)


def _learners() -> str:
    start = "alfworld/warm-start"
    lines = [(start, ["The warm start", metric(start), "-", metric(start, "steps", 1), "-", "-"])]
    for name, label in LEARNERS.items():
        found = runs(job := f"alfworld/finetune-{name}")
        scores = np.array([[run["metrics"]["test/score"]] for run in found])
        iqm, low, high = estimate(scores)
        steps = f"{mean(run['cost']['env_steps'] for run in found):,.0f}"
        figures = f"{iqm:.3f}", f"{low:.3f} to {high:.3f}", metric(job, "steps", 1)
        lines.append((job, [label, *figures, steps, minutes_if_trained(job)]))
    header = ["Learner", "Success", "95% interval", "Steps", "Training steps", "CPU min"]
    return results_table(header, lines)


def learners_figure() -> Figure:
    figure = Figure(figsize=(6.5, 3.4), layout="constrained")
    axes = figure.subplots()
    (start,) = runs("alfworld/warm-start")
    axes.axhline(start["curve"]["val/score"][-1], color="0.4", ls="--", label="the warm start")
    labels = {f"alfworld/finetune-{name}": label for name, label in LEARNERS.items()}
    draw_curves(axes, "ALFWorld, from one warm start", labels, "val/score")
    axes.set_ylabel("validation success")
    axes.legend(loc="upper left", ncols=3)
    return figure


def _real_engine() -> str:
    (real,) = load("alfworld/real-engine")
    return (
        f"In ALFWorld's own engine, `zoo:alfworld/agent` wins {real['won']:.0f} of the "
        f"{real['games']} unseen games, in {real['steps']:.1f} steps on average. "
        f"In {real['alike']} it types the very same commands as in ours. "
        + help_note("alfworld/agent")
    )


def _speed() -> str:
    (speed,) = load("alfworld/speed")
    rows = [
        [
            label,
            *(f"{value:,.{digits}f}" for value, digits in ((ours, 0), (real, 2), (ours / real, 0))),
        ]
        for key, label in (("steps", "Steps a second"), ("starts", "Game starts a second"))
        for ours, real in [(speed["ours"][key], speed["real"][key])]
    ]
    opening = f"{speed['open']['wall_seconds']:.1f} s and {speed['open']['peak_megabytes']:.0f} MB"
    return (
        f"{markdown_table(['Measure', 'lit-rl', 'ALFWorld 0.4.2', 'Ratio'], rows)}\n\n"
        f"With the cache, a new process starts all training games in {opening}. "
        f"Measured on {processor([speed])}."
    )


def _parity() -> str:
    (counts,) = load("alfworld/parity")
    played = (
        f"{counts['steps']:,} steps of {counts['games']} games, {counts['wording/move']:,} of them "
        f"in the wording `move`. {counts['verb/refused']:,} were unlisted or nonsense commands, "
        f"and {counts['verb/slice']} were slices"
    )
    return f"There were {counts['differences']} differences in {played}."


def tables() -> dict[str, str]:
    quick = {"quick": "`alfworld/quick`", "script-builtin": "`alfworld/script`"}
    lines = [
        (job, [label, metric(job, "steps", 1), metric(job), minutes_if_trained(job)])
        for name, label in quick.items()
        for job in [f"alfworld/{name}"]
    ]
    return {
        "alfworld": _table(_LISTED),
        "alfworld-human": _table(_HUMAN, "-human"),
        "alfworld-no-list": _table(_UNLISTED),
        "alfworld-learners": _learners(),
        "alfworld-real": _real_engine(),
        "alfworld-types": _by_type(),
        "alfworld-quick": results_table(["Player", "Steps", "Success", "CPU min"], lines),
        "alfworld-speed": _speed(),
        "alfworld-parity": _parity(),
    }
