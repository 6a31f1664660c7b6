"""The tables and the plot of Brain Coder, from `results/`."""

import math
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

from lit_rl.datamodules.bf.cases import generated
from lit_rl.datamodules.bf.definitions import DEFINITIONS, PAPER
from lit_rl.datamodules.bf.language import Rules
from lit_rl.datamodules.bf.verdict import Verdict
from matplotlib.axes import Axes

from benchmarks.brain_coder.jobs import BUDGET, COMPARED, FEW, NEW, SHORTENED, TASKS
from benchmarks.store import load
from benchmarks.tables import NOT_RUN, results_table, runs
from lit_rl.reporting.tables import markdown_table

_LABELS = {
    "archive": "Archive",
    "pqt": "PQT",
    "paper-ga": "GA",
    "paper-uniform": "Uniform",
    "pg-pqt": "PG+PQT",
    "pg": "PG",
}
_ORIGINAL_RATE = 520

Run = Mapping[str, Any]


def jobs_of(configs: Iterable[str], tasks: Iterable[str] = PAPER) -> list[str]:
    return [f"brain-coder/{config}/{task}" for task in tasks for config in configs]


def _seeds(config: str, task: str) -> list[Run]:
    return runs(f"brain-coder/{config}/{task}")


def _runs(config: str) -> list[Run]:
    return [run for task in TASKS[config] for run in _seeds(config, task)]


def _by_seed(config: str) -> list[list[Run]]:
    found = sorted(_runs(config), key=_seed)
    return [list(group) for _, group in groupby(found, _seed)]


def _seed(run: Run) -> int:
    return int(run["conditions"]["seed"])


def _metric(run: Run, name: str) -> float:
    return float(run["metrics"][f"test/{name}"])


def _holds(run: Run, budget: float = math.inf) -> bool:
    """Whether its final program is right on all cases, and was found within that many programs."""
    is_right = _metric(run, "solved_training") and _metric(run, "score")
    return bool(is_right) and _metric(run, "found_at") <= budget


def _cell(run: Run) -> str:
    if not _metric(run, "solved_training"):
        return "-"
    programs = f"{_metric(run, 'found_at') / 1000:,.0f}k"
    return f"**{programs}**" if _holds(run) else f"{programs} ({_metric(run, 'accuracy'):.3f})"


def _cells(seeds: list[Run]) -> str:
    cells = [*map(_cell, seeds)]
    return "-" if {*cells} == {"-"} else ", ".join(cells) or NOT_RUN


def _code(program: str) -> str:
    return f"`{program}`"


def solved(config: str, budget: float = math.inf) -> tuple[float, int, float]:
    """The mean count of programs that hold, the seeds, and a seed's CPU minutes."""
    found, seeds = _runs(config), len(_by_seed(config))
    seconds = sum(run["cost"]["cpu_seconds"] for run in found)
    return sum(_holds(run, budget) for run in found) / seeds, seeds, seconds / 60 / seeds


def headline() -> str:
    lines = []
    for config in filter(_runs, COMPARED):
        seeds = _by_seed(config)
        budget = max(run["cost"]["env_steps"] for run in _runs(config))
        trained = (
            f"{sum(_metric(run, 'solved_training') for run in seed_runs):.0f}"
            for seed_runs in seeds
        )
        held = (str(sum(map(_holds, seed_runs))) for seed_runs in seeds)
        early = (str(sum(_holds(run, BUDGET) for run in seed_runs)) for seed_runs in seeds)
        counts, minutes = map(", ".join, (trained, held, early)), solved(config)[2]
        cells = [f"`brain-coder/{config}`", f"{budget / 1e6:.0f}", *counts, f"{minutes:.0f}"]
        lines.append((jobs_of([config]), cells))
    header = [
        "Learner",
        "Million programs a task",
        "Solved on training cases",
        "And on held-out ones",
        "Of those, found in the first million",
    ]
    return results_table([*header, "CPU min for all 26"], lines)


def by_task(configs: list[str], tasks: list[str]) -> str:
    lines = []
    for task in tasks:
        cells = (_cells(_seeds(config, task)) for config in configs)
        lines.append((jobs_of(configs, [task]), [task, *cells]))
    return results_table(["Task", *map(_LABELS.__getitem__, configs)], lines)


def new_tasks() -> str:
    lines = []
    for config in COMPARED:
        found = [(task, run) for task in NEW for run in _seeds(f"new/{config}", task)]
        trained = sum(_metric(run, "solved_training") for _, run in found)
        held = [task for task, run in found if _holds(run)]
        cells = [_LABELS[config], f"{trained:.0f}", str(len(held)), ", ".join(held) or "-"]
        lines.append((jobs_of([f"new/{config}"], NEW), cells))
    header = ["Learner", "Solved on training cases", "And on held-out ones", "Which"]
    return results_table(header, lines)


def _on_longer_inputs(task: str, program: str) -> str:
    definition = DEFINITIONS[task]
    if definition.lengths is None:
        return "-"
    longer = definition._replace(lengths=(definition.lengths[1] + 1, 3 * definition.lengths[1]))
    cases = generated(task, longer, 1000, 0).cases["test"]
    return f"{Verdict(program, cases, Rules(definition.base)).accuracy:.2f}"


def programs() -> str:
    lines = []
    for task in PAPER:
        for run in [*filter(_holds, _seeds("archive", task))][:1]:
            program, seconds = run["program"], run["cost"]["cpu_seconds"]
            cells = [task, _code(program), f"{seconds:.0f}", _on_longer_inputs(task, program)]
            lines.append((jobs_of(["archive"], [task]), cells))
    return results_table(["Task", "Program", "CPU s", "Right on longer inputs"], lines)


def quick() -> str:
    found = runs("brain-coder/quick")
    lines = [
        ["Solved", *("yes" if _metric(run, "solved_training") else "no" for run in found)],
        ["Programs", *(f"{run['cost']['env_steps']:,}" for run in found)],
        ["Training CPU s", *(f"{run['cost']['cpu_seconds']:.0f}" for run in found)],
    ]
    header = ["Seed", *(str(run["conditions"]["seed"]) for run in found)]
    return results_table(header, [("brain-coder/quick", cells) for cells in lines])


def shortened() -> str:
    lines = []
    for task in SHORTENED:
        for before, after in zip(_seeds("paper-ga", task), _seeds("simplify", task), strict=False):
            lengths = (str(len(run["program"])) for run in (before, after))
            shares = " to ".join(f"{_metric(run, 'accuracy'):.3f}" for run in (before, after))
            cells = [task, *lengths, _code(after["program"]), shares]
            lines.append((jobs_of(["simplify"], [task]), cells))
    return results_table(["Task", "Ops before", "After", "Program", "Held-out accuracy"], lines)


def definitions() -> str:
    lines = [
        [
            name,
            spec.about,
            " to ".join(map(str, spec.lengths or "-")),
            str(spec.base),
            str(spec.cases),
        ]
        for name, spec in DEFINITIONS.items()
    ]
    return markdown_table(["Task", "Asks", "Items", "Base", "Training cases"], lines)


def speed() -> str:
    (record,) = load("brain-coder/speed")
    compiled, plain = record["scoring"]["compiled"], record["scoring"]["plain"]
    scoring = [
        [label, f"{rate:,.0f}", f"{rate / _ORIGINAL_RATE:,.1f}"]
        for label, rate in (("Compiled", compiled), ("Its twin in plain Python", plain))
    ]
    learning = [
        [
            f"`brain-coder/{config}`",
            f"{speed['per_hour'] / 1e6:,.1f}",
            *(f"{speed[key]:.0f}" for key in ("early_megabytes", "megabytes")),
        ]
        for config, speed in record["learning"].items()
    ]
    header = ["Config", "Million programs an hour", "Peak MB after a fifth", "At the end"]
    return "\n\n".join(
        [
            markdown_table(["Scoring", "Programs a second", "Times the original"], scoring),
            markdown_table(header, learning),
        ]
    )


def draw(axes: Axes) -> None:
    for config in filter(_runs, COMPARED):
        found = _runs(config)
        counts = sorted(_metric(run, "found_at") for run in found if _holds(run))
        end = max(run["cost"]["env_steps"] for run in found)
        heights = [
            solved / len(_by_seed(config)) for solved in (*range(len(counts) + 1), len(counts))
        ]
        axes.step([1000, *counts, end], heights, where="post", label=_LABELS[config])
    axes.set(xscale="log", xlim=(1000, None), ylim=(-0.5, len(PAPER)))
    axes.set(xlabel="programs executed for each task", ylabel="tasks solved on held-out cases")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left")


def tables() -> dict[str, str]:
    return {
        "bf-headline": headline(),
        "bf-tasks": by_task(COMPARED, [*PAPER]),
        "bf-new": new_tasks(),
        "bf-few": by_task(["pqt", "pg-pqt", "pg"], [*FEW]),
        "bf-programs": programs(),
        "bf-quick": quick(),
        "bf-shortened": shortened(),
        "bf-definitions": definitions(),
        "bf-speed": speed(),
    }
