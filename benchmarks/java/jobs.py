"""The runs on TextWorldExpress and ScienceWorld."""

from benchmarks.jobs import Job, start_from, trained

GAMES = {
    "mapreader": "imitation",
    "arithmetic": "agent",
    "sorting": "imitation",
    "twc": "agent",
    "coin": "imitation",
    "simonsays": "imitation",
    "peckingorder": "imitation",
    "cookingworld": "finetune",
}
"""Each game's config. Fine-tuning starts from `express/cookingworld`."""

_PARAMETERS = {"twc": ("--data.parameters={numLocations: 1, numItemsToPutAway: 1}",)}
_REFERENCES = "random", "walkthrough"


def _options(config: str, game: str) -> tuple[str, ...]:
    return "-c", f"express/{config}", f"--data.game={game}", *_PARAMETERS.get(game, ())


def _references() -> list[Job]:
    express = [
        Job(f"express/{g}-{name}", (), _options(name, g)) for g in GAMES for name in _REFERENCES
    ]
    science = [
        Job(f"scienceworld/{name}", (), ("-c", f"scienceworld/{name}", "--data.test_tasks=1"))
        for name in _REFERENCES
    ]
    return express + science


def _agents() -> list[Job]:
    jobs = []
    for game, name in GAMES.items():
        start = start_from(f"express/{game}") if name == "finetune" else ()
        jobs.append(Job(f"express/{game}-{name}", (*_options(name, game), *start)))
    return jobs


WAVES: tuple[list[Job], ...] = (_references() + trained("express/cookingworld"), _agents(), [])
