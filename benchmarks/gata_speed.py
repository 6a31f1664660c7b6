"""How fast GATA-GTF trains at the paper's sizes and update rate, with everything but validation."""

import tempfile
import time
from dataclasses import replace
from typing import Any, ClassVar, cast

import pytorch_lightning as pl

import lit_rl
from benchmarks.store import Record, save
from lit_rl.loop import Agent


class Stopwatch(pl.Callback):
    """From the first update to the last. The warm-up, which has no updates, would flatter it."""

    measured: ClassVar[Record] = {}

    def on_train_epoch_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._start = time.process_time(), replace(cast(Agent, pl_module).progress)

    def on_train_epoch_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        (then, before), now = self._start, cast(Agent, pl_module).progress
        self.measured.update(
            env_steps=now.env_steps - before.env_steps,
            updates=now.updates - before.updates,
            cpu_seconds=time.process_time() - then,
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        options: dict[str, Any] = {
            "run_dir": folder,
            "trainer.callbacks": [Stopwatch],
            "trainer.max_epochs": 1,
            "trainer.limit_val_batches": 0,
            "collector.updates_per_epoch": 150,
        }
        lit_rl.build("cooking/paper-gata-gtf", options).fit()
    print(Stopwatch.measured)
    save("gata-speed", Stopwatch.measured)


if __name__ == "__main__":
    main()
