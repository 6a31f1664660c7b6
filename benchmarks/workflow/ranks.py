"""How soon one DDP rank and two reach a validation score, by the clock. Needs two idle cores."""

import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytorch_lightning as pl

from benchmarks.alfworld.real import official_root
from benchmarks.scores import lit_rl
from benchmarks.store import Record, save
from lit_rl.io.files import read_json

TARGET, SEEDS = 0.95, 5
CONFIGS = "cooking/quick", "alfworld/imitation"
SETTINGS = {"one": (), "split": ("--trainer.devices=2", "--collector.split=true")}


class StopAtTarget(pl.Callback):
    """Writes down the seconds since training was set up, and the updates."""

    def __init__(self, path: str) -> None:
        self._path = Path(path)

    def on_fit_start(self, *_: Any) -> None:
        self._start = time.perf_counter()

    def on_validation_end(self, trainer: pl.Trainer, agent: Any) -> None:
        if agent.scores["val/score"] >= TARGET:
            trainer.should_stop = True
            seconds = time.perf_counter() - self._start
            if trainer.is_global_zero:
                self._path.write_text(json.dumps([seconds, agent.progress.updates]))


def train(config: str, setting: str, seed: int) -> Record:
    with TemporaryDirectory() as folder:
        reached = Path(folder, "reached.json")
        options = (
            "--trainer.max_epochs=30",
            "--trainer.callbacks+=benchmarks.workflow.ranks.StopAtTarget",
            f"--trainer.callbacks.path={reached}",
            f"--seed_everything={seed}",
            f"--run_dir={folder}/run",
        )
        whole = lit_rl("fit", "-c", config, *options, *SETTINGS[setting])["wall_seconds"]
        seconds, updates = read_json(reached)
    print(config, setting, seed, seconds, updates, whole, flush=True)
    return {"seconds": seconds, "updates": updates, "command_seconds": whole}


def main() -> None:
    official_root()
    found = {
        config: [{name: train(config, name, seed) for name in SETTINGS} for seed in range(SEEDS)]
        for config in CONFIGS
    }
    save("ranks-speed", {"target": TARGET, "trained": found})


if __name__ == "__main__":
    main()
