from copy import deepcopy
from functools import partial

import pytest
import torch
from threadpoolctl import threadpool_info
from torch import nn

from lit_rl.agents import PPO
from lit_rl.core.errors import NotFiniteError
from lit_rl.core.layout import Layout
from lit_rl.nn.policy_networks import Gru, Mlp
from lit_rl.systems.control.base import Steps
from lit_rl.systems.control.baselines import NeuralBaseline, ValueHead
from lit_rl.systems.control.closed_form import ClosedForm, like_torch


class ByAutograd(PPO):
    pass


def agent_of(kind=PPO, continuous=False, **options):
    torch.manual_seed(0)
    agent = kind(Layout(5, False, 3, continuous, 10).spec(), **options)
    for weights in agent.parameters():  # The heads start at about 0.
        nn.init.normal_(weights, std=0.3)
    agent.configure_optimizers()
    return agent


@torch.no_grad()
def steps_of(agent, count=40):
    """As if another policy had played, so that ratios are clipped on both sides."""
    observations = torch.randn(count, 1, 5)
    actions = agent.policy.distribution(agent.policy.network(observations).actions).sample()
    drift, advantages, targets = torch.randn(3, count, 1)
    log_probs = agent.policy.evaluate_actions(observations, actions).log_probs + 0.3 * drift
    return Steps(observations, actions, log_probs, advantages, targets, torch.ones(count, 1) > 0)


@pytest.mark.parametrize("continuous", [False, True])
@pytest.mark.parametrize("entropy_weight", [0.0, 0.3])
@pytest.mark.parametrize(("hidden", "activation"), [([8, 6], "tanh"), ([7], "relu"), ([], "tanh")])
def test_the_losses_and_gradients_are_autograds(continuous, entropy_weight, hidden, activation):
    network = partial(Mlp, hidden=hidden, activation=activation)
    baseline = partial(NeuralBaseline, network=network)
    agent = agent_of(continuous=continuous, network=network, baseline=baseline)
    batch = steps_of(agent)
    policy_loss, value_loss, log_ratios = agent.minibatch_losses(batch, None, entropy_weight)
    (policy_loss + 0.7 * value_loss).backward()
    assert 0.2 < (log_ratios.expm1().abs() > agent.clip).float().mean() < 0.8
    expected = {name: weights.grad for name, weights in agent.named_parameters()}
    agent.zero_grad()

    closed_form = ClosedForm.of(agent.policy, agent.baseline)
    found = closed_form.backward(batch, agent.clip, entropy_weight, 0.7)
    torch.testing.assert_close(found, (policy_loss, value_loss, log_ratios))
    torch.testing.assert_close({n: w.grad for n, w in agent.named_parameters()}, expected)


@pytest.mark.parametrize("continuous", [False, True])
def test_a_subclass_learns_and_logs_the_same_by_autograd(continuous, monkeypatch):
    options = {"minibatch_size": 16, "passes": 3, "entropy_weight": 0.1, "continuous": continuous}
    found = []
    for kind, unused in ((PPO, (PPO, "minibatch_losses")), (ByAutograd, (ClosedForm, "backward"))):
        agent = agent_of(kind, optimizer=partial(torch.optim.SGD, lr=0.1), **options)
        with monkeypatch.context() as patches:
            patches.delattr(*unused)
            agent.improve(steps_of(agent))
        found.append((dict(agent.named_parameters()), agent.take_recorded()))
    torch.testing.assert_close(*found, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(
    "change",
    [
        lambda agent: agent.double(),
        lambda agent: agent.to("meta"),
        lambda agent: agent.policy.network.head.requires_grad_(False),
        lambda agent: agent.policy.network.head.weight.register_hook(torch.neg),
        lambda agent: agent.policy.network.body.extend([nn.Dropout(), nn.Tanh()]),
        lambda agent: agent.policy.network.body.__setitem__(1, nn.GELU()),
        lambda agent: nn.utils.parametrizations.weight_norm(agent.baseline.network.body[0]),
        lambda agent: setattr(agent.baseline, "network", agent.policy.network),
    ],
)
def test_changed_networks_are_left_to_autograd(change):
    agent = agent_of()
    assert ClosedForm.of(agent.policy, agent.baseline)
    change(agent)
    assert ClosedForm.of(agent.policy, agent.baseline) is None


@pytest.mark.parametrize("options", [{"network": Gru}, {"baseline": ValueHead}])
def test_other_networks_are_left_to_autograd(options):
    agent = agent_of(**options)
    assert ClosedForm.of(agent.policy, agent.baseline) is None


def test_mixed_precision_is_left_to_autograd():
    agent = agent_of()
    with torch.autocast("cpu"):
        assert ClosedForm.of(agent.policy, agent.baseline) is None


@pytest.mark.filterwarnings("error")
def test_an_overflow_stops_the_run_and_changes_no_weight():
    agent = agent_of()
    steps, before = steps_of(agent), deepcopy(dict(agent.named_parameters()))
    with pytest.raises(NotFiniteError):
        agent.improve(steps._replace(log_probs=steps.log_probs - 1000))
    torch.testing.assert_close(dict(agent.named_parameters()), before, rtol=0, atol=0)


def test_numpy_takes_no_more_threads_than_torch(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 1)
    with like_torch():
        pools = [pool for pool in threadpool_info() if "numpy" in pool["filepath"]]
    if not pools:
        pytest.skip("this NumPy has no thread pool of its own")
    assert all(pool["num_threads"] == 1 for pool in pools)
