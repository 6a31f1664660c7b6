"""The Trainer's `max_steps`, in a form that resumes exactly."""

from typing import Any

import pytorch_lightning as pl


class StepLimit(pl.Callback):
    """With its own `max_steps`, Lightning counts an empty epoch when it resumes after one."""

    def __init__(self, max_steps: int) -> None:
        self.max_steps = max_steps

    def on_train_start(self, trainer: pl.Trainer, *_: Any) -> None:
        trainer.should_stop |= 0 <= self.max_steps <= trainer.global_step

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any) -> None:
        self.on_train_start(trainer)
