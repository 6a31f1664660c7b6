"""The runs on TextWorldExpress and ScienceWorld."""

from benchmarks.jobs import Job, checkpoint_of

GAMES = {
    "mapreader": "imitation",
    "arithmetic": "agent",
    "sorting": "imitation",
    "twc": "agent",
    "coin": "both",
    "simonsays": "imitation",
    "peckingorder": "imitation",
    "cookingworld": "imitation",
}
"""Each game's config. `both` is `express/imitation`, and then `express/agent` from its weights."""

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


def _first_stages() -> list[Job]:
    configs = {game: "imitation" if config == "both" else config for game, config in GAMES.items()}
    return [
        Job(f"express/{game}-{config}", _options(config, game)) for game, config in configs.items()
    ]


def _second_stages() -> list[Job]:
    return [
        Job(
            f"express/{game}-both",
            (
                *_options("agent", game),
                "--init_from",
                checkpoint_of(f"express/{game}-imitation")[1],
            ),
        )
        for game, config in GAMES.items()
        if config == "both"
    ]


WAVES = (_references(), _first_stages(), _second_stages())
