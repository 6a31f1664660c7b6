"""Users' game files and folders."""

import json
import random
import shutil
from pathlib import Path

import pytest
from helpers import TINY, copy_games, results
from lit_rl.datamodules.cooking import CookingData
from lit_rl.datamodules.cooking_engine.engine import CookingGame
from lit_rl.datamodules.textworld.games import read_game

from lit_rl.core.errors import UserError

FIT = ["fit", "-c", "cooking/quick", *TINY, "--run_dir=run"]
TEST = ["test", "--ckpt_path=run/checkpoints/best.ckpt", "--run_dir=out"]


def names(data, split):
    return {task.name for task in data.tasks(split)}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_game_saved_by_another_editor_is_the_same_game(cooking_files, encoding):
    text = json.dumps(json.loads(cooking_files[0].read_text()), indent=2, sort_keys=True)
    Path("saved.json").write_text(text, encoding=encoding, newline="\r\n")
    saved, original = read_game(Path("saved.json")), read_game(cooking_files[0])
    assert (saved.scenario, saved.task.id) == (original.scenario, original.task.id)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "cut off"),
        (lambda text: "", "not valid JSON"),
        (lambda text: text.replace('"quests"', '"guests"'), "it has no quests"),
        (lambda text: text[:9], "cut off"),
        (lambda text: "version https://git-lfs.github.com/spec/v1", "not valid JSON"),
        (lambda text: "[" * 10**5, "nested deeper"),
        (lambda text: text.replace("[end if]", "[fly]"), "unknown token [fly]"),
        pytest.param(
            lambda text: text.replace("make/recipe/1 ::", "other"),
            "cannot be compiled",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_bad_file_is_named_before_anything_is_written(refused, cooking_files, damage, cause):
    folder = copy_games(cooking_files[:4], "games")
    (folder / "bad.json").write_text(damage(cooking_files[5].read_text()))
    for line in (refused(*FIT, "--data.games=games"), refused("play", "games/bad.json")):
        assert "bad.json" in line and cause in line
    assert not Path("run").exists()


def test_a_game_with_any_part_missing_is_refused_or_plays(cooking_files):
    rng, refusals = random.Random(0), 0
    for _ in range(300):
        document = node = json.loads(cooking_files[0].read_text())
        while True:
            key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not node[key] or not isinstance(node[key], dict | list) or rng.random() < 0.2:
                break
            node = node[key]
        if rng.random() < 0.5:
            del node[key]
        else:
            node[key] = rng.choice([None, 7, "r_0", "f_0", [], {}])
        Path("game.json").write_text(json.dumps(document))
        try:
            scenario = read_game(Path("game.json")).scenario
        except UserError:
            scenario = None
        if scenario is None:  # Or it is left to real TextWorld.
            refusals += 1
            continue
        game = CookingGame(scenario)
        for _ in range(40):
            assert game.send(rng.choice(game.admissible())) and game.full_graph()
    assert 30 < refusals < 270


def test_an_empty_or_missing_folder_is_named(refused):
    Path("empty").mkdir()
    assert "empty: holds no TextWorld games" in refused(*FIT, "--data.games=empty")
    assert "gone: no such folder" in refused(*FIT, "--data.games=gone")


def test_a_flat_folder_is_split_by_content_and_litter_is_skipped(cooking_files):
    first = CookingData(games=copy_games(cooking_files, "a"))
    folder = Path("b")
    folder.mkdir()
    for number, path in enumerate(reversed(cooking_files)):
        shutil.copy(path, folder / f"game {number}.json")
    shutil.copy(cooking_files[0], folder / "a copy.json")
    for litter in ("._game 1.json", "notes.txt", "game 1.ni"):
        (folder / litter).write_bytes(b"\0\5")
    second = CookingData(games=folder)
    ids = [
        [{task.id for task in data.tasks(s)} for s in ("train", "valid")]
        for data in (first, second)
    ]
    assert ids[0] == ids[1]
    train, valid = ids[0]
    assert valid and not train & valid and len(train) > 6 and len(train | valid) < 12


def test_a_test_plays_just_the_games_that_the_checkpoint_has_not_seen(cli, refused, cooking_files):
    folder = copy_games(cooking_files[:8], "own")
    copy_games(cooking_files[8:], "new")
    cli(*FIT, "--data.games=own")
    data = CookingData(games=folder)
    cli(*TEST)
    tested = {task["name"] for task in results("out")["tasks"]}
    assert tested == {p.stem for p in folder.iterdir()} - names(data, "train") - names(
        data, "valid"
    )
    cli(*TEST, "--data.games=new")
    assert len(results("out")["tasks"]) == 4 and results("out")["conditions"]["seen_tasks"] == 0

    copy_games([folder / f"{name}.json" for name in names(data, "train")], "old")
    assert "--data.allow_seen" in refused(*TEST, "--data.games=old")
    cli(*TEST, "--data.games=old", "--data.allow_seen=true")
    assert results("out")["conditions"]["seen_tasks"] == len(names(data, "train"))


def test_split_folders_are_kept_and_a_test_needs_only_the_test_folder(cli, cooking_files):
    for split, part in (("train", slice(5)), ("valid", slice(5, 7)), ("test", slice(7, 10))):
        copy_games(cooking_files[part], f"games/{split}")
    assert names(CookingData(games=Path("games")), "valid") == {p.stem for p in cooking_files[5:7]}
    cli(*FIT, "--data.games=games")
    shutil.rmtree("games/train")
    shutil.rmtree("games/valid")
    cli("test", "-c", "cooking/random", "--data.games=games")
    cli(*TEST)
    assert {task["name"] for task in results("out")["tasks"]} == {
        p.stem for p in cooking_files[7:10]
    }


def test_the_rl_layout_is_read_by_size_and_level(cooking_files):
    copy_games(cooking_files[:1], "rl/train_1/difficulty_level_3")
    copy_games(cooking_files[:4], "rl/train_20/difficulty_level_3")
    copy_games(cooking_files[4:6], "rl/train_20/difficulty_level_7")
    copy_games(cooking_files[6:8], "rl/train_20/difficulty_level_10")
    copy_games(cooking_files[8:9], "rl/valid/difficulty_level_3")
    copy_games(cooking_files[9:], "rl/test/difficulty_level_3")

    def groups(**options):
        return sorted(t.group for t in CookingData(games=Path("rl"), **options).tasks("train"))

    assert groups() == ["level-1"] * 4 + ["level-2"] * 2
    assert groups(levels=["rl-10"]) == ["rl-10"] * 2
    assert groups(train_tasks=1) == ["level-1"]


def test_without_a_test_folder_one_is_held_out_of_train(cooking_files):
    copy_games(cooking_files[:10], "games/train")
    copy_games(cooking_files[10:], "games/valid")
    data = CookingData(games=Path("games"))
    train, test = names(data, "train"), names(data, "test")
    assert test and not train & test and len(train | test) == 10


def test_linked_folders_are_read_and_run_folders_are_not(cli, cooking_files):
    copy_games(cooking_files[:2], "games")
    Path("games/more").symlink_to(copy_games(cooking_files[2:5], "elsewhere").resolve())
    Path("games/loop").symlink_to(Path("games").resolve())
    for _ in range(2):
        cli("test", "-c", "cooking/random", "--data.games=games", "--run_dir=games/out")
    assert len(results("games/out")["tasks"]) == 5


def test_one_game_trains_with_a_warning(cli, cooking_files):
    assert "too few games" in cli(*FIT, "--data.games", cooking_files[0]).err


def test_generated_games_come_from_the_cache_the_second_time(cooking_files, monkeypatch):
    options = {"levels": 1, "generator": "textworld", "train_tasks": 2}
    first = CookingData(**options).tasks("train")
    assert [task.name for task in first] == ["level-1/train/6916", "level-1/train/3058"]
    monkeypatch.setattr("subprocess.Popen", None)
    assert CookingData(**options).tasks("train") == first
