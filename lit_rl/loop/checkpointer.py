"""When checkpoints are written: after every epoch, at a new best, and on a signal to stop."""

import math
import signal
import sys
import threading
from dataclasses import asdict
from pathlib import Path
from types import FrameType
from typing import Any, cast

import pytorch_lightning as pl
from pytorch_lightning.callbacks import Checkpoint

from lit_rl.loop.agent import Agent
from lit_rl.loop.checkpoint_file import KEY, read_checkpoint, write_checkpoint

MONITOR = "val/score"


class Checkpointer(Checkpoint):
    """Keeps `last.ckpt` (everything, for a resume) and `best.ckpt` (weights) in `folder`.

    SIGTERM and Ctrl-C only set a flag. Training saves at the next point from which a resume is
    exact, and exits with status 143 or 130. A second signal stops it at once.
    """

    def __init__(self, folder: Path) -> None:
        self.last, self.best = folder / "last.ckpt", folder / "best.ckpt"
        self._best_rank = (-math.inf, -math.inf)
        self._signal: int | None = None

    def on_fit_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._signal = None
        for partial in self.last.parent.glob(".*.ckpt.*.partial"):  # Left by a kill during a save.
            partial.unlink()

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if trainer.received_sigterm:  # During the warm-up, while Lightning's handler was in place.
            self._signal = signal.SIGTERM
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):  # Lightning restores them after the fit.
                signal.signal(number, self._on_signal)
        if not self.last.exists():
            self._save_last(trainer)

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any) -> None:
        # Resuming after an epoch's last batch would skip its validation, so that waits for the end.
        if self._signal is not None and not trainer.is_last_batch:
            self._save_last(trainer)

    def on_validation_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if trainer.state.fn != "fit" or trainer.sanity_checking:
            return
        scores = cast(Agent, pl_module).scores
        rank = (scores[MONITOR], -scores["val/steps"])  # Of equal scores, the quicker wins.
        if rank >= self._best_rank or not self.best.exists():
            self._best_rank = rank
            trainer.save_checkpoint(self.best, weights_only=True)

    def on_train_epoch_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._save_last(trainer)

    def on_train_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        """Choosing the best weights took the whole run, so they carry the whole run's cost."""
        if self._best_rank[0] == -math.inf or not self.best.exists():  # It was never validated.
            trainer.save_checkpoint(self.best, weights_only=True)
        best = read_checkpoint(self.best)
        best[KEY]["run_progress"] = asdict(cast(Agent, pl_module).progress)
        write_checkpoint(best, self.best)

    def state_dict(self) -> dict[str, Any]:
        return {"best_rank": self._best_rank}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._best_rank = tuple(state_dict["best_rank"])

    def _save_last(self, trainer: pl.Trainer) -> None:
        trainer.save_checkpoint(self.last, weights_only=False)
        if self._signal is not None:
            print(f"Stopped. Resume with: lit-rl fit --ckpt_path {self.last}", file=sys.stderr)
            raise SystemExit(128 + self._signal)

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        if self._signal is not None:
            raise SystemExit(128 + number)
        self._signal = number
