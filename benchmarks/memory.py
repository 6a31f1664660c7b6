"""Whether memory stays flat once the buffers are full. Any arguments are configs. Linux only."""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, cast

import pytorch_lightning as pl

import lit_rl
from benchmarks.store import Record, save
from lit_rl.loop import Agent
from lit_rl.replay import RingBuffer

MINUTES = float(os.environ.get("MINUTES", 20))
CAPACITY = 20_000

_REPLAY = {"model.buffer.capacity": CAPACITY}
_ANSWERS = _REPLAY | {"model.answers.capacity": 1000}
CONFIGS: dict[str, Record] = {
    "cooking/quick": _REPLAY,
    "qait/quick": _ANSWERS,
    "imrc/quick": _ANSWERS,
    "alfworld/quick": {},
    "express/agent": {"model.stop_when_solved": False},
    "brain-coder/quick": {"model.stop_on_success": False, "collector.budget": 10**12},
    **{f"{system}/quick": {} for system in ("mapo", "rl2", "sketches", "l3")},
}


def resident_megabytes(process: int | str = "self") -> float:
    """Without the libraries' pages, which the system may take back at any time."""
    _, resident, shared, *_ = map(int, Path(f"/proc/{process}/statm").read_text().split())
    return (resident - shared) * os.sysconf("SC_PAGESIZE") / 2**20


class Gauge(pl.Callback):
    """Reads the memory as each epoch begins, so after a validation and a checkpoint."""

    readings: ClassVar[list[tuple[float, float]]] = []
    """CPU minutes and megabytes, from the first epoch that began with full buffers."""

    def on_train_epoch_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        buffers: list[Any] = [stream.buffer for stream in cast(Agent, pl_module).streams.values()]
        rings = [buffer for buffer in buffers if isinstance(buffer, RingBuffer)]
        if trainer.current_epoch and all(len(ring) >= ring.capacity for ring in rings):
            self.readings.append((time.process_time() / 60, resident_megabytes()))
            if self.readings[-1][0] - self.readings[0][0] >= MINUTES:
                trainer.should_stop = True


def soak(config: str) -> None:
    with TemporaryDirectory() as folder:
        endless = {"trainer.max_epochs": -1, "trainer.enable_progress_bar": False}
        options = endless | {"run_dir": folder, "trainer.callbacks": [Gauge]}
        lit_rl.build(config, options | CONFIGS[config]).fit()
    times, megabytes = zip(*Gauge.readings, strict=True)
    record = {"minutes": [minute - times[0] for minute in times], "megabytes": list(megabytes)}
    print(config, *(f"{size:.0f}" for size in megabytes), flush=True)
    save(f"memory/{config.partition('/')[0]}", record)


if __name__ == "__main__":
    from benchmarks.memory import soak as importable
    from benchmarks.scores import WORKERS

    with ProcessPoolExecutor(WORKERS, get_context("spawn"), max_tasks_per_child=1) as pool:
        list(pool.map(importable, sys.argv[1:] or CONFIGS))
