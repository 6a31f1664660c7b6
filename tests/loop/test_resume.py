"""N updates, a stop and N more equal 2N updates, bit for bit."""

import errno
import os
import random
import signal
import time
from pathlib import Path

import corridor
import pytest
import torch
from callbacks import signal_at
from helpers import TINY, checkpoint, metric_rows, same, skip_without_java, smallest, training_state
from processes import launch
from tiny_models import saved_model

from lit_rl.io.run_state import read_state
from lit_rl.loop.checkpoint_file import read_checkpoint

COOKING = ["-c", "cooking/seen-graph", *TINY, "--model.buffer.capacity=150"]
LAST = "split/checkpoints/last.ckpt"


def validations(run_dir):
    rows = [row for row in metric_rows(run_dir) if row["val/score"]]
    return [(row["updates"], row["env_steps"], row["val/score"]) for row in rows]


@pytest.mark.parametrize("setup", [COOKING, corridor.ARGUMENTS], ids=["cooking", "corridor"])
def test_training_on_equals_unbroken_training(cli, setup):
    cli("fit", *setup, "--trainer.max_epochs=4", "--run_dir=whole")
    cli("fit", *setup, "--trainer.max_epochs=2", "--run_dir=split")
    assert not same(training_state("whole"), training_state("split"))
    cli("fit", "--ckpt_path", LAST, "--trainer.max_epochs=4")
    assert same(training_state("whole"), training_state("split"))
    assert same(
        checkpoint("whole", "best")["state_dict"], checkpoint("split", "best")["state_dict"]
    )
    assert validations("whole") == validations("split") and len(validations("split")) == 4


@pytest.mark.parametrize(
    ("update", "number"),
    [(1, signal.SIGTERM), (9, signal.SIGINT), (10, signal.SIGTERM), (11, signal.SIGINT)],
)
def test_a_signal_saves_and_stops_and_the_resume_is_exact(cli, update, number):
    handlers = signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)
    setup = [*corridor.ARGUMENTS, "--trainer.max_epochs=3"]
    cli("fit", *setup, "--run_dir=whole")
    stopped = cli("fit", *setup, *signal_at(update, number), "--run_dir=split", status=128 + number)
    assert f"--ckpt_path {LAST}" in stopped.err
    assert checkpoint("split")["lit_rl"]["progress"]["updates"] == update
    cli("fit", "--ckpt_path", LAST)
    assert same(training_state("whole"), training_state("split"))
    assert validations("whole") == validations("split")
    assert handlers == (signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM))


@pytest.mark.parametrize(
    ("option", "update", "saved_at"),
    [("--trainer.accumulate_grad_batches=5", 7, 10), ("--trainer.val_check_interval=4", 4, 5)],
)
def test_a_signal_waits_for_a_point_of_exact_resume(cli, option, update, saved_at):
    setup = [*corridor.ARGUMENTS, "--trainer.max_epochs=2", option]
    cli("fit", *setup, "--run_dir=whole")
    cli("fit", *setup, *signal_at(update, signal.SIGTERM), "--run_dir=split", status=143)
    assert checkpoint("split")["lit_rl"]["progress"]["updates"] == saved_at
    cli("fit", "--ckpt_path", LAST)
    assert same(training_state("whole"), training_state("split"))
    assert validations("whole") == validations("split")


@pytest.mark.parametrize(
    ("limit", "lifted", "stop"),
    [
        ("max_steps=14", "max_steps=-1", 14),
        ("max_steps=20", "max_steps=30", 20),
        ("max_steps=3", "max_steps=30", 3),
    ],
)
def test_a_run_stopped_by_a_limit_is_validated_there_and_resumes_exactly(cli, limit, lifted, stop):
    setup = [*corridor.ARGUMENTS, "--trainer.max_epochs=3"]
    cli("fit", *setup, "--run_dir=whole")
    cli("fit", *setup, f"--trainer.{limit}", "--run_dir=split")
    assert validations("split")[-1][0] == str(stop)
    cli("fit", "--ckpt_path", LAST, f"--trainer.{lifted}")
    assert same(training_state("whole"), training_state("split"))


def test_a_resume_elsewhere_keeps_the_best_weights_unless_the_validation_changes(cli):
    cli("fit", *corridor.ARGUMENTS, "--model.lr=0.05", "--trainer.max_epochs=10", "--run_dir=split")
    saved = checkpoint("split")
    saved["state_dict"]["values.0.weight"][:, 0] = 99  # From here on it only ever steps left.
    torch.save(saved, LAST)
    cli("fit", "--ckpt_path", LAST, "--trainer.max_epochs=11", "--run_dir=moved")
    assert validations("moved")[-1][-1] == "0.0"
    assert checkpoint("moved", "best")["lit_rl"]["validation"]["score"] == 1

    cli("fit", *COOKING, "--trainer.max_epochs=3", "--run_dir=cooking")
    resume = ["fit", "--ckpt_path=cooking/checkpoints/last.ckpt", "--trainer.max_epochs=4"]
    assert "afresh" in cli(*resume, "--data.levels=4", "--data.max_steps=1").err
    assert checkpoint("cooking", "best")["lit_rl"]["progress"]["updates"] == 32


def test_a_run_that_was_stopped_at_its_very_end_is_finished_and_keeps_its_best(cli):
    setup = [*corridor.ARGUMENTS, "--model.lr=0.05", "--trainer.check_val_every_n_epoch=10"]
    cli(
        "fit",
        *setup,
        "--trainer.max_epochs=11",
        *signal_at(110, signal.SIGTERM),
        "--run_dir=split",
        status=143,
    )
    saved = checkpoint("split")
    saved["state_dict"]["values.0.weight"][:, 0] = 99  # It only ever steps left.
    torch.save(saved, LAST)
    assert read_state(Path("split"))["state"] == "stopped"
    cli("fit", "--ckpt_path", LAST)
    assert (
        read_state(Path("split"))["state"] == "finished" and validations("split")[-1][-1] == "0.0"
    )
    best = checkpoint("split", "best")["lit_rl"]
    assert (best["validation"]["score"], best["run_progress"]["updates"]) == (1, 110)


def test_a_full_disk_leaves_the_last_checkpoint_and_an_exact_resume(cli, monkeypatch):
    setup = [*corridor.ARGUMENTS, "--trainer.max_epochs=2"]
    cli("fit", *setup, "--run_dir=whole")
    real_fsync = os.fsync

    def fsync(descriptor):
        if Path(LAST).exists() and any(Path(LAST).parent.glob(".last.ckpt*")):
            raise OSError(errno.ENOSPC, "No space left on device")
        real_fsync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert "No space left" in cli("fit", *setup, "--run_dir=split", status=2).err
    assert sorted(path.name for path in Path(LAST).parent.iterdir()) == ["best.ckpt", "last.ckpt"]
    assert checkpoint("split")["lit_rl"]["progress"]["updates"] == 0
    cli("fit", "--ckpt_path", LAST)
    assert same(training_state("whole"), training_state("split"))
    assert validations("whole") == validations("split")


@pytest.mark.parametrize(
    ("name", "kills"),
    [
        ("cooking", 2),
        *(
            pytest.param(name, 50 if name == "cooking" else 20, marks=pytest.mark.slow)
            for name in ("cooking", "alfworld/quick", "gym/agent", "express/agent", "lm/reward")
        ),
    ],
)
def test_kill_9_leaves_checkpoints_that_load(cli, name, kills):
    """With an epoch of one update, saving takes much of the time. Every other kill waits for it."""
    skip_without_java(name)
    setup = COOKING if name == "cooking" else ["-c", name, *smallest(name)]
    if name == "lm/reward":
        model = saved_model("llama", Path("llama").absolute())
        setup += ["--data.env=tiny_models.Lamps", f"--model.command_generator.name={model}"]
    setup = [*setup, "--collector.updates_per_epoch=1", "--data.max_steps=1"]
    setup += ["--model.stop_when_solved=false"] * (name != "cooking")
    cli("fit", *setup, "--run_dir=split")
    folder, moments = Path(LAST).parent, random.Random(0)
    for attempt in range(kills):
        before = Path(LAST).stat().st_mtime_ns
        process = launch(["fit", "--ckpt_path", LAST, "--trainer.max_epochs=-1"], "log")
        try:
            while Path(LAST).stat().st_mtime_ns == before:
                assert process.is_alive()
                time.sleep(0.01)
            time.sleep(moments.uniform(0, 0.4))
            while attempt % 2 and not any(folder.glob(".*.partial")):
                assert process.is_alive()
        finally:
            process.kill()
            process.join()
        for name in ("best.ckpt", "last.ckpt"):
            assert read_checkpoint(folder / name)["state_dict"]
    epochs = checkpoint("split")["lit_rl"]["progress"]["updates"] + 1
    cli("fit", "--ckpt_path", LAST, f"--trainer.max_epochs={epochs}")
    cli("fit", *setup, f"--trainer.max_epochs={epochs}", "--run_dir=whole")
    assert same(training_state("whole"), training_state("split"))
    assert not any(folder.glob(".*"))
