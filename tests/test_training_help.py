"""What each kind of agent declares that it was given in training."""

from pathlib import Path

import pytest
import torch
from helpers import few_tasks, results

from lit_rl.experiment.runner import Experiment, load_agent
from lit_rl.replay import NStepAdder
from lit_rl.zoo import find_checkpoint

LIST = "admissible_commands"
COOKING_UPDATER = f"{LIST} seen_graph walkthrough"
QAIT = f"{LIST} answer evidence_reward seen_graph shaped_reward topic word_masks"
ENUMERATOR = "rewarded_programs trigger_words"
UPDATER = "--model.graph_updater.ckpt_path="


def built(config, *options):
    return Experiment(["-c", config, *few_tasks(config), *options]).agent


def edited(source, path, change=lambda ours: None):
    """As format 1 stored it, with no record of its training help, and then changed."""
    checkpoint = torch.load(find_checkpoint(source), weights_only=True)
    for part in (checkpoint["lit_rl"], *checkpoint["lit_rl"]["spec"].get("stages", {}).values()):
        part.pop("training_help", None)
    change(checkpoint["lit_rl"])
    torch.save(checkpoint, path)
    return path


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("cooking/random", ""),
        ("cooking/small-tr-dqn", LIST),  # Its bonuses are listed, with a weight of 0.
        ("cooking/no-list", f"{COOKING_UPDATER} shaped_reward"),
        ("cooking/small-gata-og", f"{LIST} walkthrough"),
        ("cooking/seen-graph", f"{LIST} seen_graph shaped_reward"),
        ("qait/small-dqn", "answer description evidence_reward state_reward word_masks"),
        ("imrc/quick --model.adder.rewards={score:1}", "answer"),
        (
            "imrc/quick --model.adder.rewards={score:1} "
            "--model.answers.needs=sufficient_information",
            "answer evidence_reward",
        ),
        ("mapo/quick --data.triggers=false", "rewarded_programs shaped_reward"),
        ("mapo/quick --model.objective=reinforce", "shaped_reward"),
        ("brain-coder/quick", ""),
        ("rl2/quick", ""),
        ("sketches/master", "goal sketch sub_policies"),
        ("l3/regex-meta", "answer"),
        ("l3/regex-multitask", "answer task_id"),
        ("l3/minicraft", "demonstrations training_descriptions"),
        ("l3/minicraft-scratch", ""),
    ],
)
def test_a_config_declares_what_its_training_is_given(arguments, expected):
    words = [word.replace("score:", "score: ") for word in arguments.split()]
    assert built(*words).training_help == sorted(expected.split())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cooking/updater", COOKING_UPDATER),
        ("cooking/no-list", f"{COOKING_UPDATER} shaped_reward"),
        ("qait/agent", QAIT),
        ("imrc/scratch", "answer evidence_reward shaped_reward"),
        ("mapo/wtq", f"{ENUMERATOR} shaped_reward"),
        ("mapo/wtq-ranker", f"{ENUMERATOR} enumerated_programs"),
        ("mapo/everyday", f"{ENUMERATOR} enumerated_programs outlines"),
        ("sketches/craft", "goal sketch"),
        ("l3/regex", "answer training_descriptions"),
    ],
)
def test_a_zoo_agent_declares_it_though_its_file_does_not(name, expected):
    assert load_agent(edited(f"zoo:{name}", "a.ckpt")).training_help == sorted(expected.split())


def test_a_reward_part_that_only_favours_episodes_is_help_too():
    assert NStepAdder().training_aids == set()
    assert NStepAdder(mark="sufficient_information").training_aids == {"evidence_reward"}


def test_a_stage_carries_what_its_checkpoint_records():
    path = edited("zoo:cooking/updater", "mine.ckpt", lambda ours: ours.update(training_help=["x"]))
    agent = built("cooking/quick", UPDATER + path)
    assert agent.stages["graph_updater"]["training_help"] == ["x"]
    assert agent.training_help == [LIST, "shaped_reward", "x"]


def test_an_updater_taken_from_an_older_agent_brings_its_help_and_not_the_agents():
    older = edited("zoo:cooking/agent", "old.ckpt")
    stage = built("cooking/quick", UPDATER + older).stages["graph_updater"]
    assert stage["training_help"] == COOKING_UPDATER.split()


def test_an_older_stage_whose_file_may_have_changed_admits_what_it_cannot_know():
    def move_updater(ours):
        ours["spec"]["stages"]["graph_updater"]["ckpt_path"] = "gone"
        ours["config"]["model"]["init_args"]["graph_updater"]["init_args"]["ckpt_path"] = "gone"

    agent = load_agent(edited("zoo:cooking/no-list", "old.ckpt", move_updater))
    assert agent.training_help == ["seen_graph", "shaped_reward", "unrecorded"]
    assert "training_help" not in agent.stages["graph_updater"]


def test_a_foreign_player_is_not_imported_to_learn_its_help(monkeypatch):
    Path("their_player.py").write_text("raise SystemExit('it was imported')")
    monkeypatch.syspath_prepend(".")

    def swap_player(ours):
        ours["config"]["model"]["init_args"]["player"] = {"class_path": "their_player.Player"}

    agent = built("cooking/quick", UPDATER + edited("zoo:cooking/updater", "a.ckpt", swap_player))
    assert agent.stages["graph_updater"]["training_help"] == ["seen_graph", "unrecorded"]


def test_a_test_with_other_submodules_states_what_the_weights_were_trained_with(cli):
    def tested(*options):
        few = "--data.levels=1", "--data.test_tasks=1", "--data.max_steps=2"
        cli("test", "--ckpt_path=zoo:cooking/seen-graph", *few, *options, "--run_dir=run")
        return results("run")["conditions"]["training_help"]

    policy = [LIST, "seen_graph", "shaped_reward"]
    assert tested("--model.graph_updater=lit_rl.modules.NoGraph") == policy
    learned = "--model.graph_updater=lit_rl.agents.TrainedUpdater", UPDATER + "zoo:cooking/updater"
    assert tested(*learned) == [*policy, "walkthrough"]
