"""The tables, the plot and the GIF of policy sketches, from `results/`."""

from dataclasses import replace
from pathlib import Path

from lit_rl.datamodules.craft import SketchData, SketchFollower, write_gif
from matplotlib.figure import Figure

from benchmarks.sketches.jobs import ABLATIONS, BASELINES, PLAYERS, WORLDS
from benchmarks.store import load
from benchmarks.tables import (
    NOT_RUN,
    cost_table,
    metric,
    report,
    results_table,
    runs,
    scores_table,
)
from lit_rl.acting import rollout
from lit_rl.reporting.plots import draw_curve

_GOALS = "score/make[bed]", "score/make[axe]"
_MASTERS = {
    "master": "`sketches/master`",
    "master-no-planner": "The same, without the planner",
    "master-early": "`sketches/master` after one epoch",
    "master-early-no-planner": "That, without the planner",
    "master-q": "`sketches/master-q`",
    "independent-held-out": "Independent, from scratch, for two epochs",
}


def _configs(*names: str) -> dict[str, str]:
    return {name: f"`sketches/{name}`" for name in names}


def _others(end: str, *names: str) -> dict[str, str]:
    return {f"{name}{end}": name.capitalize() for name in names}


def animate(path: Path) -> None:
    data = SketchData(valid_tasks=1)
    tasks = [task for task in data.tasks("valid") if task.group == "get[gold]"]
    write_gif(rollout(SketchFollower(), data.make_env(False), tasks, labels=["scene"])[0], path)


def figure() -> Figure:
    made = Figure(figsize=(6.5, 3.4), layout="constrained")
    axes = made.subplots()
    for number, name in enumerate(("craft", "paper-craft", *BASELINES)):
        for group in report(f"sketches/{name}").validation:
            draw_curve(axes, replace(group, label=name), "score", f"C{number}", unit=10**6)
    axes.set(xlabel="steps (millions)", ylabel="validation success, IQM over tasks")
    axes.set(xlim=(0, None), ylim=(0, 1.03))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    return made


def by_task() -> str:
    names = "craft", "paper-craft", *BASELINES, "follower"
    tasks, lines = SketchData().spec["tasks"], []
    for name in filter(runs, (f"sketches/{name}" for name in names)):
        lines.append((name, [f"`{name}`", *(metric(name, f"score/{task}", 2) for task in tasks)]))
    return results_table(["Agent", *(task.partition("[")[2][:-1] for task in tasks)], lines)


def speed_tables() -> dict[str, str]:
    speeds, lines = load("sketches/speed"), []
    for world in WORLDS:
        end = "" if world == "craft" else f"-{world}"
        rate = f"{speeds[0]['steps_per_second'][world]:,.0f}" if speeds else NOT_RUN
        jobs = [f"sketches/{player}{end}" for player in PLAYERS]
        lines.append((jobs, [f"`{world}`", *map(metric, jobs), rate]))
    worlds = results_table(["World", "Follower", "Random", "Steps a second"], lines)
    machine = "".join(f"\n\nOn: {speed['machine']}." for speed in speeds)
    return {"sketch-worlds": worlds + machine}


def tables() -> dict[str, str]:
    craft = _configs("craft", "quick", "arguments", "paper-craft", *BASELINES) | _others(
        "", *PLAYERS
    )
    others = _configs("maze") | _others("-maze", *PLAYERS)
    others |= _configs("extended") | _others("-extended", *PLAYERS)
    zero_shot = _configs("held-out") | _others("-held-out", *PLAYERS)
    costly = (
        "craft",
        "paper-craft",
        *BASELINES,
        "held-out",
        "maze",
        "extended",
        "master",
        "master-q",
    )
    return {
        "sketches-craft": scores_table("sketches", craft, 3),
        "sketches-tasks": by_task(),
        "sketches-ablations": scores_table("sketches", _configs("quick", *ABLATIONS), 3),
        "sketches-others": scores_table("sketches", others, 3),
        "sketches-zero-shot": scores_table("sketches", zero_shot, 3, *_GOALS),
        "sketches-masters": scores_table("sketches", _MASTERS, 3, *_GOALS),
        "sketches-cost": cost_table([f"sketches/{name}" for name in costly]),
        **speed_tables(),
    }
