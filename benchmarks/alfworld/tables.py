"""The tables of ALFWorld, from `results/`."""

from collections.abc import Mapping
from typing import get_args

from lit_rl.datamodules.alfworld.scene import TaskType

from benchmarks.store import load
from benchmarks.tables import metric, minutes_if_trained, processor, results_table, runs
from lit_rl.reporting.tables import markdown_table

_LISTED = {
    "imitation": "`alfworld/imitation`",
    "reward": "`alfworld/reward`",
    "agent": "`zoo:alfworld/agent`",
    "script": "`alfworld/script`",
    "random-search": "`alfworld/random-search`",
    "random": "`alfworld/random`",
}
_HUMAN = {
    "agent": "`zoo:alfworld/agent`",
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
        "alfworld-types": _by_type(),
        "alfworld-quick": results_table(["Player", "Steps", "Success", "CPU min"], lines),
        "alfworld-speed": _speed(),
        "alfworld-parity": _parity(),
    }
