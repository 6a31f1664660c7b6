"""Writes the docs' tables and plot, and the figures of `lit-rl list`, from `results/`.

A table replaces whatever stands between `<!-- table:NAME -->` and `<!-- end -->`.
"""

import json
import re
from collections.abc import Iterable, Sequence
from statistics import mean

from matplotlib.figure import Figure

from benchmarks.store import ROOT, Record, load
from lit_rl.core.files import write_text

LEVELS = [f"level-{number}" for number in range(1, 5)]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_HELP = {"admissible_commands": "commands", "seen_graph": "seen graph", "full_graph": "full graph"}


def runs(name: str) -> list[Record]:
    found = load(f"{name}-seed*")
    if not found:
        raise SystemExit(f"results/ has no run of {name}: `make results` makes it")
    return found


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def metric(name: str, key: str, spread: bool = False) -> str:
    values = [run["metrics"][f"test/{key}"] for run in runs(name)]
    ends = f"{min(values):.3f} to {max(values):.3f}"
    return f"{mean(values):.3f}" + (f" ({ends})" if spread and len(values) > 1 else "")


def training_seconds(name: str) -> float:
    return float(mean(run["cost"]["cpu_seconds"] for run in runs(name)))


def level_table(rows: dict[str, str], brief: bool = False) -> str:
    header = [
        "Agent",
        "Help",
        "Level 1",
        "Level 2",
        "Level 3",
        "Level 4",
        "All",
        "Wins",
        "Seeds",
        "CPU s",
    ]
    lines = []
    for label, name in rows.items():
        given = [_HELP.get(word, word) for word in runs(name)[0]["conditions"]["help"]]
        seconds = training_seconds(name)
        lines.append(
            [
                label,
                ", ".join(given),
                *(metric(name, f"score/{level}") for level in LEVELS),
                metric(name, "score", spread=not brief),
                metric(name, "won"),
                str(len(runs(name))),
                f"{seconds:.0f}" if seconds else "-",
            ]
        )
    return markdown(header, lines)


def plain_table(rows: dict[str, str]) -> str:
    lines = []
    for label, name in rows.items():
        (run,) = runs(name)
        steps = f"{run['metrics']['test/steps']:.1f}"
        lines.append([label, str(run["tasks"]), metric(name, "score"), metric(name, "won"), steps])
    return markdown(["Run", "Games", "Score", "Wins", "Steps"], lines)


def cost_table(names: Sequence[str]) -> str:
    lines = []
    for name in names:
        found = runs(name)
        cost = {key: mean(run["cost"][key] for run in found) for key in found[0]["cost"]}
        worst = {
            key: max(run["fit_command"][key] for run in found) for key in found[0]["fit_command"]
        }
        figures = cost["updates"], cost["env_steps"], cost["cpu_seconds"], *worst.values()
        lines.append([f"`{name}`", *(f"{figure:,.0f}" for figure in figures)])
    header = ["Run", "Updates", "Steps", "Training CPU s", "`fit` CPU s", "`fit` wall s", "Peak MB"]
    return markdown(header, lines)


def speed_table() -> str:
    (speed,) = load("speed")
    engine, made, training = speed["engine"], speed["generator"], speed["training"]

    def versus(label: str, ours: float, theirs: float) -> list[str]:
        baseline = f"{theirs:,.0f}" if theirs > 10 else f"{theirs:.2f}"
        return [label, f"{ours:,.0f}", f"TextWorld: {baseline}", f"{ours / theirs:,.0f} times"]

    full, bare = training["lightning_seconds"], training["bare_seconds"]
    rows = [
        versus("Steps a second, seen graph", engine["seen_graph"], engine["textworld"]),
        versus("Steps a second, full graph", engine["full_graph"], engine["textworld"]),
        versus("Games a second, the four levels", made["levels"], made["textworld"]),
        ["Games a second, the hardest options", f"{made['hardest']:,.0f}", "", ""],
        [
            "Seconds to train `cooking/quick`",
            f"{full:.1f}",
            f"Bare loop: {bare:.1f}",
            f"Lightning, logging and checkpoints take {1 - bare / full:.1%}",
        ],
        ["Replay bytes a transition, in memory", f"{training['replay_bytes']:,.0f}", "", ""],
        ["The same in `last.ckpt`", f"{training['checkpoint_bytes']:,.0f}", "", ""],
    ]
    return (
        f"{markdown(['Measure', 'lit-rl', 'Baseline', 'Ratio'], rows)}\n\nOn: {speed['machine']}."
    )


def tables() -> dict[str, str]:
    return {
        "headline": level_table(
            {
                "`cooking/quick`, built-in games": "cooking/quick",
                "`cooking/levels`, real TextWorld games": "cooking/levels",
                "No graph, real games": "cooking/blind-textworld",
                "Random, real games": "cooking/random-textworld",
            },
            brief=True,
        ),
        "builtin": level_table(
            {
                f"`cooking/{name}`": f"cooking/{name}"
                for name in ("quick", "full-graph", "blind", "random", "walkthrough")
            }
        ),
        "textworld": level_table(
            {
                "`cooking/levels`": "cooking/levels",
                "`zoo:cooking/seen-graph`, trained on built-in games": "cooking/zoo-textworld",
                "No graph": "cooking/blind-textworld",
                "Random": "cooking/random-textworld",
                "Walkthrough": "cooking/walkthrough-textworld",
            }
        ),
        "engines": plain_table(
            {
                "Our engine": "cooking/levels-our-engine",
                "Real TextWorld": "cooking/levels-real-engine",
            }
        ),
        "hardest": plain_table(
            {"`zoo:cooking/seen-graph`": "cooking/zoo-hardest", "Random": "cooking/random-hardest"}
        ),
        "other-games": plain_table(
            {
                f"{kind.replace('-', ' ').capitalize()}, {agent}": f"textworld/{kind}{suffix}"
                for kind in ("coin-collector", "treasure-hunter")
                for agent, suffix in (("`textworld/games`", ""), ("random", "-random"))
            }
        ),
        "cost": cost_table(["cooking/quick", "cooking/levels"]),
        "other-cost": cost_table(["textworld/coin-collector", "textworld/treasure-hunter"]),
        "speed": speed_table(),
    }


def plot_curves() -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    panels = {
        "cooking/quick (built-in games)": ("cooking/quick", "cooking/blind"),
        "cooking/levels (real TextWorld games)": ("cooking/levels", "cooking/blind-textworld"),
    }
    for axes, (title, names) in zip(
        figure.subplots(1, 2, sharey=True), panels.items(), strict=True
    ):
        for name, label, colour in zip(
            names, ("seen graph", "no graph"), ("C0", "C1"), strict=True
        ):
            for index, run in enumerate(runs(name)):
                steps = [count / 1000 for count in run["curve"]["env_steps"]]
                style = {"color": colour, "marker": "o", "markersize": 3, "alpha": 0.8}
                axes.plot(steps, run["curve"]["val/score"], label=None if index else label, **style)
        axes.set(
            title=title, xlabel="environment steps (thousands)", xlim=(0, None), ylim=(0, 1.03)
        )
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("validation score")
    figure.axes[0].legend(loc="center right", title="a line a seed")
    figure.savefig(ROOT / "docs" / "cooking-curves.png", dpi=110)


def listed_figures() -> Record:
    """What `lit-rl list` prints."""
    names = ("quick", "levels", "full-graph", "blind", "random", "walkthrough")
    sources = {f"cooking/{name}": f"cooking/{name}" for name in names}
    figures: Record = {
        name: {
            "score": float(metric(source, "score")),
            "cpu_seconds": round(training_seconds(source)),
        }
        for name, source in (sources | {"zoo:cooking/seen-graph": "cooking/zoo"}).items()
    }
    return figures


def filled(text: str, made: dict[str, str]) -> str:
    pattern = re.compile(r"(<!-- table:([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return pattern.sub(lambda match: f"{match[1]}{made[match[2]]}\n{match[3]}", text)


def main() -> None:
    made = tables()
    for page in PAGES:
        write_text(page, filled(page.read_text(encoding="utf-8"), made))
    write_text(ROOT / "configs" / "measured.json", json.dumps(listed_figures(), indent=1) + "\n")
    plot_curves()


if __name__ == "__main__":
    main()
