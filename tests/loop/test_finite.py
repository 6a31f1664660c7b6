"""A loss that is not finite stops training, and a device is not waited for to find that out."""

import math

import pytest
import pytorch_lightning as pl
import torch
from lit_rl.datamodules.control import ControlData

from lit_rl.agents import PPO, QLearner
from lit_rl.core.errors import NotFiniteError
from lit_rl.loop import Collector
from lit_rl.loop.gradients import clip_gradients, gradient_norm

pytestmark = pytest.mark.filterwarnings("ignore")


class OnDevice(torch.Tensor):
    is_cpu = False


def cartpole():
    return ControlData("CartPole-v1", valid_tasks=1, max_steps=5)


def test_a_gradient_step_reads_no_value_from_the_device():
    agent = PPO(cartpole().spec, optimizer=torch.optim.SGD).to("meta")  # Reading would raise.
    agent.configure_optimizers()
    agent.descend(sum(weights.sum() for weights in agent.parameters()))
    assert all(weights.grad is None for weights in agent.parameters())


@pytest.mark.parametrize("kind", [torch.Tensor, OnDevice])
@pytest.mark.parametrize(("max_norm", "expected"), [(1, [0.6, 0.8]), (9, [3, 4])])
def test_only_a_norm_above_the_limit_is_clipped(kind, max_norm, expected):
    gradients = [torch.tensor(3.0), torch.tensor(4.0)]
    clip_gradients(gradients, gradient_norm(gradients).as_subclass(kind), max_norm)
    assert [*map(float, gradients)] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("steps_per_update", "validations", "updates"),
    [(10, 0, 1), (0, 1, 3), (0, 0, 3)],
    ids=["a round", "a validation", "a checkpoint"],
)
def test_a_devices_infinite_loss_stops_training_before(
    tmp_path, steps_per_update, validations, updates
):
    class Spoiled(QLearner):
        def on_before_backward(self, loss):
            spoiled = loss.detach() + (0 if self.progress.updates else math.inf)
            super().on_before_backward(spoiled.as_subclass(OnDevice))

    trainer = pl.Trainer(
        max_epochs=1,
        callbacks=[Collector(2, steps_per_update, 10, 3)],
        accelerator="cpu",
        logger=False,
        default_root_dir=tmp_path,
        num_sanity_val_steps=0,
        limit_val_batches=validations,
    )
    data = cartpole()
    agent = Spoiled(data.spec)
    with pytest.raises(NotFiniteError, match="the loss"):
        trainer.fit(agent, data)
    assert agent.progress.updates == updates
    assert not agent.evaluated and not [*tmp_path.rglob("*.ckpt")]
