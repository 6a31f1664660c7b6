import itertools
import random

import pytest
from lit_rl.datamodules.cooking import CookingData
from lit_rl.datamodules.cooking.catalogue import FOODS, preparations
from lit_rl.datamodules.cooking.generator import generate
from lit_rl.datamodules.cooking.options import LEVELS, GameOptions, level_name, level_options
from lit_rl.datamodules.cooking.seeds import builtin_seeds, textworld_seeds
from lit_rl.datamodules.cooking_engine.engine import CookingGame

from lit_rl.core.errors import UserError
from lit_rl.core.splits import SPLITS

EVERY_OPTION = [
    GameOptions(recipe, take, go, *flags)
    for recipe in range(1, 6)
    for take in range(recipe + 1)
    for go in (1, 6, 9, 12)
    for flags in itertools.product([False, True], repeat=4)
]


@pytest.mark.parametrize("foods", ["train", "valid", "test", "all"])
def test_every_option_gives_a_game_that_admissible_commands_win(foods):
    for seed, options in enumerate(EVERY_OPTION):
        scenario = generate(options, foods, seed)
        game = CookingGame(scenario)
        assert sum(entity.kind == "room" for entity in scenario.layout.entities) == options.go
        assert len(scenario.recipe) == options.recipe
        assert (scenario.layout.capacity is not None) == options.drop
        assert any(entity.open is False for entity in scenario.layout.entities) == options.open
        for command in scenario.walkthrough:
            assert command in game.admissible(), (options, seed, command)
            assert "[" not in game.send(command)
        points = options.take + options.recipe * (options.cook + options.cut) + 2
        assert game.won and game.score == game.max_score == points, (options, seed)


@pytest.mark.parametrize(("level", "points"), [(1, 4), (2, 5), (3, 3), (4, 11)])
def test_the_papers_levels_have_its_scores(level, points):
    assert CookingGame(generate(LEVELS[level], "train", 0)).max_score == points


@pytest.mark.parametrize(
    "mistake", ["eat {food}", "{wrong_cut} {food} with knife", "cook {food} with oven. again"]
)
def test_spoiling_an_ingredient_loses(mistake):
    scenario = generate(GameOptions(take=1, cut=True), "train", 1)
    game, (ingredient,) = CookingGame(scenario), scenario.recipe
    food = ingredient.food.replace("_", " ")
    game.send(f"open fridge. take knife. take {food}")
    assert (game.score, game.lost) == (1, False)
    wrong_cut = "dice" if ingredient.cut != "diced" else "chop"
    assert "*** You lost! ***" in game.send(mistake.format(food=food, wrong_cut=wrong_cut))
    assert (game.score, game.won, game.lost) == (1, False, True)
    assert game.send("look") == "The game is over."


def test_a_point_is_paid_once():
    scenario = generate(GameOptions(take=1), "train", 0)
    game, food = CookingGame(scenario), scenario.recipe[0].food.replace("_", " ")
    game.send(f"take {food}. drop {food}. take {food}")
    assert game.score == 1


def test_a_seed_fixes_the_game_and_leaves_the_global_generator_alone():
    state = random.getstate()
    assert generate(LEVELS[4], "train", 5) == generate(LEVELS[4], "train", 5)
    assert len({CookingGame(generate(LEVELS[4], "train", s)).opening for s in range(50)}) == 50
    assert random.getstate() == state


def test_held_out_foods_and_preparations_never_occur_in_training():
    training = {(food, way) for food in FOODS for way in preparations(food, "train")}
    assert all(food.split == "train" for food, _ in training)
    for split in ("valid", "test"):
        held_out = {(food, way) for food in FOODS for way in preparations(food, split)}
        assert all(len(preparations(food, "all")) == 1 for food, _ in training & held_out)
    games = [generate(LEVELS[4], "train", seed) for seed in range(200)]
    names = {entity.name for game in games for entity in game.layout.entities}
    assert {food.split for food in FOODS if food.name in names} == {"train"}


@pytest.mark.parametrize("seeds", [builtin_seeds, textworld_seeds])
def test_splits_share_no_seed(seeds):
    drawn = [seed for split in SPLITS for seed in itertools.islice(seeds(split), 3000)]
    assert len(set(drawn)) == len(drawn)


def test_the_vocabulary_comes_from_training_games_alone():
    data = CookingData()
    data._load = lambda split, load=data._load: load({"train": "train"}[split])
    assert {"kitchen", "knife", "stove"} <= set(data.spec["names"])
    assert not {food.name for food in FOODS} & set(data.spec["names"])


def test_levels_are_read_in_every_spelling():
    assert level_options(4) == level_options("level-4") == level_options("rl-9")
    assert level_name(level_options("cut+recipe2")) == "recipe2+take0+go1+cut"
    assert all(level_options(level_name(options)) == options for options in EVERY_OPTION)


@pytest.mark.parametrize("level", ["5", "recipe6", "take2", "go7", "cook1", "", "recipe"])
def test_an_impossible_level_is_refused(level):
    with pytest.raises(UserError):
        level_options(level)
