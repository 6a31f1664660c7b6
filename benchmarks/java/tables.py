"""The tables of TextWorldExpress and ScienceWorld, from `results/`."""

from benchmarks.java.jobs import GAMES
from benchmarks.store import load
from benchmarks.tables import metric, results_table, whole_minutes

_TEACHERS = {"imitation": "Gold paths", "agent": "Reward", "finetune": "Gold paths, then reward"}


def _express() -> str:
    lines = []
    for game, config in GAMES.items():
        job = f"express/{game}-{config}"
        others = [metric(f"express/{game}-{name}") for name in ("random", "walkthrough")]
        start = [f"express/{game}"] * (config == "finetune")
        for jobs, taught in (*((start, "imitation") for _ in start), ([*start, job], config)):
            cells = metric(jobs[-1]), *others, _TEACHERS[taught], whole_minutes(*jobs)
            lines.append((jobs, [game, *cells]))
    return results_table(["Game", "Agent", "Random", "Gold path", "Taught by", "CPU min"], lines)


def tables() -> dict[str, str]:
    (speed,) = load("alfworld/speed")
    ours, package = speed["express"]["ours"], speed["express"]["package"]
    science = [
        (job, [f"`{job}`", metric(job), metric(job, "best_score"), metric(job, "steps", 1)])
        for job in ("scienceworld/walkthrough", "scienceworld/random")
    ]
    return {
        "express": _express(),
        "express-speed": f"Random play of `cookingworld` makes {ours:,.0f} steps a second through "
        f"lit-rl, and the same commands make {package:,.0f} through the package's own class.",
        "scienceworld": results_table(["Player", "Score", "Best score", "Steps"], science),
    }
