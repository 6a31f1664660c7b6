"""Going back to the best weights, and stopping early."""

from types import SimpleNamespace

import pytest
import torch

from lit_rl.core.records import Progress
from lit_rl.loop import BackToBest, Collector, StopWhenSolved


@pytest.fixture
def trainer():
    state = SimpleNamespace(fn="fit")
    return SimpleNamespace(
        sanity_checking=False, state=state, callbacks=[Collector()], should_stop=False
    )


@pytest.mark.parametrize(
    ("scores", "weights"),
    [
        ([0.2, 0.8, 0.5, 0.6, 0.4, 0.3, 0.2], [0, 1, 2, 3, 4, 1, 6]),
        ([0.8, 0.5, 0.5, 0.5, 0.4, 0.3], [0, 1, 2, 3, 4, 0]),  # A tie is no decline.
    ],
)
def test_the_best_weights_return_after_declines_in_a_row(trainer, scores, weights):
    agent, callback, after = torch.nn.Linear(1, 1), BackToBest(patience=2), []
    for epoch, score in enumerate(scores):
        agent.bias.data.fill_(epoch)
        agent.scores = {"val/score": score}
        callback.on_validation_end(trainer, agent)
        assert agent.bias == epoch  # What is saved now is what was validated.
        callback.on_train_batch_start(trainer, agent)
        after.append(agent.bias.item())
    assert after == weights


@pytest.mark.parametrize(
    ("scores", "stops_at"),
    [
        ([(0.5, 1.0), (0.96, 0.9), (0.96, 1.0)], 2),
        ([(1, 0), (1, 0), (0.9, 0), (1, 0), (1, 0), (1, 0)], 5),
    ],
)
def test_a_run_stops_when_solved(trainer, scores, stops_at):
    agent, callback, stopped = SimpleNamespace(progress=Progress()), StopWhenSolved(), []
    for train, valid in scores:
        agent.progress.episodes += 10
        trainer.callbacks[0].total_score += 10 * train
        agent.scores = {"val/score": valid}
        callback.on_validation_end(trainer, agent)
        stopped.append(trainer.should_stop)
    assert stopped.index(True) == stops_at
