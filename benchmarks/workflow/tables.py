"""The tables on all systems alike, on several processes and on users' own parts."""

from collections import Counter, defaultdict

from benchmarks.recheck import AGREEING, SAME_BUT_IDS, SAME_WITH_TORCH
from benchmarks.store import load
from benchmarks.tables import fit_speed_table, metric, processor, report, results_table, runs
from lit_rl.experiment.shipped import shipped_configs
from lit_rl.reporting.tables import markdown_table, score_table

QUICK = [name for name in shipped_configs() if name.endswith("/quick")]

_MEASUREMENTS = {
    "the quick configs": "*/quick-seed0",
    "memory": "memory/*",
    "ten times the size": "scaling",
    "kernels": "kernels",
    "cooking": "speed",
    "GATA": "gata-speed",
    **{system: f"{system}/speed" for system in ("qait", "imrc", "brain-coder", "mapo", "rl2")},
    "two ranks": "ranks-speed",
    "commands": "commands-speed",
}
_PLAYERS = {
    "language-model": "`cooking/language-model` (google/flan-t5-small)",
    "random": "`cooking/random`",
    "agent": "`zoo:cooking/agent`",
}


def players_table() -> str:
    names = {label: f"few-{name}" for name, label in _PLAYERS.items()}
    rows = []
    for label, name in names.items():
        is_counted = "test/invalid_commands" in runs(name)[0]["metrics"]
        invalid = metric(name, "invalid_commands") if is_counted else "-"
        rows.append((name, [label, metric(name), metric(name, "won"), invalid]))
    return results_table(["Player", "Score", "Wins", "Invalid commands"], rows)


def ranks_table() -> str:
    lines = []
    for config, seeds in load("ranks-speed")[0]["trained"].items():
        sides = [[seed[setting] for seed in seeds] for setting in ("one", "split")]
        cells = [", ".join(f"{run['seconds']:.0f}" for run in side) for side in sides]
        sooner, whole, fewer = (
            sum(run[key] for run in sides[0]) / sum(run[key] for run in sides[1])
            for key in ("seconds", "command_seconds", "updates")
        )
        lines.append(
            [f"`{config}`", *cells, *(f"{r:.2f}" for r in (sooner, whole, sooner / fewer))]
        )
    header = ["Config", "One rank", "Two", "Ratio", "With start-up", "For each update"]
    return markdown_table(header, lines)


def commands_table() -> str:
    lines = [
        [name, f"{cost['wall_seconds']:.2f}", f"{cost['peak_megabytes']:,.0f}"]
        for name, cost in load("commands-speed")[0]["commands"].items()
    ]
    return markdown_table(["Command", "Seconds", "Peak MB"], lines)


def hardware() -> str:
    """The machine of the first section of docs/performance.md, and the sections that differ."""
    sections = defaultdict(list)
    for section, pattern in _MEASUREMENTS.items():
        for machine in dict.fromkeys(record["machine"] for record in load(pattern)):
            sections[machine].append(section)
    usual, *others = sections
    exceptions = (
        f"; {', '.join(sections[machine])} on {processor([{'machine': machine}])}"
        for machine in others
    )
    return f"Measured on {usual}{''.join(exceptions)}."


def memory_growth() -> str:
    records = load("memory/*")
    missing = [f"`{name}`" for name in QUICK if not load(f"memory/{name.partition('/')[0]}")]
    minutes = min(record["minutes"][-1] for record in records)
    growth = [record["megabytes"][-1] / record["megabytes"][0] - 1 for record in records]
    return (
        f"Once the buffers are full, their memory changes by {min(growth):+.1%} to "
        f"{max(growth):+.1%} over {minutes:.0f} CPU minutes."
    ) + f" Not measured: {', '.join(missing)}." * bool(missing)


def scaling_table() -> str:
    (measured,), lines = load("scaling"), []
    for case, record in measured["cases"].items():
        cells = []
        for key, digits in (("seconds", 1), ("megabytes", 0)):
            small, large = (cost[key] for cost in record["costs"])
            cells += [f"{small:,.{digits}f} to {large:,.{digits}f}", f"{large / small:.1f}"]
        lines.append(
            [
                case,
                f"`{record['config']}`",
                f"{record['size']:,} to {10 * record['size']:,}",
                *cells,
            ]
        )
    header = ["What grows", "Config", "Size", "CPU s", "Ratio", "MB", "Ratio"]
    return markdown_table(header, lines)


def recheck_table() -> str:
    verdicts = load("recheck")[0]["jobs"]
    counts = Counter(verdicts.values())
    others = [
        f"`{job}` ({verdict})" for job, verdict in verdicts.items() if verdict not in AGREEING
    ]
    return (
        f"Of {len(verdicts)} jobs, {counts['same']} agree. Another {counts[SAME_WITH_TORCH]} agree "
        "with torch's layers and autograd in place of our kernels, "
        f"which round otherwise, and {counts[SAME_BUT_IDS]} in all but their tasks' ids."
    ) + f" These do not: {', '.join(others)}." * bool(others)


def api_speed() -> str:
    (record,) = load("api-speed")
    series, together = record["series"], record["together"]
    return (
        f"With a server that takes 200 ms a reply, 16 games of 5 steps take {together:.1f} s, "
        f"against {series:.1f} s in series: {series / together:.1f} times as fast."
    )


def start_speed() -> str:
    (record,) = load("start-speed")
    ask, torch = record["ask"], record["torch"]
    return (
        f"`ask --table` on a small file takes {ask:.1f} CPU s: "
        f"{ask / torch:.2f} times as long as `import torch`."
    )


def workers_speed() -> str:
    lines = []
    for steps, (alone, helped) in load("workers-speed")[0]["trained"].items():
        speeds = (
            f"{alone[key]:.0f} to {helped[key]:.0f}: {helped[key] / alone[key]:.1f} times"
            for key in ("collecting", "fitting")
        )
        lines.append([steps, *speeds, f"{alone['score']:.3f}, {helped['score']:.3f}"])
    return markdown_table(["Steps an episode", "Collection", "The whole `fit`", "Scores"], lines)


def kernel_table() -> str:
    (record,) = load("kernels")
    lines = [
        [name, f"`{config}`", f"{ours:.1f}", f"{torchs:.1f}", f"{torchs / ours:.2f}"]
        for name, configs in record["milliseconds"].items()
        for config, (ours, torchs) in configs.items()
    ]
    return markdown_table(["Kernel", "Config", "CPU ms an update", "With torch", "Speed-up"], lines)


def tables() -> dict[str, str]:
    errands = report("errands/text", "errands/word-match", "errands/random").test
    scores = score_table("", errands, "score").markdown()
    return {
        "errands": scores,
        "language-model": players_table(),
        "api-speed": api_speed(),
        "start-speed": start_speed(),
        "workers-speed": workers_speed(),
        "quick-speed": fit_speed_table(*QUICK),
        "memory": memory_growth(),
        "hardware": hardware(),
        "scaling": scaling_table(),
        "recheck": recheck_table(),
        "kernel-speed": kernel_table(),
        "ranks-speed": ranks_table(),
        "commands": commands_table(),
    }
