"""The rules and the generators of the five worlds."""

import random
from itertools import combinations, product

import numpy as np
import pytest
from lit_rl.datamodules.birds import BirdData
from lit_rl.datamodules.described import Expert
from lit_rl.datamodules.minicraft import MinicraftData
from lit_rl.datamodules.minicraft.env import CRAFT, GOALS, RAW, USE
from lit_rl.datamodules.navigation import NavigationData
from lit_rl.datamodules.navigation.env import DIG, Hunt, TreasureEnv
from lit_rl.datamodules.navigation.maps import LANDMARKS, OFFSETS, WATER
from lit_rl.datamodules.shapeworld import ShapeData
from lit_rl.datamodules.shapeworld.captions import SHAPES, Caption, NounPhrase, Shape, captions
from lit_rl.datamodules.shapeworld.scenes import false_scene, packed, render, true_scene
from lit_rl.datamodules.strings.generator import generate

from lit_rl.acting import rollout
from lit_rl.core.records import Task
from lit_rl.core.splits import SPLITS
from lit_rl.systems.l3.edit_rules import EditRule
from lit_rl.systems.l3.networks.blobs import find_blobs

ROW = np.array([0])
UP, LEFT, DOWN, RIGHT = range(4)


@pytest.mark.parametrize(
    ("rule", "word", "result"),
    [
        (r"()(C)($)@a\2", "cat", "caat"),
        (r"(^)(V.)()@", "about", "out"),
        (r"()(..)()@\2x", "apple", "apxplxe"),
        (r"()(CC)()@\2\2", "string", "ststringng"),
        (r"(^)(z)()@qu", "lazy", "lazy"),
    ],
)
def test_a_rule_edits_every_match_that_overlaps_no_earlier_one(rule, word, result):
    assert str(EditRule.parse(rule)) == rule and EditRule.parse(rule).apply(word) == result


@pytest.mark.parametrize("text", ["", "()()()@a", "()(a+)()@b", r"()(a)()@\3", "($)(a)()@b"])
def test_other_text_is_no_rule(text):
    assert EditRule.parse(text) is None


def test_generated_rules_belong_to_one_split_and_use_z():
    splits = [generate(split, 150) for split in SPLITS]
    rules = [record.rule for records in splits for record in records]
    assert len(set(rules)) == 450 and any("z" in rule for rule in rules)
    for record in splits[0]:
        assert all(
            EditRule.parse(record.rule).apply(word) == result for word, result in record.pairs
        )
        assert (
            len(record.pairs) == 30 and sum(word != result for word, result in record.pairs) >= 15
        )


def test_a_relation_needs_the_margin_to_hold_and_the_wrong_side_to_fail():
    caption = Caption(NounPhrase("red", ""), "to the left of", NounPhrase("", "ellipse"))
    assert str(caption) == "a red shape is to the left of an ellipse ."

    def verdicts(row, column):
        scene = [Shape("cross", "red", (row, column)), Shape("ellipse", "blue", (30, 30))]
        return caption.holds(scene), caption.fails(scene)

    assert verdicts(35, 20) == (True, False) and verdicts(30, 40) == (False, True)
    assert verdicts(30, 28) == verdicts(50, 20) == (False, False)


def test_no_two_captions_mean_the_same_and_every_negative_is_verified():
    every = [caption for split in SPLITS for caption in captions()[split]]
    assert len({caption.meaning for caption in every}) == 3000
    assert max(len(str(caption).split()) for caption in every) == 12
    rng, vague = random.Random(0), Caption(NounPhrase("red", ""), "above", NounPhrase("red", ""))
    for caption, near in product([vague, *every[::60]], (False, True)):
        assert caption.holds(true_scene(caption, rng).things)
        things = false_scene(caption, near, rng).things
        assert caption.fails(things) and not caption.holds(things)


def test_things_lie_inside_and_apart_and_are_found_again_as_blobs():
    rng = random.Random(1)
    scenes = [true_scene(caption, rng) for caption in captions()["valid"][:40]]
    _, facts, counts = find_blobs(render(packed(scenes)), 8)
    for (things, looks), found, count in zip(scenes, facts, counts, strict=True):
        circles = [
            (np.array(thing.place), look.radius) for thing, look in zip(things, looks, strict=True)
        ]
        assert all(min(*place, *(64 - place)) >= radius for place, radius in circles)
        assert all(np.hypot(*(a - b)) >= r + s for (a, r), (b, s) in combinations(circles, 2))
        assert count == len(things) in (4, 5)
        for place, _ in circles:
            assert np.hypot(*(64 * found[:count, 3:] + 0.5 - place).T).min() < 1


def test_each_shape_has_its_area():
    table = np.zeros((len(SHAPES), 5, 9), np.float32)
    table[:, 0] = [(number, 32, 32, 20, 0.4, 2, 1, 1, 1) for number in range(len(SHAPES))]
    areas = render(table)[..., 0].sum(axis=(1, 2)) / 255 / 20**2
    due = 2, 1.584, 1.299, 2.378, 1.997, 0.8 * np.pi, 0.425 * np.pi, np.pi / 2
    assert areas == pytest.approx(due, abs=0.02)


def test_half_of_the_queries_are_true_and_unseen_captions_are_unseen():
    data = ShapeData()
    assert np.mean(data.fold("test").labels) == 0.5
    assert not {*data.fold("test").hints} & {*data.fold("train").hints, *data.fold("valid").hints}
    assert {*ShapeData(captions="same").fold("test").hints} <= {*data.fold("train").hints}


def test_bird_classes_and_pictures_are_not_shared():
    data = BirdData()
    assert [len(data.classes[split]) for split in SPLITS] == [100, 50, 50]
    assert len({name for names in data.classes.values() for name in names}) == 200
    owner = {b.features.tobytes(): name for name, birds in data.birds.items() for b in birds}
    for number in range(100):
        puzzle, (label,), *_ = data.problem("test", number, None)
        pictures = [features.tobytes() for features in (*puzzle.inputs, *puzzle.queries)]
        names = [owner[picture] for picture in pictures]
        assert len({*pictures}) == 5 and {*names} <= {*data.classes["test"]}
        assert len({*names[:4]}) == 1 and (names[4] == names[0]) == label


def hunt(actions):
    """From the only grass, at (4, 4). A star is on its left, and all else is water."""
    grid = np.full((10, 10), WATER)
    grid[4, 4], grid[4, 3] = 0, 2
    env = TreasureEnv(lambda _: ("", 0), lambda _: [Hunt(grid, (4, 3))])
    first = env.reset([Task("hunt")], ())
    return first, [env.step(ROW, [action]) for action in actions]


@pytest.mark.parametrize(
    ("actions", "rewards"),
    [
        ([LEFT, DIG], [0, 3]),
        ([DIG], [0]),
        ([UP, UP, UP], [-1, -1, -1]),
        ([UP, LEFT, DOWN, DOWN, RIGHT, UP, LEFT, DIG], [-1, -1, 0, -1, -1, 0, 0, 3]),
    ],
)
def test_water_costs_three_wet_steps_drown_and_digging_ends_a_hunt(actions, rewards):
    steps = hunt(actions)[1]
    assert [step.rewards["score"][0] for step in steps] == rewards
    assert [step.terminated[0] for step in steps] == [False] * (len(actions) - 1) + [True]


def test_a_hunt_is_cut_off_after_fifty_steps_and_its_windows_follow_the_agent():
    first, steps = hunt([LEFT, RIGHT] * 25)
    assert [step.truncated[0] for step in steps] == [False] * 49 + [True]
    far, near = first.observations.reshape(2, 5, 5, 14)
    assert np.argwhere(near[..., 1]).tolist() == [[2, 1]] and near[2, 2, 0] == 1
    assert np.argwhere(far[..., 1]).tolist() == [[2, 2]] and near[..., 11].sum() == 23
    assert near[1, 3, 12:] == pytest.approx([0.3, 0.5])


def test_held_out_concepts_occur_in_no_training_task_and_goals_are_dry():
    data = NavigationData(train_tasks=200)
    names = [{task.name for task in data.tasks(split)} for split in SPLITS]
    assert [*map(len, names)] == [18, 6, 6] and len(set.union(*names)) == 30
    assert {*data.spec["words"]} >= {*LANDMARKS}
    for task in data.tasks("test"):
        (landmark, offset), hunts = data._hunts[task.id]
        for grid, goal in hunts:
            assert grid[goal] != WATER
            assert grid[*np.subtract(goal, OFFSETS[offset])] == LANDMARKS.index(landmark) + 2


@pytest.mark.parametrize(("world", "least"), [(NavigationData, 2.8), (MinicraftData, 0.97)])
def test_the_expert_nearly_always_wins(world, least):
    data = world()
    tasks = [task._replace(seed=seed) for task in data.tasks("test") for seed in range(10)]
    assert rollout(Expert(), data.make_env(False), tasks).outcomes["score"].mean() > least


def test_minicraft_takes_what_is_faced_and_crafts_the_first_recipe_that_it_can():
    data = MinicraftData()
    goals = [{task.group for task in data.tasks(split)} for split in SPLITS]
    assert [*map(len, goals)] == [15, 3, 7] and set.union(*goals) == {*GOALS}
    env, ladder = data.make_env(False), "ladder(wood_oak, grass)"
    env.reset([Task("ladder", group=ladder)], ())
    env.maps[:], env.places[:] = 0, (0, 3)
    for place, name in ((0, 4), "wood_oak"), ((0, 2), "grass"), ((1, 3), "ore_iron"):
        env.maps[0, *place, RAW.index(name)] = 1
    for action in (2, USE, 0, USE, 1, USE, 3, USE):  # The edge and the items block every move.
        step = env.step(ROW, [action])
    assert env.places.tolist() == [[0, 3]] and env.held.sum() == 3
    assert step.observations.shape == (1, 380) and not env.step(ROW, [CRAFT]).terminated[0]
    held = [name for name, count in zip(GOALS, env.held[0], strict=True) if count]
    assert held == ["grass", "shovel(wood_oak, ore_iron)"]
    env.held[0, RAW.index("wood_oak")] = 1
    step = env.step(ROW, [CRAFT])
    assert step.terminated[0] and step.rewards["score"][0] == 1


def test_the_published_split_of_birds_validates_on_ten_of_its_hundred_test_classes():
    ours, published = BirdData().classes, BirdData(published_split=True).classes
    assert published["train"] == ours["train"] and published["test"] == ours["valid"] + ours["test"]
    assert published["valid"] == published["test"][:10]
