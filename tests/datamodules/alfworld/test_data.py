"""`AlfworldData`, the download, `lit-rl play`, and the interfaces for those who train elsewhere."""

import gzip
import json
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from zipfile import ZipFile

import alfworld_files
import pytest
from alfworld_files import document, write_game, write_root
from helpers import results
from lit_rl.datamodules.alfworld import AlfworldData, download, files, get_environment

from lit_rl.core.errors import UserError

SCRIPT = "test", "-c", "alfworld/script", "--run_dir=run"
RANDOM = "test", "-c", "alfworld/random", "--run_dir=run"
UNSEEN = Path("data/json_2.1.1/valid_unseen")
HEAT = UNSEEN / "heat-Apple/trial_0/game.tw-pddl"


@pytest.fixture(autouse=True)
def _games(monkeypatch, tmp_path):
    alfworld_files.accept(monkeypatch)
    monkeypatch.delenv("ALFWORLD_DATA", raising=False)
    monkeypatch.setenv("LIT_RL_CACHE", str(tmp_path / "cache"))
    write_root("data")


@pytest.mark.parametrize(
    ("options", "games", "wording"),
    [
        ((), "valid_unseen", "put"),
        (("--data.test_split=valid_seen", "--data.wording=move"), "valid_seen", "move"),
        (("--model.policy.listed=false",), "valid_unseen", "put"),
    ],
)
def test_results_go_by_task_type_and_record_the_split_and_the_wording(cli, options, games, wording):
    cli(*SCRIPT, "--data.root=data", *options)
    metrics, conditions = results("run")["metrics"], results("run")["conditions"]
    assert (conditions["games"], conditions["wording"]) == (games, wording)
    assert conditions["goals"] == "template" and "training_counts" in conditions["help"]
    assert metrics["test/score"] == metrics["test/score/two"] == metrics["test/won_in_20"] == 1
    assert 3 <= metrics["test/steps/look"] < metrics["test/steps/heat"]


def test_a_test_needs_only_its_split_and_may_find_it_by_the_variable(cli, monkeypatch):
    for split in ("train", "valid_train", "valid_seen"):
        shutil.rmtree(UNSEEN.with_name(split))
    monkeypatch.setenv("ALFWORLD_DATA", "data")
    cli(*RANDOM)
    assert len(results("run")["tasks"]) == 5


@pytest.mark.parametrize("name", ["agent", "no-list"])
def test_a_zoo_agent_needs_no_download_and_takes_the_games_that_are_there(cli, monkeypatch, name):
    test = "test", f"--ckpt_path=zoo:alfworld/{name}", "--data.test_tasks=12", "--run_dir=run"
    cli(*test)
    assert results("run")["conditions"]["games"] == "builtin"
    assert results("run")["metrics"]["test/score"] >= 0.8
    monkeypatch.setenv("ALFWORLD_DATA", str(write_root("newer", "move")))
    cli(*test)
    assert results("run")["conditions"]["games"] == "valid_unseen"
    assert results("run")["conditions"]["wording"] == "move"
    assert results("run")["metrics"]["test/score"] >= 0.8


def test_peoples_goals_are_a_task_each_and_replace_the_template():
    data = AlfworldData(root="data", goals="human", train_goals="both", task_types="heat")
    games = [*map(data.start, data.tasks("test"))]
    assert [game.objective for game in games] == ["Do it.", "heat it"]
    assert games[1].opening.endswith("Your task is to: heat it.")
    assert [task.name for task in data.tasks("valid")] == [
        f"heat-Apple/trial_0{ending}" for ending in ("", "/human-1", "/human-2")
    ]


def test_games_are_picked_by_folder_trial_wildcard_or_id():
    look = AlfworldData(root="data", task_types=["look"]).tasks("test")[0]
    data = AlfworldData(root="data", test_games=["heat-Apple", "trial_1", "two*/", look.id])
    assert [task.group for task in data.tasks("test")] == ["cool", "heat", "look", "two"]
    assert len(data.tasks("train")) == 5


def test_what_alfworld_passes_over_is_passed_over_and_counted(cli):
    write_game(UNSEEN / "place-Knife/trial_5", document("place") | {"solvable": False})
    write_game(UNSEEN / "pick_with_movable_recep/trial_6", {})
    write_game(UNSEEN / "place-AppleSliced/trial_7", {})
    write_game(UNSEEN / "place-Knife/trial_8", {}).unlink()
    shutil.copytree(HEAT.parent, UNSEEN / "heat-Apple/trial_9")
    HEAT.with_name("game.tw-pddl.gz").write_bytes(gzip.compress(HEAT.read_bytes()))
    HEAT.unlink()
    cli(*RANDOM, "--data.root=data/json_2.1.1")
    assert results("run")["conditions"]["left_out"] == {
        "not solvable": 1,
        "copy of another game": 1,
    }
    assert len(results("run")["tasks"]) == 5


def test_the_cache_spares_reading_and_follows_a_changed_file(monkeypatch):
    first = AlfworldData(root="data").tasks("test")
    with monkeypatch.context() as patch:
        patch.setattr(files, "read_problem", None)
        assert AlfworldData(root="data").tasks("test") == first
    write_game(HEAT.parent, document("place"))
    changed = AlfworldData(root="data").tasks("test")
    assert [task.group for task in {*changed} - {*first}] == ["place"]
    (cache,) = Path("cache").rglob("*.json")
    cache.write_bytes(cache.read_bytes()[:100])
    assert AlfworldData(root="data").tasks("test") == changed


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--data.root=nowhere"], "nowhere: no such folder (--data.root)"),
        (["--data.root=data/json_2.1.1/train"], "holds no json_2.1.1/"),
        (["--data.root=data", "--data.test_games=trial_77"], "none that is called trial_77"),
        (["--data.root=data", "--data.task_types=place"], "none of the task types place"),
        (["--data.dataset=builtin", "--data.goals=human"], "people's goals are for the official"),
        (["--data.dataset=builtin", "--data.test_split=valid_seen"], "official splits"),
    ],
)
def test_a_mistake_gets_one_line(refused, options, cause):
    assert cause in refused(*RANDOM, *options)


def test_a_cut_off_game_or_missing_goals_are_named(refused):
    HEAT.with_name("traj_data.json").unlink()
    assert "trial_0: has no traj_data.json" in refused(
        *RANDOM, "--data.root=data", "--data.goals=human"
    )
    HEAT.write_bytes(HEAT.read_bytes()[:900])
    assert f"{HEAT}: not valid JSON, or cut off" in refused(*RANDOM, "--data.root=data")
    assert f"{HEAT}: not valid JSON, or cut off" in refused("play", HEAT)


def test_both_archives_are_downloaded_once_and_only_whole(cli, refused, monkeypatch):
    paths = [Path("site", name) for name in download.ARCHIVES]
    for path, name in zip(paths, (files.GAME, files.ANNOTATIONS), strict=True):
        path.parent.mkdir(parents=True)
        with ZipFile(path, "w") as archive:
            for file in Path("data").rglob(name):
                archive.write(file, file.relative_to("data"))
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory="site")
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(download, "RELEASES", f"http://127.0.0.1:{server.server_port}/")
        paths[1].rename("aside")
        assert "status 404" in cli(*RANDOM, status=2).err.splitlines()[-1]
        assert not Path("cache/alfworld").exists()
        Path("aside").rename(paths[1])
        assert "100%" in cli(*RANDOM, "--data.goals=human").err
        server.shutdown()
    assert len(results("run")["tasks"]) == 10
    cli(*RANDOM)


def test_a_person_plays_a_file_or_a_built_in_room(cli, refused):
    typed = "go to shelf 1\nuse desklamp 1\ntake apple 1 from shelf 2\nlook\n"
    look = UNSEEN / "look-Apple/trial_4/game.tw-pddl"
    lines = cli("play", look, "--json", "--wording=move", stdin=typed).out.splitlines()
    steps = [*map(json.loads, lines)]
    assert [(step["score"], step["done"]) for step in steps] == [(0, False)] * 3 + [(1, True)]
    assert "Your task is to: look" in steps[0]["text"] and "help" in steps[0]["admissible"]
    assert "hot" in (room := cli("play", "alfworld/heat").out) or "heat some" in room
    assert "takes no --wording" in refused("play", "level-1", "--wording=put")
    assert "must be one of place" in refused("play", "alfworld/fry")


def config(method="dqn", **env):
    paths = {"data_path": "train", "eval_ood_data_path": "valid_unseen"}
    dataset = {key: f"$ALFWORLD_DATA/json_2.1.1/{split}" for key, split in paths.items()}
    return {
        "dataset": dataset | {"num_train_games": -1, "num_eval_games": -1},
        "env": {"task_types": [1, 2, 3, 4, 5, 6], "domain_randomization": False, **env},
        "general": {"training_method": method},
        "rl": {"training": {"max_nb_steps_per_episode": 4}},
        "dagger": {"training": {"max_nb_steps_per_episode": 50}},
    }


def test_the_batched_interface_ends_each_game_by_itself(monkeypatch):
    monkeypatch.setenv("ALFWORLD_DATA", "data")
    source = get_environment("AlfredTWEnv")(config(task_types=[2]), "eval_out_of_distribution")
    env = source.init_env(batch_size=2)
    texts, infos = env.reset()
    assert source.num_games == 1 and texts[0].endswith("look at apple under the desklamp.")
    assert infos.keys() == {"won", "admissible_commands", "extra.gamefile"}
    assert infos["extra.gamefile"][0].split("/")[-3:-1] == ["look-Apple", "trial_4"]
    commands = "go to shelf 1", "use desklamp 1", "take apple 1 from shelf 2", "look"
    *_, third, last = (env.step([command, "look"]) for command in commands)
    assert third[1:3] == ((1, 0), (True, False)) and last[1:3] == ((1, 0), (True, True))
    assert last[0][0] == third[0][0] and last[3]["won"] == [True, False]
    with pytest.raises(UserError, match="list of 2"):
        env.step("ab")


def test_the_batched_interface_has_an_expert_and_shuffles_numbers_in_training(monkeypatch):
    monkeypatch.setenv("ALFWORLD_DATA", "data")
    env = get_environment("AlfredTWEnv")(config("dagger", domain_randomization=True)).init_env(10)
    texts, infos = env.reset()
    assert {"a shelf 2, a shelf 1" in text for text in texts} == {True, False}
    for _ in range(20):
        *_, infos = env.step([plan[0] for plan in infos["extra.expert_plan"]])
    assert all(infos["won"]) and len({*infos["extra.gamefile"]}) == 5


def test_gymnasium_and_the_batched_interface_load_no_torch():
    program = """
import sys, gymnasium
from lit_rl.datamodules.alfworld import AlfredTWEnv, load_game
env = gymnasium.make("lit_rl.datamodules.gym:lit_rl/Alfworld-v1", dataset="builtin",
                     train_tasks=12, labels=["expert_command"])
(seen, info), done = env.reset(seed=0), False
while not done:
    seen, reward, done, _, info = env.step(info["expert_command"])
assert reward == 1 and "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)


@pytest.mark.parametrize(
    ("options", "training", "wordings"),
    [({}, True, 2), ({}, False, 1), ({"wording": "move"}, True, 1)],
)
def test_training_can_play_both_wordings(options, training, wordings):
    data = AlfworldData(dataset="builtin", train_tasks=12, both_wordings=True, **options)
    lists = data.make_env(training).reset(data.tasks("train"), ["admissible_commands"]).labels
    assert len({"help" in listed for listed in lists["admissible_commands"]}) == wordings
