"""Gymnasium both ways, a user's own classes, and the contract checker."""

import json
import pkgutil
import shutil
import sys
import warnings
from pathlib import Path

import corridor
import gymnasium
import numpy as np
import pytest
from errands import Errands
from gymnasium.utils.env_checker import check_env
from helpers import ROOT, results, skip_without_java, smallest
from lit_rl.datamodules.alfworld import AlfworldData
from lit_rl.datamodules.alfworld.games import AlfworldGames
from lit_rl.datamodules.control import ControlData
from lit_rl.datamodules.craft import SketchData
from lit_rl.datamodules.described.datamodule import PuzzleData
from lit_rl.datamodules.gym import GymData
from lit_rl.datamodules.gym.worlds import NUMERIC_WORLDS, WORLDS

from lit_rl.core.errors import UserError
from lit_rl.experiment.shipped import read_configs, shipped_configs

LIST = "admissible_commands"
ERRANDS = [
    "-c",
    "gym/text",
    "--data.env=errands.Errands",
    "--data.max_score=2",
    "--data.max_steps=12",
]


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[pytest.mark.slow] * ("Science" in n)) for n in WORLDS | NUMERIC_WORLDS],
)
def test_each_world_passes_gymnasiums_checker(name, request):
    options = {
        **dict.fromkeys(["lit_rl/Imrc-v1", "lit_rl/Tables-v1"], {"dataset": "builtin"}),  # noqa: RUF024
        "lit_rl/Bf-v1": {"task": "add"},
        "lit_rl/Alfworld-v1": {"dataset": "builtin", "train_tasks": 6},
        "lit_rl/ScienceWorld-v1": {"names": "boil"},
    }.get(name, {})
    if name == "lit_rl/TextWorld-v1":
        options = {"games": request.getfixturevalue("cooking_files")[0].parent}
    skip_without_java(name.lower())
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(name, render_mode="ansi", **options).unwrapped)


def test_every_world_of_a_shipped_config_is_registered():
    parts = (part.get("data", {}) for name in shipped_configs() for _, part in read_configs(name))
    worlds = {pkgutil.resolve_name(data["class_path"]) for data in parts if "class_path" in data}
    worlds = {world for world in worlds if not issubclass(world, PuzzleData)}  # They have one step.
    registered = WORLDS | NUMERIC_WORLDS
    assert worlds - {GymData, ControlData, SketchData} == {
        *map(pkgutil.resolve_name, registered.values()),
        AlfworldData,
    } - {AlfworldGames}


def test_through_gymnasium_a_walkthrough_wins_and_only_asked_for_help_is_given():
    env = gymnasium.make("lit_rl/Cooking-v1", levels=[2], split="test", labels=["walkthrough"])
    observation, info = env.reset(options={"task": 7})
    assert info["task"] == env.unwrapped.tasks[7].id and LIST not in info
    assert observation["goal"] in observation["text"]
    *_, (_, reward, terminated, truncated, last) = map(env.step, info["walkthrough"])
    assert (reward, terminated, truncated, last["outcome"]["score"]) == (1, True, False, 1)
    with pytest.raises(UserError, match="call reset"):
        env.step("look")


def test_a_registered_world_comes_back_in_by_its_id(cli):
    options = json.dumps({"levels": [1], "split": "valid", "labels": [LIST]})
    named = "--data.env=lit_rl.datamodules.gym:lit_rl/Cooking-v1", f"--data.options={options}"
    cli("test", "-c", "gym/random", *named, "--data.test_tasks=4", "--run_dir=run")
    assert results("run")["metrics"]["test/score"] > 0


@pytest.mark.parametrize(
    ("rate", "low", "high"), [(0.01, 0.8, 1), (0, 0, 0.45)], ids=["learns", "control"]
)
def test_a_users_environment_trains_by_class_path(cli, rate, low, high):
    short = ["--trainer.max_epochs=1", f"--collector.updates_per_epoch={400 if rate else 10}"]
    cli(
        "fit",
        *ERRANDS,
        *short,
        f"--model.learning_rate={rate}",
        "--model.epsilon=0.4",
        "--run_dir=run",
    )
    cli("test", "--ckpt_path=run/checkpoints/best.ckpt", "--run_dir=run")
    assert low <= results("run")["metrics"]["test/score"] <= high


def test_classes_in_the_working_directory_need_no_install(cli, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    shutil.copy(ROOT / "docs/examples/errands.py", "my_world.py")
    shutil.copy(ROOT / "docs/examples/word_match.py", "my_parts.py")
    options = [
        *ERRANDS,
        "--data.env=my_world.Errands",
        "--model.command_generator=my_parts.WordMatch",
    ]
    assert cli("check", *options).out.count("ok  ") == 9 and not Path("runs").exists()
    cli(
        "fit",
        *options,
        "--trainer.max_epochs=1",
        "--collector.updates_per_epoch=5",
        "--run_dir=run",
    )
    cli("test", "--ckpt_path=run/checkpoints/best.ckpt", "--run_dir=run")
    assert results("run")["conditions"]["help"] == [LIST]


@pytest.mark.parametrize(
    "name",
    [n for n in shipped_configs() if n.endswith(("/quick", "/archive", "/cem", "/navigation"))],
)
def test_every_system_keeps_the_contracts(cli, name):
    assert cli("check", "-c", name, *smallest(name)).out.count("ok  ") == 9


def wrap(owner, name, change):
    """A patch that passes the method's result, and its arguments, through `change`."""
    real = getattr(owner, name)
    return owner, name, lambda *given, **named: change(real(*given, **named), *given)


COUNTER = iter(range(10**6))
FAULTS = {
    "share 6 tasks": wrap(
        corridor.CorridorData,
        "tasks",
        lambda tasks, *_: [t._replace(id=str(t.seed)) for t in tasks],
    ),
    "the spec holds more": (corridor.CorridorData, "spec", {"places": 6, "more": np.zeros(1)}),
    "has not ended": wrap(
        corridor.Corridor, "step", lambda made, *_: (0, 0.0, False, False, made[4])
    ),
    "score is not finite": wrap(
        corridor.Corridor, "step", lambda made, *_: (made[0], np.nan, *made[2:])
    ),
    "another observation": wrap(
        corridor.Corridor, "reset", lambda made, *_: (next(COUNTER) % 5, made[1])
    ),
    "alone, valid-0 has at step 0 another action": wrap(
        corridor.Walker,
        "act",
        lambda made, _, __, rows, ___: type(made)([len(rows) == 1] * len(rows), made.choices),
    ),
    "other items a second time": wrap(
        corridor.NStepAdder,
        "__call__",
        lambda items, *_: items | {"reward": items["reward"] + next(COUNTER)},
    ),
    "another sample": (corridor.RingBuffer, "load_state_dict", lambda *_: None),
    "depends on no parameter": wrap(
        corridor.TableAgent, "training_step", lambda loss, *_: loss.detach()
    ),
    "must be a scalar": wrap(corridor.TableAgent, "training_step", lambda loss, *_: loss[None]),
    "ZeroDivisionError: division by zero (": wrap(corridor.TableAgent, "collate", lambda *_: 1 / 0),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_the_checker_names_each_broken_promise(cli, monkeypatch, cause):
    monkeypatch.setattr(*FAULTS[cause])
    assert cause in cli("check", *corridor.ARGUMENTS, status=1).out.partition("FAILED")[2]


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        (wrap(Errands, "step", lambda made, *_: made[:4]), "must return (observation, reward,"),
        (wrap(Errands, "reset", lambda made, *_: made[0]), "must return (observation, info)"),
        (wrap(Errands, "step", lambda made, *_: (made[0], None, *made[2:])), "no number"),
        ((Errands, "observation", lambda _: 3), "of type int"),
        ((Errands, "info", lambda _: {}), f"needs info['{LIST}']"),
        ((Errands, "info", lambda _: {LIST: "look"}), "must list one str or more"),
    ],
)
def test_an_environment_that_breaks_its_contract_gets_one_line(refused, monkeypatch, patch, cause):
    monkeypatch.setattr(*patch)
    assert cause in refused("fit", *ERRANDS)


def test_an_environment_must_be_named_and_found(refused):
    assert "--data.env" in refused("fit", "-c", "gym/text")
    for name in ("errands.Errand", "Nowhere-v0", "no_such_module.Env"):
        assert f"environment {name}" in refused("fit", *ERRANDS, f"--data.env={name}")
