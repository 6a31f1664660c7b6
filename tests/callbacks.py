"""Callbacks that tests name by class path."""

import atexit
import os
import time
from pathlib import Path

import corridor
import pytorch_lightning as pl
import torch

from lit_rl.loop import collector


class SignalAt(pl.Callback):
    """Sends one rank a signal in the middle of an update, once."""

    def __init__(self, update: int, number: int, rank: int):
        self.place, self.number = (update, rank), number

    def on_before_backward(self, trainer, agent, loss):
        is_due = (agent.progress.updates + 1, trainer.global_rank) == self.place
        if is_due and not Path("signalled").exists():
            Path("signalled").touch()
            os.kill(os.getpid(), self.number)


def signal_at(update, number, rank=0):
    options = {"update": update, "number": int(number), "rank": rank}
    flags = [f"--trainer.callbacks.{name}={value}" for name, value in options.items()]
    return ["--trainer.callbacks+=callbacks.SignalAt", *flags]


class SecondAnUpdate(pl.Callback):
    """Each rank's CPU clock reads its updates."""

    def setup(self, trainer, agent, stage):
        collector.cpu_seconds = lambda: agent.progress.updates


class NoteGroupAtExit(pl.Callback):
    """It is made before the trainer, so its handler runs after any of the trainer's."""

    def __init__(self):
        atexit.register(lambda: Path(f"in-group-{torch.distributed.is_initialized()}").touch())


class SaveEachRank(pl.Callback):
    def on_train_end(self, trainer, agent):
        state = {"weights": agent.state_dict(), "threads": torch.get_num_threads()}
        torch.save(state, f"rank{trainer.global_rank}.pt")


class WaitForFile(pl.Callback):
    """Holds training up after its first epoch, until a signal comes or `go` exists."""

    def on_train_batch_start(self, trainer, agent, *_):
        saver = trainer.checkpoint_callback
        while trainer.current_epoch and not Path("go").exists() and saver._signal is None:
            Path(f"waiting-{os.getpid()}").touch()
            time.sleep(0.02)


class NanRewardOnSecondRank(pl.Callback):
    def on_train_epoch_end(self, trainer, agent):
        if trainer.global_rank:
            corridor.Corridor.step = lambda *_: (0, float("nan"), True, False, {"labels": {}})


class NanLossOnSecondRank(pl.Callback):
    def setup(self, trainer, agent, stage):
        step = agent.training_step

        def spoiled(*arguments):
            is_due = trainer.global_rank == 1 and agent.progress.updates == 3
            return step(*arguments) * (float("nan") if is_due else 1)

        agent.training_step = spoiled
