"""Dueling, noisy and categorical values, in every command generator."""

import math

import numpy as np
import pytest
import torch

import lit_rl
from lit_rl.losses import categorical_td_loss, chosen_distribution, chosen_value
from lit_rl.losses.categorical import project
from lit_rl.modules import Rainbow
from lit_rl.nn.rainbow import NoisyLinear

SUPPORT = torch.tensor([-1.0, 0.0, 1.0, 2.0])
EVERYTHING = {"dueling": True, "noisy": True, "atoms": 5}
COOKING = {f"data.{split}_tasks": 1 for split in ("train", "valid", "test")}
COOKING |= {"data.generator": "builtin", "data.levels": 1, "data.train_max_steps": 4}
QAIT = {"data.train_max_steps": 4}


def test_a_projection_splits_mass_between_neighbours_and_clips_at_the_ends():
    points, mass = torch.tensor([[-3.0, 0.25, 1.0, 9.0]]), torch.tensor([[0.1, 0.4, 0.3, 0.2]])
    torch.testing.assert_close(project(points, mass, SUPPORT), torch.tensor([[0.1, 0.3, 0.4, 0.2]]))


def test_the_categorical_loss_by_hand():
    taken = torch.tensor([[0.1, 0.2, 0.3, 0.4]] * 2).log().requires_grad_()
    following = torch.tensor([[0.0, 0.0, 0.5, 0.5], [0.0] * 4]).log().requires_grad_()
    r_t, discount_t = torch.tensor([0.5, -1.0]), torch.tensor([0.5, 0.0])
    loss = categorical_td_loss(taken, r_t, discount_t, following, SUPPORT)
    # 1 -> 1 and 2 -> 1.5, so the target is 0.75 at 1 and 0.25 at 2. The second has no next action.
    first = 0.75 * math.log(0.75 / 0.3) + 0.25 * math.log(0.25 / 0.4)
    assert loss.tolist() == pytest.approx([first, -math.log(0.1)])
    loss.sum().backward()
    assert following.grad is None and taken.grad.isfinite().all()


def test_a_confidently_wrong_distribution_has_a_finite_loss():
    outputs = Rainbow(atoms=4).outputs(
        torch.tensor([[[900.0, 0, 0, 0]]]), torch.ones(1, 1, dtype=bool), None
    )
    loss = categorical_td_loss(
        outputs[:, 0], torch.tensor([2.0]), torch.zeros(1), outputs[:, 0], SUPPORT
    )
    assert loss.item() == pytest.approx(900)


def test_an_unused_slot_has_no_share_in_a_value_or_a_distribution():
    action, weights = torch.tensor([[1, 0, 0]]), torch.tensor([[0.5, 0.0, 0.5]])
    q = torch.tensor([[[0.0, 2.0], [99.0, 0.0], [4.0, 0.0]]])
    assert chosen_value(q, action, weights).item() == 3
    p = torch.tensor([[[[0.5, 0.5], [0.2, 0.8]], [[0.9, 0.1]] * 2, [[0.4, 0.6]] * 2]])
    mixed = chosen_distribution(p.log(), action, weights).exp()
    torch.testing.assert_close(mixed, torch.tensor([[0.3, 0.7]]))


def test_a_dueling_mean_is_over_the_real_choices_alone():
    scores, real = torch.tensor([[[1.0], [3.0], [50.0]]]), torch.tensor([[True, True, False]])
    values = Rainbow(dueling=True).outputs(scores, real, torch.tensor([[10.0]]))
    assert values.tolist() == [[9, 11, -math.inf]]


def test_expected_values_keep_absent_choices_out_of_reach():
    rainbow = Rainbow(atoms=3, low=-4, high=-2)
    outputs = rainbow.outputs(torch.zeros(1, 2, 3), torch.tensor([[True, False]]), None)
    assert rainbow.values(outputs)[0].tolist() == pytest.approx([-3, -math.inf])


def test_noise_is_fresh_at_each_call_and_averages_out():
    torch.manual_seed(0)
    layer, inputs = NoisyLinear(4, 3), torch.ones(1, 4)
    draws = torch.cat([layer(inputs) for _ in range(2000)]).detach()
    assert (draws.std(dim=0) > 0.3).all()
    torch.testing.assert_close(draws.mean(dim=0), layer.eval()(inputs)[0], atol=0.05, rtol=0)


@pytest.mark.parametrize(
    "config",
    [
        *("cooking/seen-graph", "cooking/no-list", "cooking/small-tr-drqn"),
        *("cooking/small-lstm-dqn", "qait/small-dqn", "qait/attribute"),
    ],
)
def test_every_generator_trains_all_its_rainbow_layers_and_is_judged_without_noise(config):
    options = {
        "model.command_generator.rainbow": EVERYTHING,
        "model.double": True,
        "init_from": None,
    }
    experiment = lit_rl.build(config, options | (QAIT if "qait" in config else COOKING))
    agent, data, rng = experiment.agent, experiment.data, np.random.default_rng(0)
    agent.epsilon = type(agent.epsilon).of(0.0)
    tasks, env = data.task_source().sample(4, rng), data.make_env(training=True)

    def actions(explore):
        played = (agent.collect if explore else agent.play)(env, tasks)
        return [episode.choices["action"].tolist() for episode in played]

    assert actions(explore=False) == actions(explore=False)
    assert any(actions(explore=True) != actions(explore=True) for _ in range(5))

    stream = agent.streams["replay"]
    for episode in agent.collect(env, tasks):
        stream.buffer.add(stream.adder(episode))
    batch = stream.collate(stream.buffer.sample(8, rng))
    lit_rl.agents.TextDQN.training_step(agent, {"replay": batch}, 0).backward()
    noisy = [p for name, p in agent.command_generator.named_parameters() if "noise" in name]
    assert noisy and all(p.grad.isfinite().all() and p.grad.any() for p in noisy)
