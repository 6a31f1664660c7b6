"""The general agent's tables, from `results/`."""

from benchmarks.general.jobs import CONFIGS
from benchmarks.general.skills import WORLDS
from benchmarks.store import load
from benchmarks.tables import metric, processor, results_table, runs
from lit_rl.reporting.tables import markdown_table


def _skills() -> str:
    lines = []
    for world in WORLDS:
        jobs = [f"skills/{world.__name__.lower()}-{config}" for config in CONFIGS]
        seconds = [
            f" ({run['cost']['cpu_seconds']:.0f} s)" for job in jobs[:2] for run in runs(job)
        ]
        cells = (metric(job) + time for job, time in zip(jobs, [*seconds, ""], strict=True))
        lines.append((jobs, [world.__name__, str(world.__doc__).partition(":")[0], *cells]))
    return results_table(["World", "Skill", *(f"`gym/{config}`" for config in CONFIGS)], lines)


def _speed() -> str:
    (speed,) = load("general/speed")
    rows = [
        ["Steps a CPU second that it plays", f"{speed['played']:,.0f}"],
        ["Steps a CPU second that it learns from", f"{speed['learned']:,.0f}"],
        ["Both, each step once", f"{1 / (1 / speed['played'] + 1 / speed['learned']):,.0f}"],
        ["Cost of 500 random steps over that of 50", f"{speed['ten_times']:.1f}"],
    ]
    return f"{markdown_table(['On ALFWorld', 'Measured'], rows)}\n\nOn {processor([speed])}."


def tables() -> dict[str, str]:
    return {"skills": _skills(), "general-speed": _speed()}
