"""The policy learners on text, where a command generator is the policy."""

from functools import partial

import numpy as np
import pytest
import torch
from helpers import FEW_ERRANDS, FEW_GAMES, results, same, training_state
from lit_rl.datamodules.control import ControlData
from lit_rl.datamodules.cooking import CookingData
from lit_rl.datamodules.gym import GymData

import lit_rl
from lit_rl.agents import PPO, TRPO, PlanningPPO, Reinforce
from lit_rl.core import UserError
from lit_rl.modules import Composer, GataScorer, Rainbow, TextScorer, WordSlots

ERRANDS = {"data.env": "errands.Errands", "data.max_score": 2, "data.max_steps": 12}
BRIEF = ["--collector.episodes=4", "--collector.updates_per_epoch=2", "--data.max_steps=4"]


@pytest.fixture(scope="module")
def errands():
    return GymData("errands.Errands", max_steps=3, valid_tasks=6)


@pytest.fixture(scope="module")
def cooking():
    return CookingData(levels=[1], train_tasks=2, valid_tasks=2, test_tasks=2, train_max_steps=3)


def played(agent, data, tasks, seeds=0):
    stream = agent.streams["fresh"]
    stream.add(agent.collect(data.make_env(True), tasks, seeds))
    return stream.batch(None)


@pytest.mark.parametrize(("rate", "low", "high"), [(0.004, 0.85, 1), (0, 0, 0.3)])
def test_ppo_learns_errands_and_does_not_without_updates(rate, low, high):
    options = {"trainer.max_epochs": 1, "data.valid_tasks": 2, "model.learning_rate": rate}
    options["collector.updates_per_epoch"] = 40 if rate else 5
    experiment = lit_rl.build("gym/ppo", ERRANDS | options | {"run_dir": "run"})
    experiment.fit()
    found = experiment.test()
    assert low <= found["metrics"]["test/score"] <= high
    assert found["conditions"]["help"] == ["admissible_commands"]


def test_each_step_is_a_softmax_over_its_commands_alone(errands):
    torch.manual_seed(0)
    agent = PPO(errands.spec)
    trials = played(agent, errands, errands.tasks("valid"))
    generator = agent.policy.command_generator
    assert not trials.mask.all()
    found = agent.policy.evaluate_actions(trials.inputs[:, :-1], trials.actions)
    for row, time in trials.mask.nonzero().tolist():
        view = trials.inputs.views[trials.inputs.places[row, time].item()]
        scores = generator(generator.collate(view[None]))[0]
        log_p = scores.log_softmax(0)
        expected = log_p[trials.actions[row, time]], -(log_p.exp() * log_p).sum(), scores.mean()
        given = found.log_probs[row, time], found.entropy()[row, time], found.features[row, time, 0]
        torch.testing.assert_close(given, expected)


def test_commands_are_drawn_with_the_probabilities_that_the_loss_assumes(errands):
    torch.manual_seed(0)
    agent, count = Reinforce(errands.spec), 1000
    agent.policy.command_generator.head.weight.data *= 4
    trials = played(agent, errands, errands.tasks("valid")[:1] * count, np.arange(count))
    first = agent.policy.evaluate_actions(trials.inputs[:1, :1], trials.actions[:1, :1])
    assumed = first.distribution().base_dist.probs[0, 0].tolist()
    assert max(assumed) - min(assumed) > 0.15
    drawn = trials.actions[:, 0].bincount(minlength=len(assumed)) / count
    assert drawn.tolist() == pytest.approx(assumed, abs=0.05)


def test_a_command_in_slots_is_one_action(cooking):
    torch.manual_seed(0)
    agent = Reinforce(cooking.spec, command_generator=WordSlots)
    trials = played(agent, cooking, cooking.tasks("valid"))
    generator = agent.policy.command_generator
    found = agent.policy.evaluate_actions(trials.inputs[:1, :1], trials.actions[:1, :1])
    log_p = generator(generator.collate(trials.inputs.views[:1]))[0].log_softmax(1)
    torch.testing.assert_close(found.log_probs[0, 0], log_p[range(5), trials.actions[0, 0]].sum())
    agent.configure_optimizers()
    agent.update({"fresh": trials._replace(rewards=torch.rand_like(trials.rewards))})
    assert agent.take_recorded()["gradient_norm"] > 0


def test_a_resume_is_exact(cli):
    fit = "fit", "-c", "gym/ppo", *FEW_ERRANDS, *BRIEF
    cli(*fit, "--trainer.max_epochs=2", "--run_dir=whole")
    cli(*fit, "--trainer.max_epochs=1", "--run_dir=run")
    assert not same(training_state("whole"), training_state("run"))
    cli("fit", "--ckpt_path=run/checkpoints/last.ckpt", "--trainer.max_epochs=2")
    assert same(training_state("whole"), training_state("run"))


def test_a_checkpoint_carries_the_trained_graph_updater(cli):
    model = [
        "--model=lit_rl.agents.PPO",
        "--model.command_generator=lit_rl.modules.GraphScorer",
        "--model.graph_updater=lit_rl.agents.TrainedUpdater",
        "--model.graph_updater.ckpt_path=zoo:cooking/updater",
    ]
    data = "--data=lit_rl.datamodules.cooking.CookingData", *FEW_GAMES, "--data.train_max_steps=4"
    on_policy = "--collector.steps_per_update=0", "--collector.warmup_steps=0"
    cli("fit", *model, *data, *BRIEF, *on_policy, "--trainer.max_epochs=1", "--run_dir=run")
    cli("test", "--ckpt_path=run/checkpoints/best.ckpt", "--run_dir=run")
    assert results("run")["metrics"]["test/free_run_f1"] > 0.9
    assert "seen_graph" in results("run")["conditions"]["training_help"]
    assert "seen_graph" not in results("run")["conditions"]["help"]


@pytest.mark.parametrize(
    ("learner", "generator", "cause"),
    [
        (TRPO, None, "on text, use PPO"),
        (PlanningPPO, None, "planning needs a numeric world"),
        (PPO, partial(TextScorer, rainbow=Rainbow(atoms=3)), "options of Q-learning"),
        (PPO, partial(GataScorer, recurrent=True), "a recurrent GataScorer"),
        (PPO, partial(Composer, templates=["go _"]), "probes"),
    ],
)
def test_what_cannot_learn_on_text_is_refused(cooking, learner, generator, cause):
    with pytest.raises(UserError, match=cause):
        learner(cooking.spec, command_generator=generator)


def test_a_command_generator_is_refused_on_vectors():
    with pytest.raises(UserError, match="need text"):
        PPO(ControlData().spec, command_generator=TextScorer)
