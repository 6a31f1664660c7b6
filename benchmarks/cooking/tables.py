"""The tables of cooking games, from `results/`."""

from statistics import mean

from benchmarks.cooking.jobs import OTHER_GAMES, SETTINGS
from benchmarks.store import load
from benchmarks.tables import cost_table, metric, minutes, results_table, runs
from lit_rl.reporting.tables import markdown_table

LEVELS = [f"level-{number}" for number in range(1, 5)]
_PLAYERS = {"script": "Script", "random": "Random"}


def level_table(rows: dict[str, str]) -> str:
    header = ["Agent", "Level 1", "Level 2", "Level 3", "Level 4", "All", "Wins"]
    keys, lines = [*(f"score/{level}" for level in LEVELS), "score", "won"], []
    for label, name in rows.items():
        scores = (metric(name, key) for key in keys)
        lines.append((name, [label, *scores, str(len(runs(name))), minutes(name)]))
    return results_table([*header, "Seeds", "CPU min"], lines)


def plain_table(rows: dict[str, str]) -> str:
    lines = []
    for label, name in rows.items():
        cells = metric(name), metric(name, "won"), metric(name, "steps", 1)
        lines.append((name, [label, str(runs(name)[0]["tasks"]), *cells]))
    return results_table(["Run", "Games", "Score", "Wins", "Steps"], lines)


def settings_table(rows: dict[str, str]) -> str:
    lines = []
    for label, name in rows.items():
        cells = [label]
        for levels in SETTINGS.values():
            scores = [float(metric(name, f"score/{level}")) for level in levels]
            cells.append(f"{mean(scores):.3f} ({min(scores):.3f})")
        lines.append((name, [*cells, metric(name, "won")]))
    return results_table(["Run", *SETTINGS, "Wins"], lines)


def updater_table(rows: dict[str, str]) -> str:
    columns = {
        "no_change_f1": "Changing nothing",
        "teacher_forced_f1": "Teacher-forced F1",
        "free_run_f1": "Free-run F1",
        "final_f1": "Final F1",
        "final_exact": "Final graph exact",
    }
    lines = []
    for label, name in rows.items():
        played = str(runs(name)[0]["tasks"]), metric(name, "steps", 0)
        cells = (metric(name, key) for key in columns)
        lines.append((name, [label, *played, *cells, minutes(name)]))
    return results_table(
        ["Updater and play", "Games", "Steps", *columns.values(), "CPU min"], lines
    )


def continuous_table() -> str:
    names = {
        f"`cooking/small-updater-{kind}`": f"small-updater-{kind}-textworld"
        for kind in ("og", "coc")
    }
    lines = []
    for label, name in names.items():
        cells = (metric(name, key) for key in ("accuracy", "shuffled_accuracy", "node_spread"))
        lines.append((name, [label, *cells, minutes(name)]))
    header = ["Config", "Accuracy", "With another step's graph", "Node spread", "CPU min"]
    return results_table(header, lines)


def originals_table() -> str:
    (record,) = load("originals")
    rows = [
        [part, found["largest_difference"], f"{found['spread']:.3f}"]
        for part, found in record["parts"].items()
    ]
    return markdown_table(["Part", "Largest difference", "Standard deviation of the outputs"], rows)


def speed_table() -> str:
    (speed,) = load("speed")
    engine, made, training = speed["engine"], speed["generator"], speed["training"]

    def versus(label: str, ours: float, theirs: float, who: str = "TextWorld") -> list[str]:
        baseline = f"{theirs:,.0f}" if theirs > 10 else f"{theirs:.2f}"
        return [label, f"{ours:,.0f}", f"{who}: {baseline}", f"{ours / theirs:,.0f} times"]

    full, bare = training["lightning_seconds"], training["bare_seconds"]
    ours, theirs = (
        r["env_steps"] / r["cpu_seconds"] for r in load("gata-speed") + load("gata-original")
    )
    rows = [
        versus("Steps a second, seen graph", engine["seen_graph"], engine["textworld"]),
        versus("Steps a second, full graph", engine["full_graph"], engine["textworld"]),
        versus("Games a second, the four levels", made["levels"], made["textworld"]),
        ["Games a second, the hardest options", f"{made['hardest']:,.0f}", "", ""],
        versus("GATA-GTF, training steps a second", ours, theirs, "GATA's code"),
        [
            "Seconds for two epochs of `cooking/seen-graph`",
            f"{full:.1f}",
            f"Bare loop: {bare:.1f}",
            f"Lightning, logging and checkpoints take {1 - bare / full:.1%}",
        ],
        ["Replay bytes a transition, in memory", f"{training['replay_bytes']:,.0f}", "", ""],
        ["The same in `last.ckpt`", f"{training['checkpoint_bytes']:,.0f}", "", ""],
    ]
    return markdown_table(["Measure", "lit-rl", "Baseline", "Ratio"], rows)


def tables() -> dict[str, str]:
    zoo = {"`zoo:cooking/agent`": "hard", "`zoo:cooking/no-list`": "no-list"}
    seen_graph = {"`zoo:cooking/seen-graph`": "seen-graph"}
    players = {_PLAYERS[name]: name for name in ("script", "random")}

    def on(games: str, rows: dict[str, str]) -> dict[str, str]:
        return {label: f"{name}-{games}" for label, name in rows.items()}

    built_in = ("quick", "seen-graph", "full-graph", "blind", "script", "random", "walkthrough")
    costs = "quick", "updater", "hard", "no-list", "levels-updater", "levels-scratch"
    references = {"No graph": "blind", **players, "Walkthrough": "walkthrough"}
    return {
        "builtin": level_table({f"`cooking/{name}`": name for name in built_in}),
        "textworld": level_table(
            on("textworld", {"`cooking/hard`": "hard", "`cooking/no-list`": "no-list"})
            | {"`cooking/levels`": "levels"}
            | {"The same, on `cooking/levels-updater`": "levels-scratch"}
            | on("textworld", seen_graph | references)
        ),
        "hardest": plain_table(on("hardest", zoo | seen_graph | players)),
        "settings": settings_table(
            on("settings", zoo)
            | on("builtin-settings", {f"{label}, built-in games": zoo[label] for label in zoo})
            | on("settings", players)
        ),
        "prose": plain_table(on("prose", zoo | players)),
        "published-games": plain_table(on("published", zoo | players)),
        "engines": plain_table(
            {"Our engine": "hard-our-engine", "Real TextWorld": "hard-real-engine"}
        ),
        "updaters": updater_table(
            {
                "`EdgeClassifier`, walkthrough then random": "updater-textworld",
                "`EdgeClassifier`, random": "updater-random",
                "`EdgeClassifier`, random without ending the game": "updater-wander",
                "`EdgeClassifier`, published games": "updater-published",
                "`CommandUpdater`, walkthrough then random": "updater-commands-textworld",
            }
        ),
        "continuous": continuous_table(),
        "originals-parity": originals_table(),
        "other-games": plain_table(
            {
                f"{kind.replace('-', ' ').capitalize()}, {agent}": f"textworld/{kind}{suffix}"
                for kind in OTHER_GAMES
                for agent, suffix in (("`textworld/games`", ""), ("random", "-random"))
            }
        ),
        "cost": cost_table([f"cooking/{name}" for name in costs]),
        "other-cost": cost_table([f"textworld/{kind}" for kind in OTHER_GAMES]),
        "speed": speed_table(),
    }
