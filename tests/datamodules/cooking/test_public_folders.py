"""TextWorld folders as they lie in public repositories, and games of unusual scores."""

import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import copy_games, results
from lit_rl.datamodules.cooking import CookingData
from lit_rl.datamodules.cooking_engine.engine import CookingGame

from lit_rl.acting import WalkthroughActor, rollout
from lit_rl.core.errors import UserError

RANDOM = ["test", "-c", "cooking/random", "--run_dir=run"]
MAKER = """
import sys, textworld
from textworld.generator.game import Event, Quest
for kind in ("plain", "vase", "endless", "unpaid", "aimless"):
    maker = textworld.GameMaker()
    maker.set_player(room := maker.new_room("shed"))
    cup, vase = maker.new(type="o", name="cup"), maker.new(type="o", name="vase")
    room.add(cup, vase)
    def holding(thing, **options):
        return Quest([Event(conditions={maker.new_fact("in", thing, maker.inventory)})], **options)
    maker.quests = {
        "plain": [holding(cup, reward=2)],
        "vase": [holding(vase, reward=2)],
        "endless": [holding(cup), holding(vase, reward=1, optional=True, repeatable=True)],
        "unpaid": [holding(cup, reward=0)],
        "aimless": [],
    }[kind]
    game = maker.build()
    game.objective = "Fetch what is needed."
    game.metadata["walkthrough"] = ["take vase", "look", "take cup"]
    game.save(f"{sys.argv[1]}/{kind}.json")
"""


@pytest.fixture(scope="module")
def sheds(tmp_path_factory):
    """Games of one world and objective, with other quests and no story files."""
    pytest.importorskip("textworld")
    folder = tmp_path_factory.mktemp("sheds")
    subprocess.run([sys.executable, "-c", MAKER, folder], check=True, capture_output=True)
    for path in folder.iterdir():  # Their descriptions were drawn anew for each.
        infos = json.loads((folder / "plain.json").read_text())["infos"]
        path.write_text(json.dumps(json.loads(path.read_text()) | {"infos": infos}))
    return folder


def names(data, split):
    return sorted(task.name for task in data.tasks(split))


def stems(paths):
    return sorted(path.stem for path in paths)


def test_other_files_are_passed_over_and_games_that_are_left_out_are_counted(cooking_files):
    folder = copy_games(cooking_files[:2], "repo/envs")
    others = {
        "config.yaml": "seed: 1",
        "README.md": "# Games",
        "scores.json": '{"version": 2, "world": "kitchen"}',
        "words.json": '["knife"]',
        "log.json": '{"step": 1}\n{"step": 2}\n',
        "settings.json": '// Editor\n{"tabs": 4}',
        "zork.z5": "story",
        "lone.z8": "story",
        f"{cooking_files[0].stem}.ulx": "Glul",
        "../test/cases.json": '{"cases": []}',
        "../__MACOSX/envs/game.json": "\0\5",
    }
    for name, text in others.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    shutil.copy(cooking_files[0], "repo/envs/copy.json")
    data = CookingData(games="repo")
    assert names(data, "test") == stems(cooking_files[:2])
    assert data.left_out("test") == {"copy of another game": 1, "story file without its .json": 1}


def test_json_beside_a_story_file_must_be_a_game(cooking_files):
    folder = copy_games(cooking_files[:1], "games")
    (folder / "lost.json").write_text('{"error": "not found"}')
    assert len(CookingData(games=folder).tasks("test")) == 1
    (folder / "lost.ulx").write_text("Glul")
    with pytest.raises(UserError, match=r"lost\.json: not a TextWorld game"):
        CookingData(games=folder).tasks("test")


def test_split_folders_are_kept_apart_at_any_depth(cooking_files):
    for place, part in {
        "easy/train": slice(2),
        "hard/training_games": slice(2, 4),
        "easy/valid": slice(4, 6),
        "easy/test": slice(6, 7),
        "hard/testing_games": slice(7, 8),
        "demo": slice(8, 9),
        "easy/train_1": slice(9, 10),
    }.items():
        copy_games(cooking_files[part], f"repo/games/{place}")
    data = CookingData(games="repo")
    assert names(data, "train") == stems(cooking_files[:4])
    assert names(data, "test") == stems(cooking_files[6:8])
    assert data.left_out("test") == {"outside the split folders": 1}
    assert data.left_out("train") == data.left_out("test") | {"in a folder of another size": 1}


def test_games_of_other_levels_are_counted_and_namesakes_told_apart(cooking_files):
    for path, place in zip(cooking_files, ("3/a", "3/b", "7"), strict=False):
        Path(f"rl/test/difficulty_level_{place}").mkdir(parents=True)
        shutil.copy(path, f"rl/test/difficulty_level_{place}/game.json")
    data = CookingData(games="rl", levels=1)
    assert names(data, "test") == [f"test/difficulty_level_3/{x}/game.json" for x in "ab"]
    assert data.left_out("test") == {"of other levels": 1}


def test_a_game_is_named_by_text_by_the_home_folder_or_by_its_old_story(
    cli, cooking_files, monkeypatch
):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    folder = copy_games(cooking_files[:1], "games")
    by_text, by_path = CookingData(games="~/games"), CookingData(games=folder)
    assert (by_text.tasks("test"), by_text.conditions) == (
        by_path.tasks("test"),
        by_path.conditions,
    )
    (folder / f"{cooking_files[0].stem}.ulx").write_text("Glul")
    assert "hungry" in cli("play", f"~/games/{cooking_files[0].stem}.ulx").out


@pytest.mark.filterwarnings("ignore:.*no finite, positive maximum")
def test_games_that_differ_only_in_quests_are_other_tasks_but_an_old_id_guards_all(sheds):
    data = CookingData(games=sheds)
    tasks = {task.name: task for task in data.tasks("test")}
    assert sorted(tasks) == ["endless", "plain", "unpaid", "vase"]
    assert data.left_out("test") == {"without a quest to win": 1}
    assert len(data.unseen_tasks({tasks["plain"].id})) == 3
    document = json.loads((sheds / "plain.json").read_text())
    content = json.dumps([document[key] for key in ("world", "infos", "objective")], sort_keys=True)
    with pytest.raises(UserError, match="all 4 test tasks"):
        data.unseen_tasks({hashlib.sha256(content.encode()).hexdigest()[:16]})


@pytest.mark.slow
def test_stories_are_compiled_into_the_cache_and_a_win_scores_1_whatever_the_maximum(sheds):
    data = CookingData(games=sheds)
    with pytest.warns(UserWarning, match="2 of the games .* 1 if it is won"):
        tasks = data.tasks("test")
    episodes = rollout(WalkthroughActor(), data.make_env(False), tasks)
    found = {e.task.name: (e.outcome["score"], e.length) for e in episodes}
    assert found == {"endless": (1, 3), "plain": (1, 3), "unpaid": (1, 3), "vase": (1, 1)}
    assert all(episode.rewards["score"].sum() > 0 for episode in episodes)
    assert {path.suffix for path in sheds.iterdir()} == {".json"}


@pytest.mark.parametrize("most", [float("inf"), -1])
def test_a_win_scores_1_without_a_finite_positive_maximum(monkeypatch, most):
    data = CookingData(levels=1, test_tasks=1)
    env, tasks = data.make_env(False), data.tasks("test")
    maximum = property(lambda _: most, lambda *_: None)
    monkeypatch.setattr(CookingGame, "max_score", maximum, raising=False)
    assert rollout(WalkthroughActor(), env, tasks)[0].outcome["score"] == 1


@pytest.mark.slow
def test_a_lone_json_is_played_and_a_game_that_cannot_be_won_is_not_scored(cli, refused, sheds):
    line = refused(*RANDOM, f"--data.games={sheds}/aimless.json")
    assert "without a quest to win: 1" in line
    cli(*RANDOM, f"--data.games={sheds}/plain.json")
    assert results("run")["metrics"]["test/score"] == 1
