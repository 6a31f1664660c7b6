"""The runs on TextWorldExpress and ScienceWorld."""

from benchmarks.jobs import Job

GAMES = {
    "mapreader": "imitation",
    "arithmetic": "agent",
    "sorting": "imitation",
    "twc": "agent",
    "coin": "imitation",
    "simonsays": "imitation",
    "peckingorder": "imitation",
    "cookingworld": "imitation",
}
"""Each game's config."""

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
    return [Job(f"express/{game}-{name}", _options(name, game)) for game, name in GAMES.items()]


WAVES: tuple[list[Job], ...] = (_references(), _agents(), [])
