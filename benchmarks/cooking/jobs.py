"""The runs on cooking games. Each wave needs the checkpoints of those before it."""

from itertools import chain
from random import Random

from lit_rl.datamodules.cooking.options import level_name, settings

from benchmarks.jobs import RUNS, Job, checkpoint_of, trained

PUBLISHED_GAMES = RUNS / "games" / "published"
HARDEST = "recipe5+take5+go12+open+cook+cut+drop"
OTHER_GAMES = {
    "coin-collector": ("tw-coin_collector", "--level", "110"),
    "treasure-hunter": ("tw-treasure_hunter", "--level", "8"),
}


def _drawn(count: int, held_out: bool) -> list[str]:
    every = [each for rooms in (1, 6, 9, 12) for each in settings(rooms, held_out)]
    return [*map(level_name, Random(1).sample(every, count))]


SETTINGS = {"20 settings of `any`": _drawn(20, False), "10 of `held-out`": _drawn(10, True)}
_ON_SETTINGS = f"--data.levels={','.join(chain(*SETTINGS.values()))}", "--data.test_tasks=40"
_IN_PROSE = "--data.levels=held-out", "--data.test_tasks=100", "--data.recipes=prose"
_REAL = "--data.generator=textworld"
_OWN_UPDATER = f"--model.graph_updater.ckpt_path={checkpoint_of('cooking/levels-updater')[1]}"
_ON_LEVELS = (_REAL, "--data.levels=1,2,3,4", "--data.test_tasks=100")
_ON_HARDEST = (_REAL, f"--data.levels={HARDEST}", "--data.test_tasks=100")
_ON_BOTH = (_REAL, f"--data.levels=1,2,3,4,{HARDEST}")


def _zoo(name: str) -> tuple[str, str]:
    return "--ckpt_path", f"zoo:cooking/{name}"


def _updaters() -> list[Job]:
    names = ("updater", "updater-commands", "small-updater-og", "small-updater-coc")
    jobs = [job for name in names for job in trained(f"cooking/{name}", ships=f"cooking/{name}")]
    return jobs + trained("cooking/levels-updater")


def _agents() -> list[Job]:
    jobs = [
        *trained("cooking/hard", 3, "cooking/agent"),
        *trained("cooking/seen-graph", ships="cooking/seen-graph"),
        *trained("cooking/quick", seeds=3),
        *(job for name in ("levels", "full-graph", "blind") for job in trained(f"cooking/{name}")),
        Job("cooking/levels-scratch", ("-c", "cooking/levels", _OWN_UPDATER)),
        Job("cooking/blind-textworld", ("-c", "cooking/blind", _REAL, "--data.train_tasks=100")),
    ]
    for name in OTHER_GAMES:
        games = f"--data.games={RUNS / 'games' / name}"
        jobs.append(Job(f"textworld/{name}", ("-c", "textworld/games", games)))
        jobs.append(Job(f"textworld/{name}-random", (), ("-c", "cooking/random", games)))
    return jobs


def _references() -> list[Job]:
    jobs = []
    for name in ("random", "script"):
        config = ("-c", f"cooking/{name}")
        jobs += [
            Job(f"cooking/{name}-hardest", (), (*config, *_ON_HARDEST)),
            Job(f"cooking/{name}-published", (), (*config, f"--data.games={PUBLISHED_GAMES}")),
            Job(f"cooking/{name}-settings", (), (*config, _REAL, *_ON_SETTINGS)),
            Job(f"cooking/{name}-prose", (), (*config, *_IN_PROSE)),
        ]
    for name in ("random", "script", "walkthrough"):
        config = ("-c", f"cooking/{name}")
        jobs += [
            Job(f"cooking/{name}", (), config),
            Job(f"cooking/{name}-textworld", (), (*config, _REAL)),
        ]
    return jobs


def _transfers() -> list[Job]:
    """Checkpoints on other games, with other players, or in the other engine."""
    random = "--model.player=lit_rl.acting.RandomActor"
    harmless = "--model.player.ignore_commands=(eat|drink|cook|slice|dice|chop|prepare) .*"
    tests = {
        "updater-textworld": (*_zoo("updater"), *_ON_BOTH),
        "updater-random": (*_zoo("updater"), *_ON_BOTH, random),
        "updater-wander": (*_zoo("updater"), *_ON_BOTH, random, harmless),
        "updater-published": (*_zoo("updater"), f"--data.games={PUBLISHED_GAMES}"),
        "seen-graph-textworld": (*_zoo("seen-graph"), *_ON_LEVELS),
        "seen-graph-hardest": (*_zoo("seen-graph"), *_ON_HARDEST),
    }
    for name in ("updater-commands", "small-updater-og", "small-updater-coc"):
        tests[f"{name}-textworld"] = (*_zoo(name), _REAL)
    for name, zoo in (("hard", _zoo("agent")), ("no-list", _zoo("no-list"))):
        tests[f"{name}-textworld"] = (*zoo, *_ON_LEVELS)
        tests[f"{name}-hardest"] = (*zoo, *_ON_HARDEST)
        tests[f"{name}-published"] = (*zoo, f"--data.games={PUBLISHED_GAMES}")
        tests[f"{name}-settings"] = (*zoo, _REAL, *_ON_SETTINGS)
        tests[f"{name}-builtin-settings"] = (*zoo, *_ON_SETTINGS)
        tests[f"{name}-prose"] = (*zoo, *_IN_PROSE)
    few = (*_zoo("agent"), *_ON_BOTH, "--data.test_tasks=10")
    tests |= {"hard-our-engine": few, "hard-real-engine": (*few, "--data.engine=textworld")}
    return [Job(f"cooking/{name}", (), test) for name, test in tests.items()] + [
        Job("cooking/hard-textworld", (), (*checkpoint_of("cooking/hard", seed=s), *_ON_LEVELS), s)
        for s in (1, 2)
    ]


WAVES = (
    _updaters(),
    _agents() + _references(),
    trained("cooking/no-list", ships="cooking/no-list"),
    _transfers(),
)
