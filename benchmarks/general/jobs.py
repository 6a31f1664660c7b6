"""The general agent's runs on the small worlds and on TextWorld's games."""

from benchmarks.cooking.jobs import OTHER_GAMES
from benchmarks.general.skills import WORLDS, Stables
from benchmarks.jobs import RUNS, Job, trained

CONFIGS = "agent", "graph", "imitation"
_EXPERT = "--model.policy=lit_rl.acting.reference.ExpertActor"
_CUSTOM = "custom", "--world-size", "5", "--nb-objects", "10", "--quest-length", "5"
TEXTWORLD_GAMES = {
    "custom": (_CUSTOM, 100, "imitation"),
    "coin-collector": (OTHER_GAMES["coin-collector"], 40, "imitation"),
    "treasure-hunter": (OTHER_GAMES["treasure-hunter"], 100, "agent"),
}
"""tw-make's arguments, the training games and the config."""


def _skills() -> list[Job]:
    jobs = []
    for world in WORLDS:
        name = f"skills/{world.__name__.lower()}"
        env = f"--data.env={world.__module__}.{world.__name__}"
        for config in CONFIGS:
            jobs.append(Job(f"{name}-{config}", ("-c", f"gym/{config}", env)))
        jobs.append(Job(f"{name}-random", (), ("-c", "gym/random", env)))
        jobs.append(Job(f"{name}-expert", (), ("-c", "gym/random", env, _EXPERT)))
    return jobs


def _questions() -> Job:
    options = "-c", "gym/questions", f"--data.env={Stables.__module__}.Stables"
    return Job("skills/stables-questions", options)


def _textworld() -> list[Job]:
    jobs = trained("cooking/general")
    for name, (_, _, config) in TEXTWORLD_GAMES.items():
        games = f"--data.games={RUNS / 'games' / 'general' / name}"
        jobs.append(Job(f"textworld/general-{name}", ("-c", f"textworld/{config}", games)))
        options = "-c", "textworld/random", games, "--data.max_steps=50"
        jobs.append(Job(f"textworld/general-{name}-random", (), options))
        jobs.append(Job(f"textworld/general-{name}-walkthrough", (), (*options, _EXPERT)))
    return jobs


WAVES: tuple[list[Job], ...] = ([], [*_skills(), _questions(), *_textworld()], [])
