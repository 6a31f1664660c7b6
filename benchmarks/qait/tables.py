"""The tables and the plot of QAit, from `results/`."""

from statistics import mean

from matplotlib.axes import Axes

from benchmarks.qait.jobs import KINDS, SETTINGS, VARIANTS
from benchmarks.store import load
from benchmarks.tables import cost_table, draw_curves, metric, minutes, results_table, runs
from lit_rl.reporting.tables import markdown_table

_QUICK = "qait/quick"
_TITLES = [kind.capitalize() for kind in KINDS]
_TRAINED = ("updater", "quick", *KINDS, "all", "no-graph", *(f"small-{v}" for v in VARIANTS))
_OURS = {"`zoo:qait/location`, `existence`, `attribute`": KINDS, "`zoo:qait/agent`": ("all",) * 3}
_REFERENCES = {
    "Scripted solver": ("solver",) * 3,
    "Blind guesser": ("blind",) * 3,
    "Start room, or yes": ("start-room",) * 3,
    "Random": ("random",) * 3,
}
_ROWS = {**_OURS, "`qait/no-graph`": ("no-graph",) * 3, **_REFERENCES}
"""For each row, the run behind each kind of question."""


def _cells(name: str, kind: str) -> str:
    accuracy = metric(name, f"score/{kind}")
    information = metric(name, f"sufficient_information/{kind}", 2)
    return f"{accuracy} ({information}, {metric(name, f'steps/{kind}', 1)})"


def setting_table(ending: str) -> str:
    rows = _OURS | _REFERENCES if ending else _ROWS
    lines = []
    for label, names in rows.items():
        jobs = [f"qait/{name}{ending}" for name in names]
        pairs = zip(jobs, KINDS, strict=True)
        overall = mean(float(metric(job, f"score/{kind}")) for job, kind in pairs)
        if (seeds := len(runs(jobs[0]))) > 1:
            label = f"`{jobs[0]}`, {seeds} seeds"
        lines.append((jobs, [label, *map(_cells, jobs, KINDS), f"{overall:.3f}"]))
    return results_table(["Agent", *_TITLES, "All"], lines)


def published_table() -> str:
    lines = []
    for job in (f"qait/small-{variant}" for variant in VARIANTS):
        cells = (_cells(job + on, "location") for on in ("-own", ""))
        lines.append((job, [f"`{job}`", *cells, minutes(job)]))
    for label, name in (("Start room", "start-room"), ("Random", "random")):
        cells = (_cells(f"qait/{name}{on}", "location") for on in ("-own", "-faithful-fixed"))
        lines.append((f"qait/{name}-own", [label, *cells, "-"]))
    return results_table(["Agent", "Training games", "Unseen games", "CPU min"], lines)


def speed_table() -> str:
    (speed,) = load("qait/speed")
    rows = {"steps": "Steps a second", "worlds": "New worlds a second"}
    lines = [[label, *(f"{speed[key][k]:,.0f}" for k in KINDS)] for key, label in rows.items()]
    return markdown_table(["Measure", *_TITLES], lines)


def draw(axes: Axes, kind: str) -> None:
    labels = {
        f"qait/{kind}": "its own agent",
        "qait/all": "one for all",
        "qait/no-graph": "no graph",
    }
    draw_curves(axes, kind.capitalize(), labels, f"val/score/{kind}")
    blind = float(metric("qait/blind", f"score/{kind}"))
    axes.axhline(blind, color="grey", linestyle="--", label="blind, on test")
    axes.get_legend().remove()  # type: ignore[union-attr]


def tables() -> dict[str, str]:
    updater = "no_change_f1", "teacher_forced_f1", "final_f1", "final_exact"
    quick = [
        (job, [label, metric(job, "score/location"), minutes(job)])
        for job, label in ((_QUICK, f"`{_QUICK}`"), ("qait/solver", "Scripted solver"))
    ]
    return {
        **{f"qait-setting{ending}": setting_table(ending) for ending in SETTINGS},
        "qait-published": published_table(),
        "qait-quick": results_table(["Agent", "Location", "CPU min"], quick),
        "qait-updater": results_table(
            ["Changing nothing", "Teacher-forced F1", "Final F1", "Final graph exact"],
            [("qait/updater", [metric("qait/updater", key) for key in updater])],
        ),
        "qait-cost": cost_table([f"qait/{name}" for name in _TRAINED]),
        "qait-speed": speed_table(),
    }
