"""Each published network, made narrow, can fit a tiny set by heart."""

import numpy as np
import pytest
import torch

import lit_rl

GENERATOR, UPDATER = "model.command_generator", "model.graph_updater"
GATA = {"width": 16, "convolutions": 1, "graph_layers": 1, "slots": 12, "as_published": True}
QA = {"width": 16, "character": 8, "blocks": 1, "convolutions": 1}
COOKING = {"data.generator": "builtin", "data.levels": 1}
SCORER = COOKING | {f"{GENERATOR}.sizes": GATA, f"{GENERATOR}.leak": 0.1}
TEACHING = COOKING | {f"{UPDATER}.sizes": GATA, "data.train.textworld": 0}
QAIT = {f"{GENERATOR}.sizes": QA | {"as_published": True}, f"{GENERATOR}.leak": 0.1}
IMRC = {f"{GENERATOR}.sizes": QA | {"dropout": 0.0}, "data.dataset": "builtin"}


def played(config, options):
    experiment = lit_rl.build(config, {"data.train_tasks": 6} | options)
    agent, data = experiment.agent, experiment.data
    tasks = data.task_source().sample(6, np.random.default_rng(0))
    return agent.eval(), agent.collect(data.make_env(True), tasks, range(6))


def learns(module, loss_of, share):
    """Whether the loss falls below that share of what it was."""
    optimizer, goal = torch.optim.Adam(module.parameters(), 0.01), share * loss_of().item()
    for _ in range(300):
        if (loss := loss_of()) < goal:
            return True
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return False


@pytest.mark.parametrize(
    ("config", "options"),
    [
        ("cooking/paper-tr-dqn", SCORER),
        ("cooking/paper-tr-drqn", SCORER),
        ("cooking/paper-gata-gtf", SCORER | {f"{GENERATOR}.text": False}),
        ("cooking/small-gata-coc", SCORER),
        ("cooking/paper-lstm-dqn", COOKING | {f"{GENERATOR}.width": 16, f"{GENERATOR}.leak": 0.1}),
        ("qait/paper-dqn", QAIT),
        ("imrc/paper", IMRC),
    ],
)
def test_a_scorer_gives_two_states_the_values_that_it_is_taught(config, options):
    """Of opposite signs, so that no constant can."""
    agent, episodes = played(config, options)
    views = np.concatenate([episode.views for episode in episodes])
    other = next(at for at, view in enumerate(views) if [*view[:2]] != [*views[0, :2]])
    network = agent.command_generator
    batch = network.collate(views[[0, other]])

    def loss_of():
        values = network(batch).flatten(1)[:, 0]
        return (values - torch.tensor([1.0, -1.0])).square().mean()

    assert learns(network, loss_of, 0.02)


@pytest.mark.parametrize("name", ["commands", "og", "coc"])
def test_an_updater_fits_a_few_steps(name):
    exact = {f"{UPDATER}.smoothing": 0.0} if name == "commands" else {f"{UPDATER}.truncation": 2}
    agent, episodes = played(f"cooking/paper-updater-{name}", TEACHING | exact)
    items = {key: part[1:3] for key, part in agent.streams["replay"].adder(episodes[0]).items()}
    assert learns(agent.graph_updater, lambda: agent.graph_updater.loss(items).mean(), 0.1)


@pytest.mark.parametrize(("config", "options"), [("qait/paper-dqn", QAIT), ("imrc/paper", IMRC)])
def test_an_answerer_fits_a_few_answers(config, options):
    agent, episodes = played(config, options)
    views = np.array([episode.choices["reading"][-1].view for episode in episodes], dtype=object)
    answers = torch.arange(len(views)) % 3 + 2
    assert learns(agent, lambda: torch.nn.functional.nll_loss(agent.answerer(views), answers), 0.1)


@pytest.mark.parametrize("name", ["og", "coc"])
def test_a_shipped_continuous_updater_needs_its_own_graph(name):
    options = {"data.levels": "2,3", "data.test_tasks": 4}
    metrics = lit_rl.load(f"zoo:cooking/small-updater-{name}", options).test()["metrics"]
    accuracy, shuffled = (metrics[f"test/{kind}accuracy"] for kind in ("", "shuffled_"))
    assert accuracy > shuffled + 0.01 and metrics["test/node_spread"] > 0.05
