"""Our ALFWorld engine beside the real one, and TextWorldExpress through us beside its package."""

import os
import random
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import Any

from lit_rl.datamodules.alfworld.files import load_game, read_folder
from lit_rl.datamodules.java import ExpressData

from benchmarks.alfworld.real import RealEngine, official_root
from benchmarks.cost import measure
from benchmarks.store import save
from lit_rl.acting import RandomActor, rollout

_GAMES, _STEPS, _REPEATS = 8, 25, 50
_OPEN = """
from lit_rl.datamodules.alfworld.games import AlfworldGames
games = AlfworldGames()
for task in games.tasks("train"):
    games.start(task)
"""


def seconds(work: Callable[[], Any], clock: Callable[[], float] = time.process_time) -> float:
    start = clock()
    work()
    return clock() - start


def engines() -> dict[str, dict[str, float]]:
    """The same games and random admissible commands in both, with the list after each step."""
    found, rng = read_folder(official_root() / "json_2.1.1" / "train"), random.Random(0)
    real, spent = RealEngine(), {"real": [0.0, 0.0], "ours": [0.0, 0.0]}
    for path in rng.sample(sorted(found), _GAMES):
        first = load_game(path)
        commands, game = [], first.copy()
        for _ in range(_STEPS):
            commands.append(rng.choice(game.admissible()))
            game.send(commands[-1])

        def play(game: Any, commands: list[str] = commands) -> None:
            for command in commands:
                game.send(command)
                game.admissible()

        spent["real"][0] += seconds(lambda: real.start(path))  # noqa: B023
        spent["real"][1] += seconds(lambda: play(real))
        for _ in range(_REPEATS):
            spent["ours"][0] += seconds(lambda: load_game(path).admissible()) / _REPEATS  # noqa: B023
            spent["ours"][1] += seconds(lambda: play(first.copy())) / _REPEATS  # noqa: B023
    return {
        name: {"starts": _GAMES / starting, "steps": _GAMES * _STEPS / playing}
        for name, (starting, playing) in spent.items()
    }


def express() -> dict[str, float]:
    """Steps a second by the clock, with resets: medians of five turns each, after a first one."""
    from textworld_express import TextWorldExpressEnv

    data, theirs = ExpressData("cookingworld", train_tasks=96), TextWorldExpressEnv()
    theirs.load("cookingworld", "")
    env, tasks, rates = data.make_env(True), data.tasks("train"), {"ours": [], "package": []}  # type: ignore[var-annotated]
    for _ in range(6):
        episodes: list[Any] = []

        def ours(episodes: list[Any] = episodes) -> None:
            for start in range(0, len(tasks), 32):
                episodes += rollout(RandomActor(), env, tasks[start : start + 32], 0, True)

        def package(episodes: list[Any] = episodes) -> None:
            for episode in episodes:
                theirs.reset(seed=episode.task.seed, gameFold="train")
                for command in episode.actions:
                    theirs.step(command)

        for name, work in (("ours", ours), ("package", package)):
            elapsed = seconds(work, time.perf_counter)
            rates[name].append(sum(episode.length for episode in episodes) / elapsed)
    theirs.close()
    return {name: median(found[1:]) for name, found in rates.items()}


def main() -> None:
    os.environ["ALFWORLD_DATA"] = str(official_root())
    record = {**engines(), "open": measure([sys.executable, "-c", _OPEN]), "express": express()}
    print(record)
    save("alfworld/speed", record)


if __name__ == "__main__":
    main()
