"""Networks, the fresh stream and each learner's update."""

import copy
from functools import partial

import numpy as np
import pytest
import torch
from lit_rl.datamodules.control import (
    ControlData,
    PointNavigation,
    SampledTasks,
    TabularMdps,
    TrialData,
)
from torch.distributions import kl_divergence

from lit_rl.agents import PPO, TRPO, CrossEntropyMethod, Reinforce
from lit_rl.core.draws import softmax_choices
from lit_rl.modules import (
    Baseline,
    Gru,
    LinearBaseline,
    Mlp,
    ReluGru,
    SlotMemory,
    ValueHead,
    ZeroBaseline,
)
from lit_rl.systems.control.trpo import conjugate_gradient

MDPS = partial(TrialData, partial(TabularMdps, 3, 2, 4), episodes=3)
RAGGED = partial(TrialData, partial(SampledTasks, "corridors.Corridors", horizon=5), episodes=3)
POINTS = partial(TrialData, partial(PointNavigation, 4), episodes=2)


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def batch(agent, data, count=6, rounds=1):
    """Each round plays the same tasks."""
    stream = agent.streams["fresh"]
    for seed in range(rounds):
        episodes = agent.collect(data.make_env(True), data.tasks("valid")[:count], seed)
        stream.buffer.add(*stream.items(episodes))
    trials = stream.collate(stream.buffer.sample(1, None))
    assert not len(stream.buffer)
    return trials


def updated(agent, trials):
    agent.configure_optimizers()
    agent.training_step({"fresh": trials}, 0)
    return agent.take_recorded()


@pytest.mark.parametrize("world", [MDPS, RAGGED])
@pytest.mark.parametrize("network", [Mlp, Gru, partial(ReluGru, width=8), SlotMemory])
def test_a_network_gives_the_same_a_step_at_a_time(world, network):
    data = world()
    agent = PPO(data.spec, network=network)
    trials, net = batch(agent, data), agent.policy.network
    with torch.no_grad():
        for weights in net.parameters():
            weights.normal_(std=0.4)
        whole, memory = net(trials.inputs), net.memory(6)
        for at, is_on in enumerate(trials.mask.T):
            rows = is_on.nonzero()[:, 0]
            stepped = net.step(trials.inputs[rows, at], memory, rows)
            torch.testing.assert_close(stepped, whole.actions[rows, at], atol=1e-4, rtol=1e-4)
        early = net(trials.inputs[:, :5]).features  # A value must not know the future either.
        torch.testing.assert_close(early, whole.features[:, :5], atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("network", [Mlp, Gru])
@pytest.mark.parametrize("world", [MDPS, POINTS])
def test_the_short_cuts_agree_with_torchs_distribution_and_the_whole_network(world, network):
    data = world()
    agent = PPO(data.spec, network=network)
    trials, policy = batch(agent, data), agent.policy
    for weights in policy.parameters():
        torch.nn.init.normal_(weights, std=0.4)
    now = policy.evaluate_actions(trials.inputs[:, :-1], trials.actions)
    torch.testing.assert_close(now.log_probs, now.distribution().log_prob(trials.actions))
    torch.testing.assert_close(now.features, policy.network.encode(trials.inputs[:, :-1]))


def test_actions_are_drawn_by_the_softmax_of_logits_of_any_size():
    logits = np.tile(np.float32([500, 500 + np.log(3), -np.inf]), (4000, 1))
    drawn = softmax_choices(np.arange(4000, dtype=np.uint64), np.arange(4000), logits)
    assert np.bincount(drawn) / 4000 == pytest.approx([0.25, 0.75], abs=0.02)


def test_slot_memory_treats_all_actions_alike():
    data = MDPS()
    agent = PPO(data.spec, network=SlotMemory)
    inputs = batch(agent, data).inputs
    swapped = inputs.clone()
    swapped[..., data.layout.action] = inputs[..., data.layout.action].flip(2)
    one, other = (agent.policy.network(given).actions for given in (inputs, swapped))
    torch.testing.assert_close(one, other.flip(2))
    assert not torch.allclose(one, other)


def test_two_trials_of_one_task_stay_apart_and_episodes_are_logged_singly():
    data = RAGGED()
    agent = Reinforce(data.spec)
    trials = batch(agent, data, rounds=2)
    assert len(trials.mask) == 12 and len(trials.episode_lengths) == 36
    assert len({*trials.mask.sum(dim=1).tolist()}) > 1 and not trials.truncated.any()
    metrics = updated(agent, trials)
    assert metrics["return"] == metrics["last_100"] == pytest.approx(trials.rewards.sum() / 36)
    assert metrics["return_max"] == 1


class Seven(Baseline):
    def forward(self, inputs, features):
        return torch.full(inputs.shape[:2], 7.0)


def steps_of(data, **options):
    agent, seen = Reinforce(data.spec, network=Gru, standardise=False, **options), []
    agent.improve, trials = seen.append, batch(agent, data)
    updated(agent, trials)
    return trials, seen[0]


def test_returns_run_through_the_whole_trial():
    trials, steps = steps_of(MDPS(), baseline=ZeroBaseline, gamma=1, gae_lambda=1)
    torch.testing.assert_close(steps.advantages[:, 0], trials.rewards.sum(dim=1))


def test_only_a_truncated_episode_is_valued_past_its_end():
    data = ControlData(max_steps=17)
    trials, steps = steps_of(data, baseline=Seven, gamma=1, gae_lambda=1)
    assert 0 < trials.truncated.sum() < 6
    assert (
        steps.value_targets[:, 0].tolist()
        == (trials.mask.sum(dim=1) + 7 * trials.truncated).tolist()
    )


def test_a_baseline_scores_a_batch_before_it_is_fitted_to_it():
    data = ControlData()
    agent = Reinforce(data.spec, baseline=LinearBaseline, gae_lambda=1)
    trials = batch(agent, data)
    assert updated(agent, trials)["explained_variance"] == 0
    assert updated(agent, trials)["explained_variance"] > 0.5


@pytest.mark.parametrize("learner", [Reinforce, partial(PPO, minibatch_size=20), TRPO])
def test_padding_changes_no_update(learner):
    data = RAGGED()
    agent = learner(data.spec, network=Gru, baseline=ValueHead, entropy_weight=0.1)
    trials, twin = batch(agent, data), copy.deepcopy(agent)
    spoiled = copy.deepcopy(trials)
    spoiled.rewards[~trials.mask], spoiled.actions[~trials.mask] = 1e6, 1
    spoiled.inputs[:, 1:][~trials.mask] = 9
    for trained, given in ((agent, trials), (twin, spoiled)):
        torch.manual_seed(0)
        updated(trained, given)
    torch.testing.assert_close(agent.state_dict(), twin.state_dict())


def test_conjugate_gradient_solves_a_system():
    matrix, wanted = torch.tensor([[4.0, 1.0], [1.0, 3.0]]), torch.tensor([1.0, 2.0])
    assert conjugate_gradient(matrix.mv, wanted, 9).tolist() == pytest.approx([1 / 11, 7 / 11])
    assert not conjugate_gradient(matrix.mv, 0 * wanted, 9).any()


@pytest.mark.parametrize(("world", "network"), [(MDPS, SlotMemory), (RAGGED, Gru), (POINTS, Mlp)])
def test_trpo_improves_its_loss_and_nearly_uses_up_its_limit(world, network):
    data = world()
    agent = TRPO(data.spec, network=network, baseline=ValueHead, max_kl=0.02)
    trials, earlier = batch(agent, data, count=20), copy.deepcopy(agent.policy)
    metrics = updated(agent, trials)
    inputs = trials.inputs[:, :-1]
    each = (
        policy.distribution(policy.network(inputs).actions) for policy in (earlier, agent.policy)
    )
    divergence = kl_divergence(*each)[trials.mask].mean().item()
    assert metrics["kl"] == pytest.approx(divergence, rel=1e-3)
    assert 0.004 < divergence <= 0.02 and metrics["loss_change"] < 0


@pytest.mark.parametrize("world", [MDPS, POINTS])
def test_actions_are_drawn_as_the_loss_assumes(world):
    data = world(valid_tasks=4000)
    agent = PPO(data.spec, deviation=0.5)
    with torch.no_grad():
        agent.policy.network.head.bias[0] = 1
    trials = batch(agent, data, count=4000)
    assumed = agent.policy.distribution(agent.policy.network(trials.inputs[:, :1]).actions)
    surprise = -assumed.log_prob(trials.actions[:, :1]).mean()
    assert surprise.item() == pytest.approx(assumed.entropy().mean().item(), abs=0.04)


def test_the_cross_entropy_method_moves_to_the_weights_that_played_best():
    data = ControlData()
    agent = CrossEntropyMethod(data.spec, elite_share=0.25, extra_deviation=0.0)
    trials = batch(agent, data, count=8)
    weights = agent.candidates(trials.ids)
    layers = torch.from_numpy(weights).view(8, 5, 2)
    logits = trials.inputs[:, :-1].double() @ layers[:, :4] + layers[:, 4:]
    assert torch.equal(logits.argmax(dim=2)[trials.mask], trials.actions[trials.mask])
    updated(agent, trials)
    best = weights[np.argsort(-trials.rewards.sum(dim=1).numpy(), kind="stable")[:2]]
    np.testing.assert_allclose(agent.mean, best.mean(axis=0), atol=1e-6)
    np.testing.assert_allclose(agent.deviation, best.std(axis=0), atol=1e-6)


def test_normalising_leaves_one_hot_inputs_alone_and_follows_the_update():
    data = MDPS()
    agent, layout = Reinforce(data.spec, normalise=True), data.layout
    trials = batch(agent, data)
    updated(agent, trials)
    raw = trials.inputs[:, :-1]
    seen = agent.policy.normalised(raw)
    assert all(
        torch.equal(seen[..., part], raw[..., part]) for part in (layout.observation, layout.action)
    )
    rewards = seen[..., layout.reward]
    assert [rewards.mean(), rewards.std(correction=0)] == pytest.approx([0, 1], abs=1e-5)
