"""The tables and the plot of questions about tables, from `results/`."""

from collections.abc import Mapping

from matplotlib.axes import Axes

from benchmarks.store import load
from benchmarks.tables import NOT_RUN, cost_table, metric, minutes, results_table, runs
from lit_rl.reporting.tables import markdown_table

_PUBLISHED = 0.438
_HEADLINE = {
    "wtq": "`mapo/wtq`: the decoder, by MML",
    "wtq-ranker": "`mapo/wtq-ranker`: the ranker, by MML",
    "everyday": "`mapo/everyday`: with everyday questions too",
    "script": "`mapo/script`",
    "blind": "`mapo/blind`",
    "random": "Random tokens",
}
_ASKED = {"test": "Everyday, test", "valid": "Everyday, validation", "wtq": "WikiTableQuestions"}
_OTHERS = {
    "wikisql": "WikiSQL: `mapo/wikisql`",
    "script-wikisql": "WikiSQL: script",
    "blind-wikisql": "WikiSQL: blind",
    "random-wikisql": "WikiSQL: random tokens",
    "quick": "Built in: `mapo/quick`",
    "quick-ranker": "Built in: `mapo/quick-ranker`",
    "script-builtin": "Built in: script",
    "blind-builtin": "Built in: blind",
    "random-builtin": "Built in: random tokens",
}
_ON_DEV = {
    "mml": "MML",
    "mapo": "MAPO, with one exploration",
    "hard_em": "Hard EM",
    "iml": "IML",
    "reinforce": "REINFORCE",
    "paper-language": "MML, with the paper's 23 functions and 3 expressions",
    "paper-features": "The same, with only the paper's features",
}


def scores_table(labels: Mapping[str, str]) -> str:
    lines = []
    for short, label in labels.items():
        name = f"mapo/{short}"
        seeds = ", ".join(f"{run['metrics']['test/score']:.3f}" for run in runs(name))
        lines.append((name, [label, metric(name), seeds if "," in seeds else "-", minutes(name)]))
    return results_table(["Agent", "Accuracy", "By seed", "CPU min"], lines)


def speed_tables() -> dict[str, str]:
    if not (found := load("mapo/speed")):
        return dict.fromkeys(("mapo-search", "mapo-ask"), f"This benchmark was {NOT_RUN}.")
    (speed,) = found
    searches = [
        [
            name,
            f"{search['questions']:,}",
            *(f"{search[key]:.3f}" for key in ("coverage", "swapped_coverage")),
            *(f"{search[f'{key}_per_second']:,.0f}" for key in ("search", "with_linking")),
        ]
        for name, search in speed["search"].items()
    ]
    header = ["Data", "Questions", "Covered", "With a wrong answer", "A second", "With linking"]
    asked = [
        [f"{cost['rows']:,}", f"{cost['cpu_seconds']:.1f}", f"{cost['peak_megabytes']:,.0f}"]
        for cost in speed["ask"]
    ]
    asked[-1][0] += " (refused)"
    return {
        "mapo-search": markdown_table(header, searches),
        "mapo-ask": markdown_table(["Rows", "CPU s", "Peak MB"], asked),
    }


def asking_table() -> str:
    if not (found := load("mapo/asking")):
        return f"This benchmark was {NOT_RUN}."
    lines = []
    for split, label in _ASKED.items():
        for agent, record in found[0][split].items():
            counts, total = record["all"], sum(record["all"].values())
            shares = (
                f"{counts.get(name, 0) / total:.3f}" for name in ("right", "wrong", "declined")
            )
            lines.append(
                (agent.removeprefix("zoo:"), [f"{label} ({total:,})", f"`{agent}`", *shares])
            )
    return results_table(["Questions", "Agent", "Right", "Wrong", "Declined"], lines)


def draw(axes: Axes) -> None:
    for number, (name, label) in enumerate({"wtq": "decoder", "wtq-ranker": "ranker"}.items()):
        for seed, run in enumerate(runs(f"mapo/{name}")):
            spent = [seconds / 60 for seconds in run["curve"]["cpu_seconds"]]
            shown = None if seed else label
            axes.plot(spent, run["curve"]["val/score"], "o-", color=f"C{number}", label=shown, ms=3)
    axes.axhline(_PUBLISHED, color="grey", linestyle="--", label="published MAPO, on test")
    axes.set(xlabel="CPU minutes", ylabel="accuracy on dev", xlim=(0, None), ylim=(0.4, 0.65))
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left")


def tables() -> dict[str, str]:
    on_dev = [
        (job := f"mapo/dev/{name}", [label, metric(job), minutes(job)])
        for name, label in _ON_DEV.items()
    ]
    trained = ("wtq", "wtq-ranker", "wikisql", "quick", "quick-ranker")
    return {
        "mapo-headline": scores_table(_HEADLINE),
        "mapo-asking": asking_table(),
        "mapo-others": scores_table(_OTHERS),
        "mapo-objectives": results_table(["Objective", "Accuracy on dev", "CPU min"], on_dev),
        "mapo-cost": cost_table([f"mapo/{name}" for name in trained]),
        **speed_tables(),
    }
