"""The general agent's tables, from `results/`."""

from benchmarks.general.jobs import CONFIGS, TEXTWORLD_GAMES
from benchmarks.general.skills import WORLDS
from benchmarks.store import load
from benchmarks.tables import help_note, metric, processor, results_table, runs, whole_minutes
from lit_rl.reporting.tables import markdown_table


def _skills() -> str:
    lines = []
    for world in WORLDS:
        name = f"skills/{world.__name__.lower()}"
        jobs = [f"{name}-{config}" for config in CONFIGS]
        others = (metric(f"{name}-{player}") for player in ("expert", "random"))
        skill = str(world.__doc__).partition(":")[0]
        lines.append((jobs, [world.__name__, skill, *map(_timed, jobs), *others]))
    configs = (f"`gym/{config}`" for config in CONFIGS)
    return results_table(["World", "Skill", *configs, "Expert", "Random"], lines)


def _timed(job: str) -> str:
    return metric(job) + "".join(f" ({run['cost']['cpu_seconds']:.0f} s)" for run in runs(job))


def _textworld() -> str:
    references = "cooking/script-textworld", "cooking/random-textworld"
    rows = [("Cooking, the four levels", "cooking/general", "cooking/general", references)]
    for name, (_, _, config) in TEXTWORLD_GAMES.items():
        job = f"textworld/general-{name}"
        rows.append((name, f"textworld/{config}", job, (f"{job}-walkthrough", f"{job}-random")))
    lines = [
        (job, [games, f"`{config}`", *map(metric, (job, *others)), whole_minutes(job)])
        for games, config, job, others in rows
    ]
    return results_table(["Games", "Config", "Score", "Script", "Random", "CPU min"], lines)


def _speed() -> str:
    (speed,) = load("general/speed")
    rows = [
        ["Steps a CPU second that it plays", f"{speed['played']:,.0f}"],
        ["Steps a CPU second that it learns from", f"{speed['learned']:,.0f}"],
        ["Both, each step once", f"{1 / (1 / speed['played'] + 1 / speed['learned']):,.0f}"],
        ["Cost of 500 random steps over that of 50", f"{speed['ten_times']:.1f}"],
        ["Of 1,000 over that of 100", f"{speed['ten_times_from_100']:.1f}"],
    ]
    return f"{markdown_table(['On ALFWorld', 'Measured'], rows)}\n\nOn {processor([speed])}."


def tables() -> dict[str, str]:
    job = "skills/stables-questions"
    return {
        "skills": _skills(),
        "skills-questions": f"On Stables, `gym/questions` scores {_timed(job)}. {help_note(job)}",
        "general-textworld": _textworld(),
        "general-speed": _speed(),
    }
