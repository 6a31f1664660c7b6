"""The tables and the plot of iMRC, from `results/`."""

from collections.abc import Mapping

from matplotlib.axes import Axes

from benchmarks.imrc.jobs import DECLINING, RULES
from benchmarks.store import load
from benchmarks.tables import (
    NOT_RUN,
    cost_table,
    draw_curves,
    metric,
    minutes,
    results_table,
    runs,
)
from lit_rl.reporting.tables import markdown_table

_MEASURES = {
    "F1": ("score", 3),
    "Exact match": ("exact_match", 3),
    "Sufficient information": ("sufficient_information", 3),
    "Steps": ("steps", 1),
}
_SCRIPTS = {
    "probe": "PROBE",
    "scan": "SCAN",
    "rare": "RARE",
    "random": "Random",
    "random-hard": "Random, hard mode",
    "stop": "Stop at once",
}
_HEADLINE = {
    "scratch": "`zoo:imrc/scratch`",
    "pretrained": "The same search, pretrained reader",
}
_OPTIONS = {
    "short": "`imrc/short`",
    "fast": "`imrc/fast`",
    "graph": "`imrc/graph`",
    "hard": "`imrc/hard`",
    "three-slots": "`imrc/three-slots`",
}
_TRANSFERS = {
    "memory-queries": "Queries from question and memory",
    "any-query": "Any query",
    "distracted": "8 distractors",
    "probe-distracted": "8 distractors, PROBE",
}
_BUILTIN = {
    "quick": "`imrc/quick`",
    "small-paper": "`imrc/small-paper`",
    "random-builtin": "Random",
    "stop-builtin": "Stop at once",
}
_TRAINED = ("agent", "scratch", *_OPTIONS, "quick", "small-paper")


def scores_table(labels: Mapping[str, str]) -> str:
    lines = []
    for name, label in labels.items():
        job = f"imrc/{name}"
        cells = (metric(job, *measure) for measure in _MEASURES.values())
        lines.append((job, [label, *cells, minutes(job) if name in _TRAINED else "-"]))
    return results_table(["Agent", *_MEASURES, "CPU min"], lines)


def declining_table() -> str:
    columns = {
        "F1": ("-seed0", "score"),
        "F1, forced to answer": ("-forced-seed0", "score"),
        "Over three seeds": ("-forced", "score"),
        "Forced, 8 distractors": ("-distracted", "score"),
        "Declined, sentence removed": ("-removed", "score_if_unanswerable"),
        "SQuAD 2.0: F1": ("-squad2", "score"),
        "Its answerable half": ("-squad2", "score_if_answerable"),
        "Its other half": ("-squad2", "score_if_unanswerable"),
    }
    lines = []
    for label, job in (("`zoo:imrc/agent`", "imrc/agent"), ("PROBE", "imrc/agent-probe")):
        cells = [metric(job + ending, key) for ending, key in columns.values()]
        steps = " / ".join(metric(job + end, "steps", 1) for end in ("-seed0", "-distracted"))
        lines.append(([job + ending for ending in DECLINING], [label, *cells, steps]))
    return results_table(["Search", *columns, "Steps, without and with distractors"], lines)


def rules_table() -> str:
    def cells(name: str) -> list[str]:
        if not runs(name):
            return [NOT_RUN] * 2
        found = metric(name, "sufficient_information")
        return [f"{found} ({metric(name, 'steps', 1)})", metric(name)]

    lines = []
    for name, label in _SCRIPTS.items():
        job = f"imrc/{name}"
        lines.append((job, [label, RULES[name][1], *cells(job), *cells(f"{job}-three")]))
    return results_table(["Rule", "Mode", "1 slot", "F1", "3 slots", "F1"], lines)


def speed_tables() -> dict[str, str]:
    if not (found := load("imrc/speed")):
        return dict.fromkeys(("imrc-speed", "imrc-ask"), f"This benchmark was {NOT_RUN}.")
    (speed,) = found
    lines = [
        [f"{cost['megabytes']:g}", f"{cost['cpu_seconds']:.1f}", f"{cost['peak_megabytes']:,.0f}"]
        for cost in speed["ask"]
    ]
    rates = [[f"`{name}`", f"{rate:,.0f}"] for name, rate in speed["steps"].items()]
    return {
        "imrc-speed": markdown_table(["Config", "Training steps a CPU second"], rates),
        "imrc-ask": markdown_table(["Document MB", "CPU s", "Peak MB"], lines),
    }


def draw(left: Axes, right: Axes) -> None:
    labels = {f"imrc/{name}": name for name in ("scratch", *_OPTIONS)}
    draw_curves(left, "F1", labels, "val/score")
    draw_curves(right, "Sufficient information", labels, "val/sufficient_information")
    for axes, key in ((left, "score"), (right, "sufficient_information")):
        floor = float(metric("imrc/stop", key))
        axes.axhline(floor, color="grey", linestyle="--", label="stop at once, on test")
        axes.get_legend().remove()  # type: ignore[union-attr]


def tables() -> dict[str, str]:
    floors = {name: _SCRIPTS[name] for name in ("probe", "random", "stop")}
    return {
        "imrc-headline": scores_table(_HEADLINE | floors),
        "imrc-declining": declining_table(),
        "imrc-rules": rules_table(),
        "imrc-options": scores_table(_OPTIONS),
        "imrc-transfers": scores_table(_TRANSFERS),
        "imrc-builtin": scores_table(_BUILTIN),
        "imrc-cost": cost_table([f"imrc/{name}" for name in _TRAINED]),
        **speed_tables(),
    }
