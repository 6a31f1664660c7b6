"""What the tables and plots of every system are made from."""

import re
from collections.abc import Iterable, Sequence
from statistics import mean

from matplotlib.axes import Axes

from benchmarks.store import Record, load

NOT_RUN = "not run"
"""The cell of a job that `results/` lacks."""

_HELP = {"admissible_commands": "list", "seen_graph": "seen graph", "full_graph": "full graph"}


def runs(name: str) -> list[Record]:
    """Of one job, a run a seed. A bare name is that of a cooking job."""
    return load(f"{name if '/' in name else 'cooking/' + name}-seed[0-9]")


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def metric(name: str, key: str = "score", digits: int = 3, spread: bool = False) -> str:
    values = [run["metrics"][f"test/{key}"] for run in runs(name)]
    if not values:
        return NOT_RUN
    ends = f"{min(values):.3f} to {max(values):.3f}"
    return f"{mean(values):.{digits}f}" + (f" ({ends})" if spread and len(values) > 1 else "")


def training_seconds(name: str) -> float:
    return float(mean(run["cost"]["cpu_seconds"] for run in runs(name)))


def minutes(name: str) -> str:
    """Of the run itself, and of the updater that it took in."""
    if not runs(name):
        return "-"
    stages = runs(name)[0]["conditions"].get("stages", {}).values()
    seconds = [training_seconds(name), *(stage["cost"]["cpu_seconds"] for stage in stages)]
    return " + ".join(f"{each / 60:.1f}" for each in seconds) if seconds[0] else "-"


def help_given(name: str) -> str:
    if not runs(name):
        return "-"
    given = runs(name)[0]["conditions"]["help"]
    return ", ".join(_HELP.get(word, word.replace("_", " ")) for word in given) or "none"


def cost_table(names: Sequence[str]) -> str:
    lines = []
    for name in filter(runs, names):
        found = runs(name)
        cost = {key: mean(run["cost"][key] for run in found) for key in found[0]["cost"]}
        whole = [
            max(run["fit_command"][key] for run in found)
            for key in ("cpu_seconds", "peak_megabytes")
        ]
        figures = cost["updates"], cost["env_steps"], cost["cpu_seconds"], *whole
        lines.append([f"`{name}`", *(f"{figure:,.0f}" for figure in figures), processor(found)])
    header = ["Run", "Updates", "Steps", "Training CPU s", "`fit` CPU s", "Peak MB", "On"]
    return markdown(header, lines)


def processor(records: Iterable[Record]) -> str:
    names = (record["machine"].partition(",")[0] for record in records)
    return " and ".join(dict.fromkeys(re.sub(r"\(R\)| Processor", "", name) for name in names))


def draw_curves(axes: Axes, title: str, labels: dict[str, str], key: str) -> None:
    """A line a seed."""
    for number, (name, label) in enumerate(labels.items()):
        for seed, run in enumerate(runs(name)):
            steps = [count / 1000 for count in run["curve"]["env_steps"]]
            shown = None if seed else label
            axes.plot(
                steps, run["curve"][key], f"C{number}o-", markersize=3, alpha=0.8, label=shown
            )
    axes.set(title=title, xlabel="environment steps (thousands)", xlim=(0, None), ylim=(0, 1.03))
    axes.grid(alpha=0.3)
    axes.legend(loc="center right")
