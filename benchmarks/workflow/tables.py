"""The tables on reports, several processes and users' own parts, from `results/`."""

from benchmarks.store import load
from benchmarks.tables import help_given, metric, report
from lit_rl.reporting.tables import markdown_table, score_table

_PLAYERS = {
    "language-model": "`cooking/language-model` (google/flan-t5-small)",
    "random": "`cooking/random`",
    "agent": "`zoo:cooking/agent`",
}


def players_table() -> str:
    names = {label: f"few-{name}" for name, label in _PLAYERS.items()}
    rows = [[label, help_given(n), metric(n), metric(n, "won")] for label, n in names.items()]
    return markdown_table(["Player", "Help", "Score", "Wins"], rows)


def speed_tables() -> dict[str, str]:
    (trained,), (timed,) = load("ranks-speed"), load("commands-speed")
    ranks = [
        [
            *(str(own["ranks"]), f"{own['score']:.3f}"),
            *(f"{own[key]:,.0f}" for key in ("env_steps", "seconds", "speed", "cpu_seconds")),
        ]
        for own in trained["trained"]
    ]
    commands = [
        [name, f"{own['wall_seconds']:.2f}", f"{own['peak_megabytes']:,.0f}"]
        for name, own in timed["commands"].items()
    ]
    header = ["Ranks", "Test score", "Steps", "Seconds", "Steps a second", "CPU s"]
    made = {
        "ranks": (markdown_table(header, ranks), trained),
        "commands": (markdown_table(["Command", "Seconds", "Peak MB"], commands), timed),
    }
    return {name: f"{table}\n\nOn: {own['machine']}." for name, (table, own) in made.items()}


def tables() -> dict[str, str]:
    errands = report("errands/text", "errands/word-match", "errands/random").test
    scores = score_table("", errands, "score").markdown()
    return {"errands": scores, "language-model": players_table(), **speed_tables()}
