"""TextWorldExpress and ScienceWorld: their games, their JVMs, and what goes wrong with those."""

import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
from operator import contains
from pathlib import Path
from typing import get_args

import pytest
import pytorch_lightning as pl
from helpers import results, same, training_state
from lit_rl.datamodules.java import ExpressData, ScienceWorldData, express
from lit_rl.datamodules.java.game import JavaGame
from processes import wait_until

from lit_rl.acting import RandomActor, WalkthroughActor, rollout

pytest.importorskip("textworld_express")
pytest.importorskip("scienceworld")
pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="no java on the PATH")

RANDOM = "test", "-c", "express/random", "--data.test_tasks=2", "--run_dir=run"


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


@pytest.fixture(scope="module")
def pool():
    games = express.ExpressGames("coin", {})
    yield games.pool
    games.pool.close()


def on(pool, data):
    data.games.pool = pool
    return data


@pytest.mark.parametrize("name", get_args(express.Name))
def test_gold_paths_win_each_game_twice_side_by_side_in_one_jvm(pool, name):
    data = on(pool, ExpressData(name, test_tasks=2, max_steps=200))
    episodes = rollout(WalkthroughActor(), data.make_env(False), data.tasks("test") * 2, 0, True)
    assert episodes[0].observations == episodes[2].observations != episodes[1].observations
    assert episodes.outcomes["score"].tolist() == episodes.outcomes["won"].tolist() == [1] * 4
    assert len(pool.jvms) == pool.jvms[0].starts == 1


def test_express_plays_as_its_own_package_does(pool):
    from textworld_express import TextWorldExpressEnv

    theirs = TextWorldExpressEnv()
    data = on(pool, ExpressData("cookingworld", {"numLocations": 3}, valid_tasks=3, max_steps=25))
    labels = "admissible_commands", "look", "inventory"
    for episode in rollout(
        RandomActor(), data.make_env(False), data.tasks("valid"), 0, True, labels
    ):
        seed = 10_000 + int(episode.task.name[-1])
        text, info = theirs.reset(seed, "dev", "cookingworld", "numLocations=3")
        assert episode.observations[0].text == f"{info['taskDescription']}\n\n{text}"
        for step, command in enumerate(episode.actions, start=1):
            text, _, _, info = theirs.step(command)
            assert episode.observations[step].text == text
            expected = tuple(sorted({*info["validActions"]})), info["look"], info["inventory"]
            assert tuple(episode.labels[name][step] for name in labels) == expected
        assert episode.outcome["score"] == max(info["score"], 0)
    theirs.close()


def test_a_lost_game_scores_0_and_keeps_its_best_score(pool):
    data = on(pool, ExpressData("arithmetic"))
    game = data.games.start(pool.seat(0), data.tasks("test")[0])
    for command in ("take math problem", "read math problem", "help"):
        reply = game.send(command)
    assert reply == game.objective and game.score == 0.5
    data.games.start(pool.seat(0), data.tasks("test")[1])  # It takes the first game's seat.
    game.send("take 34 peas")
    game.send("put 34 peas in box")
    assert (game.lost, game.won, game.score, game.best_score) == (True, False, 0, 0.5)


@pytest.mark.slow
def test_a_gold_path_holds_only_admissible_commands(pool):
    data = on(pool, ExpressData("cookingworld", train_tasks=40, max_steps=200))
    env, label = data.make_env(True), "admissible_commands"
    for episode in rollout(WalkthroughActor(), env, data.tasks("train"), 0, True, [label]):
        assert all(map(contains, episode.labels[label], episode.actions))
        assert episode.outcome["won"]


def test_gold_paths_are_cached(pool, monkeypatch):
    data = on(pool, ExpressData("coin"))

    def paths():
        return [data.games.start(pool.seat(0), task).walkthrough for task in data.tasks("test")[:3]]

    first = paths()
    monkeypatch.setattr(express.ExpressGame, "_gold_path", JavaGame._gold_path)
    assert paths() == first


@pytest.mark.slow
def test_scienceworld_plays_more_games_than_jvms_in_turns_and_repeats_them():
    data = ScienceWorldData(["4-2", "grow-fruit"], "easy", test_tasks=2, jvms=2, max_steps=150)
    tasks, env = data.tasks("test")[1:], data.make_env(False)
    first, again = (
        rollout(WalkthroughActor(), env, order, 0, True) for order in (tasks, tasks[::-1])
    )
    assert [task.group for task in tasks] == ["find-non-living-thing", "grow-fruit", "grow-fruit"]
    assert first[0].outcome["won"] == 1 and first.outcomes["score"].min() > 0
    assert [e.observations for e in first] == [e.observations for e in again][::-1]
    processes = [jvm.process for jvm in data.games.pool.jvms]
    data.teardown("test")
    assert [process.poll() for process in processes] == [-signal.SIGKILL] * 2


@pytest.mark.slow
def test_scienceworld_plays_as_its_own_package_does():
    from scienceworld import ScienceWorldEnv

    data, theirs = ScienceWorldData("boil", train_tasks=1, jvms=1), ScienceWorldEnv()
    labels = "look", "inventory"
    (episode,) = rollout(
        WalkthroughActor(), data.make_env(False), data.tasks("train"), 0, True, labels
    )
    theirs.load("boil", 0)
    assert episode.observations[0].text.endswith(theirs.reset()[0])
    for step, command in enumerate(episode.actions[:16], start=1):
        text, reward, _, info = theirs.step(command)
        assert (episode.observations[step].text, episode.labels["inventory"][step]) == (
            text,
            info["inv"],
        )
        assert episode.rewards["score"][step - 1] == pytest.approx(reward / 100)
    assert episode.rewards["score"][:16].sum() > 0
    theirs.close()
    data.teardown("test")


class KillsTheJvm(pl.Callback):
    def on_train_batch_end(self, trainer, agent, *_):
        if agent.progress.updates == 3:
            trainer.datamodule.games.pool.jvms[0].process.kill()


def test_a_jvm_that_dies_gives_one_line_and_the_resume_is_exact(cli):
    options = [
        *("fit", "-c", "express/agent", "--data.game=twc", "--data.valid_tasks=2"),
        *("--data.train_tasks=8", "--data.max_steps=5", "--model.graph_updater.sample=4"),
        *("--collector.episodes=4", "--collector.updates_per_epoch=2", "--trainer.max_epochs=3"),
        "--model.graph_updater.extras=[look,inventory]",
    ]
    cli(*options, "--run_dir=whole")
    died = cli(*options, f"--trainer.callbacks+={__name__}.KillsTheJvm", "--run_dir=run", status=2)
    assert died.err.splitlines()[-1].startswith(
        "lit-rl: error: TextWorldExpress's Java process died"
    )
    assert "Traceback" not in died.err
    cli("fit", "--ckpt_path=run/checkpoints/last.ckpt", "--trainer.callbacks=[]")
    assert same(training_state("whole"), training_state("run"))
    cli("test", "--ckpt_path=run/checkpoints/best.ckpt", "--data.test_tasks=1", "--run_dir=run")
    assert results("run")["conditions"]["help"] == ["admissible_commands", "inventory", "look"]


def test_a_jvm_serves_only_its_owner_and_ends_when_that_is_killed():
    from py4j.java_gateway import GatewayParameters, JavaGateway
    from py4j.protocol import Py4JError

    program = """
from lit_rl.datamodules.java.express import ExpressGames
games = ExpressGames("coin", {})
games.start(games.pool.seat(0), games.task("test", 0))
jvm = games.pool.jvms[0]
print(jvm.process.pid, jvm._gateway.gateway_parameters.port, flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as owner:
        pid, port = map(int, owner.stdout.readline().split())
        with pytest.raises(Py4JError):
            JavaGateway(gateway_parameters=GatewayParameters(port=port)).jvm.System.nanoTime()
        assert is_running(pid)
        os.kill(owner.pid, signal.SIGKILL)
    wait_until(lambda: not is_running(pid), 30)


def test_a_missing_java_or_extra_and_wrong_options_get_one_line(refused, monkeypatch):
    assert "Known properties: numLocations" in refused(*RANDOM, "--data.parameters={rooms: 3}")
    science = "test", "-c", "scienceworld/random"
    assert "did you mean boil?" in refused(*science, "--data.names=boill")
    assert "no way to win" in refused(*science, "--data.simplifications=noElectricalAction")
    with monkeypatch.context() as patch:
        Path("bin").mkdir()
        patch.setenv("PATH", "bin")
        patch.delenv("JAVA_HOME", raising=False)
        assert "needs Java" in refused(*RANDOM) and "needs Java" in refused(*science)
        Path("bin/java").write_text("#!/bin/sh\nexit 1\n")
        Path("bin/java").chmod(0o755)
        assert "java did not start" in refused(*RANDOM)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert "pip install '.[express]'" in refused("play", "express/coin")
    assert "pip install '.[scienceworld]'" in refused("play", "scienceworld/boil")


@pytest.mark.parametrize(
    ("game", "typed", "reply"),
    [
        (("express/coin", "--parameters=numLocations=1"), "take coin", "You take the coin."),
        pytest.param(
            ("scienceworld/4-2", "--parameters=easy"),
            "teleport to kitchen",
            "You teleport",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_person_plays(cli, game, typed, reply):
    opening, step = map(json.loads, cli("play", *game, "--json", stdin=typed).out.splitlines())
    assert opening["text"].startswith("Your task is") and typed in opening["admissible"]
    assert step["text"].startswith(reply) and step["won"] == ("coin" in typed)
