"""Random settings and recipes in prose, and the shipped agents on them."""

import json
import re
from itertools import chain
from pathlib import Path
from random import Random

import pytest
from helpers import results
from lit_rl.datamodules.cooking import CookingData
from lit_rl.datamodules.cooking.games import builtin_game
from lit_rl.datamodules.cooking.options import RL_LEVELS, level_options, levels_of, settings
from lit_rl.datamodules.cooking.recipes import RecipeStyle, recipe_styles, rewritten
from lit_rl.datamodules.cooking_engine.engine import CookingGame

from benchmarks.cooking.jobs import SETTINGS
from lit_rl.acting import Demonstrator, rollout
from lit_rl.core.splits import SPLITS
from lit_rl.experiment.runner import Experiment

HELD_OUT = {each for rooms in (1, 6, 9, 12) for each in settings(rooms, held_out=True)}
SIGNS = {
    "sliced": "slic",
    "diced": "dic|cubes",
    "chopped": "chop|small pieces",
    "fried": "fr[yi]|stove",
    "roasted": "roast|oven",
    "grilled": "grill|bbq",
}


def options_of(task):
    return level_options(task.name.split("/")[0])


def test_any_draws_every_value_of_every_option_and_no_held_out_setting():
    tasks = CookingData("any", train_tasks=100).tasks("train")
    drawn = {*map(options_of, tasks)}
    assert {task.group for task in tasks} == {f"any+go{rooms}" for rooms in (1, 6, 9, 12)}
    assert len(drawn) > 300 and not drawn & HELD_OUT
    assert {(each.recipe, each.take) for each in drawn} == {(s.recipe, s.take) for s in HELD_OUT}
    assert len({(each.open, each.cook, each.cut, each.drop) for each in drawn}) == 16
    assert {*map(options_of, CookingData("held-out+go6", test_tasks=20).tasks("test"))} <= HELD_OUT
    assert HELD_OUT.isdisjoint(RL_LEVELS.values())


@pytest.mark.parametrize("name", ["updater", "agent", "no-list"])
def test_no_shipped_agent_has_met_a_held_out_setting(name):
    experiment = Experiment([f"--ckpt_path=zoo:cooking/{name}"], "test")
    met = {task.split("/")[-3] for task in experiment.agent.seen_tasks if "builtin" in task}
    assert len(met) > 500 and HELD_OUT.isdisjoint(map(level_options, met))
    assert HELD_OUT.isdisjoint(experiment.data.levels)


def test_the_splits_share_no_style():
    pages = [style.page for split in SPLITS for style in recipe_styles("prose", split)]
    assert len(pages) == len({*pages}) > 700


@pytest.mark.parametrize("split", SPLITS)
def test_a_style_tells_the_whole_recipe_and_changes_nothing_else(split):
    (level,) = levels_of("any+go9")
    for seed, style in enumerate(recipe_styles("prose", split)):
        listed, prose = (builtin_game(level, "all", seed, styles) for styles in ((), [style]))
        games = CookingGame(listed.scenario), CookingGame(prose.scenario)
        page = next(e for e in prose.scenario.layout.entities if e.id == "cookbook").description
        assert prose.task == listed.task and not re.search(r"[][{}]", page)
        for food, *states in prose.scenario.recipe:
            assert food.replace("_", " ") in page.lower()
            assert all(re.search(SIGNS[s], page.lower()) for s in states if s in SIGNS), page
        for command in listed.walkthrough[: listed.walkthrough.index("examine cookbook") + 1]:
            replies = [game.send(command) for game in games]
        assert replies[0] != replies[1] and games[0].seen_graph() == games[1].seen_graph()


def test_steps_are_told_by_food_or_by_verb():
    joints = ", ", " and "
    steps = "{cut} the {food}", "{cook} the {food}", "{cut} and {cook} the {food}", "add {food}"
    style = RecipeStyle("{steps}.", "", joints, ("; ", "; "), *steps)
    scenario = builtin_game(level_options(2), "train", 0).scenario
    ((food, cooking, cut),) = scenario.recipe
    pages = set()
    for seed in range(20):
        entities = rewritten(scenario, style, Random(seed)).layout.entities
        pages |= {entity.description for entity in entities if entity.id == "cookbook"}
    food, cut = food.replace("_", " "), {"sliced": "Slice", "diced": "Dice"}.get(cut, "Chop")
    cook = {"fried": "fry", "roasted": "roast"}[cooking]
    assert pages == {f"{cut} and {cook} the {food}.", f"{cut} the {food}; {cook} the {food}."}


def test_a_reading_is_one_step_of_training_and_no_test():
    data = CookingData(1, train_tasks=2, test_tasks=2, recipes="prose", readings=5)
    episodes = rollout(Demonstrator(1), data.make_env(True), data.tasks("train"), transcript=True)
    assert [e.actions == ["examine cookbook"] for e in episodes] == [False] * 2 + [True] * 5
    assert len(data.tasks("test")) == 2 and data.conditions["recipes"] == "prose"


@pytest.mark.parametrize("name", ["agent", "no-list"])
def test_a_shipped_agent_cooks_nothing_that_needs_no_cooking(cli, name):
    games = "--data.levels=recipe2,recipe3,recipe2+cut+go6", "--data.test_tasks=10"
    cli("predict", f"--ckpt_path=zoo:cooking/{name}", *games, "--run_dir=r")
    played = [*map(json.loads, Path("r/predictions.jsonl").read_text().splitlines())]
    assert all(game["won"] and "Ingredients:" in "".join(game["observations"]) for game in played)
    assert not [typed for game in played for typed in game["actions"] if typed.startswith("cook")]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "least"), [("agent", 0.95), ("no-list", 0.9)])
def test_a_shipped_agent_plays_each_of_thirty_settings_and_reads_prose(cli, name, least):
    levels, test = [*chain(*SETTINGS.values())], ("test", f"--ckpt_path=zoo:cooking/{name}")
    games = f"--data.levels={','.join(levels)}", "--data.test_tasks=40"
    cli(*test, *games, "--run_dir=settings")
    assert min(results("settings")["metrics"][f"test/score/{level}"] for level in levels) >= least
    games = "--data.levels=held-out", "--data.test_tasks=100", "--data.recipes=prose"
    cli(*test, *games, "--run_dir=prose")
    assert results("prose")["metrics"]["test/score"] >= 0.9
