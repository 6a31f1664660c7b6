"""Games that only real TextWorld can play, behind the same interface."""

import json
import os
import shutil
import signal
from pathlib import Path

import pytest
from helpers import TINY, results
from lit_rl.datamodules.textgame.env import TextGameEnv
from lit_rl.datamodules.textworld.games import Launcher, read_game

from lit_rl.acting import BatchedEnv, WalkthroughActor, rollout


@pytest.mark.slow
def test_other_games_train_and_test_through_the_real_engine(cli, coin_games):
    cli("fit", "-c", "textworld/games", *TINY, "--data.games", coin_games, "--run_dir=r")
    cli("test", "--ckpt_path=r/checkpoints/best.ckpt", "--run_dir=r")
    assert len(results("r")["tasks"]) == 1
    assert results("r")["conditions"]["engine"] == "textworld"


def test_the_text_has_no_banner_and_no_status_line_and_the_walkthrough_wins(coin_games):
    game = Launcher().start(read_game(coin_games / "coin0.z8"))
    assert any(triple[0] == "player" for triple in game.seen_graph())
    assert "coin" not in {t[0] for t in game.seen_graph()}
    assert "coin" in {t[0] for t in game.full_graph()}
    texts = [game.opening, *(game.send(command) for command in game.walkthrough)]
    assert game.won and game.score == game.max_score == 1
    assert not any(mark in text for text in texts for mark in ("$$", "=-0/", "\n>", "RESTART"))


@pytest.mark.parametrize(
    "line", ["", "quit", "look. restart", "save", "\\help", "\0é\n", "x" * 999]
)
@pytest.mark.slow
def test_any_text_gets_a_reply_and_leaves_the_game_playable(coin_games, line):
    game = Launcher().start(read_game(coin_games / "coin0.z8"))
    assert game.send(line)
    for command in game.walkthrough:
        game.send(command)
    assert game.won and not list(Path().iterdir())


@pytest.mark.parametrize("fault", [signal.SIGSTOP, signal.SIGKILL], ids=["hang", "crash"])
@pytest.mark.slow
def test_a_failure_ends_one_episode_is_counted_and_spares_the_others(coin_games, fault):
    launcher, entry = Launcher(), read_game(coin_games / "coin1.z8")
    launcher.worker.command_seconds = 2

    class Saboteur(WalkthroughActor):
        turns = 0

        def act(self, *arguments):
            self.turns += 1
            if self.turns == 2:
                os.kill(launcher.worker._process.pid, fault)
            return super().act(*arguments)

    env = BatchedEnv(lambda: TextGameEnv(lambda task: launcher.start(entry), 20))
    failed, spared = rollout(Saboteur(), env, [entry.task] * 2)
    assert (failed.outcome["engine_failed"], failed.terminated, failed.length) == (1, False, 2)
    assert (spared.outcome["engine_failed"], spared.outcome["won"]) == (0, 1)


def test_a_cut_off_or_lone_story_file_is_named(refused, coin_games):
    Path("coin0.z8").write_bytes((coin_games / "coin0.z8").read_bytes()[:100_000])
    assert "coin0.json is not beside it" in refused("play", "coin0.z8")
    shutil.copy(coin_games / "coin0.json", ".")
    assert "coin0.z8: the file is cut off" in refused("play", "coin0.z8")


@pytest.mark.slow
def test_both_engines_give_the_same_asides_at_no_cost_of_a_turn(cooking_files):
    entry = read_game(cooking_files[0])
    ours, real = Launcher().start(entry), Launcher(real=True).start(entry)
    for command in entry.walkthrough:
        for name in ("description", "inventory", "recipe"):
            assert ours.aside(name).split() == real.aside(name).split() != []
        assert sorted(ours.aside("word_masks")) == sorted(real.aside("word_masks"))
        assert ours.send(command).split() == real.send(command).split()
    assert real.won


@pytest.mark.slow
def test_an_old_file_whose_actions_name_their_arguments_is_compiled(coin_games):
    document = json.loads((coin_games / "coin0.json").read_text())
    for action in document["quests"][0]["win_events"][0]["actions"]:
        action |= {"name": f"{action['name']}-P-r", "command_template": None}
    Path("old.json").write_text(json.dumps(document))
    game = Launcher().start(read_game(Path("old.json")))
    for command in game.walkthrough:
        game.send(command)
    assert game.won and list(Path().iterdir()) == [Path("old.json")]
