"""The general agent's learners: their losses, what they learn, and what they refuse."""

import json
from math import sqrt
from pathlib import Path

import pytest
import torch
from browser import needs_browser, shown
from helpers import results

import lit_rl
from benchmarks.general import skills
from lit_rl.losses import (
    group_advantages,
    leave_one_out_advantages,
    self_imitation_loss,
    step_group_advantages,
)
from lit_rl.systems.general.exploration import novelty

RETURNS, GROUPS = torch.tensor([1.0, 5, 0, 5, 2, 9]), torch.tensor([7, 3, 7, 3, 7, 4])
RITUAL = f"--data.env={skills.__name__}.Ritual"


def test_a_rollout_is_compared_with_its_own_group_alone():
    assert group_advantages(RETURNS, GROUPS, standardise=False).tolist() == [0, 0, -1, 0, 1, 0]
    assert group_advantages(3 * RETURNS, GROUPS).tolist() == pytest.approx(
        [0, 0, -1, 0, 1, 0], 1e-3
    )
    assert leave_one_out_advantages(RETURNS, GROUPS).tolist() == [0, 0, -1.5, 0, 1.5, 0]


def test_a_step_is_compared_with_those_of_its_group_in_the_same_state():
    found = step_group_advantages(RETURNS, GROUPS, torch.tensor([1, 1, 2, 2, 1, 1]))
    assert found.tolist() == pytest.approx([-sqrt(0.5), 0, 0, 0, sqrt(0.5), 0], 1e-3)


def test_self_imitation_learns_only_from_what_beat_its_value():
    log_probs, values = (torch.tensor(x, requires_grad=True) for x in ([-2.0, -9], [0.5, 3]))
    loss = self_imitation_loss(log_probs, torch.tensor([1.0, 1]), values)
    assert loss.tolist() == [2 * 0.5 + 0.125, 0]
    loss.sum().backward()
    assert log_probs.grad.tolist() == values.grad.tolist() == [-0.5, 0]


def test_novelty_pays_for_rare_kinds_of_step_and_for_long_replies():
    events, words = torch.tensor([3, 3, 3, 3, 5, 0, 0]), torch.tensor([0, 0, 0, 0, 0, 4, 90])
    sentences = torch.tensor([0, 1, 2, 3, 0, 4, 0])
    assert novelty(events, words, sentences, episodes=4).tolist() == [1, 1, 1, 4, 2, 8, 20]


def score(config, world, **options):
    named = {key.replace("__", "."): value for key, value in options.items()}
    experiment = lit_rl.build(config, {"data.env": f"{world.__module__}.{world.__name__}", **named})
    experiment.fit()
    return experiment.test()["metrics"]["test/score"]


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize("advantage", ["gae", slow("grpo"), slow("rloo"), slow("gigpo")])
def test_reward_teaches_a_goals_order_and_a_rate_of_zero_does_not(advantage):
    options = {"model__advantage": advantage, "trainer__max_epochs": 10}
    assert score("gym/agent", skills.Ritual, **options) >= 0.85
    options |= {"model__learning_rate": 0.0, "trainer__max_epochs": 1}
    assert score("gym/agent", skills.Ritual, **options) < 0.4


def test_imitation_learns_two_hops_and_one_sentence_of_memory_cannot():
    options = {"collector__updates_per_epoch": 60, "trainer__max_epochs": 1}
    assert score("gym/imitation", skills.Heirloom, **options) >= 0.95
    assert (
        score("gym/imitation", skills.Heirloom, model__graph_updater__sentences=1, **options) < 0.6
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("config", "bar"), [("gym/agent", 0.85), ("gym/graph", 0.85), ("gym/imitation", 0.95)]
)
@pytest.mark.parametrize("world", skills.WORLDS)
def test_each_skill_is_learned_with_no_option_changed(config, bar, world):
    assert score(config, world) >= bar


@pytest.mark.slow
def test_q_learning_and_the_answerer_work_on_the_same_graph():
    parts = {"graph_updater": "MentionGraph", "command_generator": "MentionScorer"}
    options = {f"model__{key}": f"lit_rl.modules.{name}" for key, name in parts.items()}
    options |= {"collector__updates_per_epoch": 400, "trainer__max_epochs": 2}
    assert score("gym/text", skills.Ritual, **options) >= 0.85
    options |= {"model__answerer": "lit_rl.modules.MentionAnswerer"}
    assert score("gym/questions-dqn", skills.Stables, **options) >= 0.85


def test_imitation_leaves_a_critic_that_reward_can_start_from():
    options = {"collector.updates_per_epoch": 100, "trainer.max_epochs": 1}
    experiment = lit_rl.build("gym/imitation", options | {"data.env": RITUAL.partition("=")[2]})
    experiment.fit()
    (episode,) = experiment.agent.play(
        experiment.data.make_env(False), experiment.data.tasks("test")[:1]
    )
    assert episode.choices["value"].tolist() == pytest.approx([0.95**2, 0.95, 1], abs=0.15)


@pytest.mark.slow
def test_reward_alone_teaches_it_to_read_a_recipe():
    """Whoever guesses the cut scores a half."""
    options = {"data.generator": "builtin", "data.levels": 1, "trainer.max_epochs": 4}
    experiment = lit_rl.build("cooking/general", options)
    experiment.fit()
    assert experiment.test()["metrics"]["test/score"] >= 0.85


def test_predictions_teach_another_agent_and_are_then_left_out_of_its_test(cli, refused):
    brief = RITUAL, "--collector.updates_per_epoch=50", "--trainer.max_epochs=1"
    cli("fit", "-c", "gym/imitation", *brief, "--run_dir=first")
    cli(
        "predict",
        "--ckpt_path=first/checkpoints/best.ckpt",
        "--data.test_tasks=80",
        "--run_dir=first",
    )
    cloning = "fit", "-c", "gym/imitation", *brief, "--model.demonstrations"
    cli(*cloning, "first/predictions.jsonl", "--run_dir=second")
    cli("test", "--ckpt_path=second/checkpoints/best.ckpt", "--run_dir=second")
    conditions = results("second")["conditions"]
    assert results("second")["metrics"]["test/score"] >= 0.9
    assert conditions["left_out"] == {"seen in training": 80}
    assert "demonstrations" in conditions["training_help"]

    record = json.loads(Path("first/predictions.jsonl").read_text().splitlines()[0])
    for text, cause in [
        (json.dumps(record)[:-9], "line 1: not valid JSON, or cut off"),
        ("\n" + json.dumps({"id": record["id"]}), "line 2: needs a task's `id`"),
        (json.dumps(record | {"id": "x"}), "no task with the id x"),
        (json.dumps(record | {"actions": ["sing"]}), "'sing' is not among the admissible"),
    ]:
        Path("bad.jsonl").write_text(text)
        assert cause in refused(*cloning, "bad.jsonl")


class Unlisted(skills.Ritual):
    def expert(self):
        return "dance"


class Numbered(skills.Ritual):
    def expert(self):
        return 2


class Mute(skills.Ritual):
    def commands(self):
        return []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (
            ["gym/imitation", f"--data.env={__name__}.Unlisted"],
            "'dance' is not among the admissible",
        ),
        (["gym/imitation", f"--data.env={__name__}.Numbered"], "must be a str or None, not 2"),
        (["gym/imitation", "--data.env=errands.Errands"], "info['expert_command']"),
        (["gym/agent", f"--data.env={__name__}.Mute"], "must list one str or more"),
        (["gym/agent", RITUAL, "--model.advantage=grpo", "--model.group_size=1"], "2 or more"),
        (
            ["gym/agent", RITUAL, "--model.graph_updater=lit_rl.modules.NoGraph"],
            "reads a MentionGraph",
        ),
    ],
)
def test_a_mistake_gets_one_line(refused, options, cause):
    assert cause in refused("fit", "-c", *options)


def test_the_sample_is_counted_and_reward_goes_on_from_imitation(cli):
    few = (
        RITUAL,
        "--collector.updates_per_epoch=1",
        "--trainer.max_epochs=1",
        "--collector.episodes=2",
    )
    cli("fit", "-c", "gym/imitation", *few, "--run_dir=first")
    cli(
        "fit",
        "-c",
        "gym/agent",
        *few,
        "--init_from=first/checkpoints/best.ckpt",
        "--run_dir=second",
    )
    for run in ("first", "second"):
        cli(
            "test",
            f"--ckpt_path={run}/checkpoints/best.ckpt",
            "--data.test_tasks=2",
            f"--run_dir={run}",
        )
    assert results("first")["cost"]["env_steps"] > 200 > results("second")["cost"]["env_steps"]
    assert results("second")["conditions"]["training_help"] == [
        "admissible_commands",
        "expert_command",
    ]


@needs_browser
def test_the_page_draws_what_the_zoo_agent_believes(cli):
    played = cli(
        "play", "alfworld/heat", "--ckpt_path=zoo:alfworld/agent", "--html=game.html", "--json"
    )
    assert json.loads(played.out.splitlines()[-1])["won"]
    assert "you see a" in shown("game.html", "#2").partition('id="graph"')[2].partition("</svg>")[0]
