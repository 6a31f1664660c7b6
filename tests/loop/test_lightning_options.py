"""Lightning's own callbacks and options work, or are refused for what they are."""

from pathlib import Path
from types import SimpleNamespace

import corridor
import pytest
import torch
from helpers import checkpoint, results, same, training_state
from pytorch_lightning.accelerators import CUDAAccelerator

from lit_rl.loop import Collector

FIT = ["fit", *corridor.ARGUMENTS, "--trainer.max_epochs=1"]
LAST = "run/checkpoints/last.ckpt"


@pytest.mark.parametrize("mode", ["disabled", "offline"])
def test_stock_callbacks_write_in_the_runs_folder_and_remember_across_a_resume(cli, mode):
    keeper = ["--trainer.callbacks=ModelCheckpoint", "--trainer.callbacks.save_last=true"]
    profiler = ["--trainer.profiler=SimpleProfiler", "--trainer.profiler.filename=times"]
    cli(*FIT, *keeper, *profiler, f"--wandb.mode={mode}", "--run_dir=run")
    assert "warning" not in cli("fit", "--ckpt_path", LAST, "--trainer.max_epochs=2").err
    assert [path.name for path in Path().iterdir()] == ["run"]
    assert {path.relative_to("run").as_posix() for path in Path("run").rglob("*.ckpt")} == {
        *("checkpoints/best.ckpt", "checkpoints/last.ckpt"),
        *("lightning/epoch=1-step=20.ckpt", "lightning/last.ckpt"),
    }
    assert Path("run/fit-times.txt").exists()


@pytest.mark.parametrize("bar", ["RichProgressBar", "TQDMProgressBar"])
def test_a_stock_progress_bar_takes_the_place_of_ours(cli, bar):
    shown = cli(*FIT, f"--trainer.callbacks={bar}", "--run_dir=run")
    assert "Epoch" in shown.out + shown.err and "steps/s" not in shown.err


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("barebones=true", "trainer.barebones"),
        ("plugins=AsyncCheckpointIO", "trainer.plugins cannot take a CheckpointIO"),
        ("callbacks=LearningRateFinder", "sweep model.learning_rate"),
        ("callbacks=BatchSizeFinder", "cannot resize replay batches"),
        ("precision=16-true", "use bf16-mixed"),
        ("callbacks=lightning.pytorch.callbacks.Timer", "write pytorch_lightning"),
    ],
)
def test_an_option_that_cannot_work_is_named(refused, option, cause):
    assert cause in refused(*FIT, f"--trainer.{option}")


def test_weight_averaging_is_stored_in_the_config(cli):
    averaging = "--trainer.callbacks=StochasticWeightAveraging", "--trainer.callbacks.swa_lrs=0.01"
    assert "warning" not in cli(*FIT, *averaging, "--trainer.max_epochs=3", "--run_dir=run").err
    cli("fit", "-c", "run/config.yaml", "--run_dir=again")
    assert same(checkpoint("run")["state_dict"], checkpoint("again")["state_dict"])


def test_a_limit_on_steps_alone_is_no_limit_on_epochs(cli):
    limits = "--trainer.max_epochs=null", "--trainer.max_steps=25"
    assert "warning" not in cli(*FIT, *limits, "--run_dir=run").err
    assert checkpoint("run")["lit_rl"]["progress"]["updates"] == 25


def test_a_share_of_one_batch_is_a_share_of_its_tasks_and_the_rest_are_counted(cli):
    trained = cli(*FIT, "--trainer.limit_val_batches=0.5", "--run_dir=run").out
    assert "Tasks left out of validation: 3 (past the trainer's limit on batches)" in trained
    cli("test", "--ckpt_path", LAST, "--trainer.limit_test_batches=0.34", "--run_dir=run")
    assert len(results("run")["tasks"]) == 2
    assert results("run")["conditions"]["left_out"] == {"past the trainer's limit on batches": 4}


def test_tasks_that_were_seen_in_training_are_counted_in_the_output(cli):
    cli(*FIT, "--run_dir=run")
    saved = checkpoint("run")
    saved["lit_rl"]["seen_tasks"] += ["test-0", "test-3"]
    torch.save(saved, LAST)
    for command in ("predict", "test"):
        shown = cli(command, "--ckpt_path", LAST, "--run_dir=run").out
        assert "Tasks left out: 2 (seen in training)" in shown
    assert results("run")["conditions"]["left_out"] == {"seen in training": 2}


def test_an_idle_gpu_is_mentioned(cli, monkeypatch):
    monkeypatch.setattr(CUDAAccelerator, "is_available", staticmethod(lambda: True))
    assert "GPU available but not used" in cli(*FIT, "--run_dir=run").err


@pytest.fixture
def device_generator(monkeypatch):
    """Gives the CPU's module a second generator, as a GPU's has, and makes dropout draw from it."""
    generator = torch.Generator()
    calls = {
        "manual_seed": generator.manual_seed,
        "get_rng_state": lambda device: generator.get_state(),
        "set_rng_state": lambda state, device: generator.set_state(state),
    }
    for name, call in calls.items():
        monkeypatch.setattr(torch.cpu, name, call, raising=False)

    def dropout(self, values):
        kept = torch.rand(values.shape, generator=generator) > self.p if self.training else 1
        return values * kept

    monkeypatch.setattr(torch.nn.Dropout, "forward", dropout)
    return generator


def test_a_resume_restores_the_devices_generator(cli, device_generator):
    cli(*FIT, "--run_dir=run")
    cli(*FIT, "--trainer.max_epochs=2", "--run_dir=whole")
    cli("fit", "--ckpt_path", LAST, "--trainer.max_epochs=2")
    assert same(training_state("run"), training_state("whole"))


def test_each_rank_seeds_its_devices_generator_apart(device_generator):
    seeds, data = [], corridor.CorridorData()
    for rank in (0, 1, 0):
        agent, collector = corridor.TableAgent(data.spec), Collector(warmup_steps=1)
        agent.config = {"seed_everything": 0}
        trainer = SimpleNamespace(datamodule=data, global_rank=rank, world_size=1)
        collector.setup(trainer, agent, "fit")
        collector.on_train_start(trainer, agent)
        seeds.append(device_generator.initial_seed())
    assert seeds[0] == seeds[2] != seeds[1]
