"""Keeps `config.yaml` and `run.json` of a training run.

`run.json` also holds the run's `id`, `help`, `training_help`, `changes` and `stages`. The `state`
of a killed run stays `started`.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import yaml

from lit_rl.io.files import write_text
from lit_rl.io.home import message_without_home, without_home
from lit_rl.io.run_state import State, write_state
from lit_rl.loop import Agent


def write_config(run_dir: Path, agent: Agent) -> None:
    write_text(run_dir / "config.yaml", yaml.safe_dump(agent.config, sort_keys=False))


class Recorder(pl.Callback):
    """Writes nothing before the warm-up is over, so that a refusal changes no file."""

    def __init__(self, run_dir: Path, agent: Agent) -> None:
        self._run_dir, self._agent = run_dir, agent
        self._started = False

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if trainer.is_global_zero:
            self._started = True
            self.write("started")  # First, since it marks the folder's other files as ours.
            write_config(self._run_dir, self._agent)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Records why training ended, if it did not end by itself."""
        try:
            yield
        except (SystemExit, KeyboardInterrupt):
            if self._started:
                self.write("stopped")
            raise
        except Exception as error:
            if self._started:
                with suppress(OSError):  # A full disk may be the very cause.
                    self.write("failed", message_without_home(f"{type(error).__name__}: {error}"))
            raise

    def write(self, state: State, error: str | None = None, **more: Any) -> None:
        agent = self._agent
        facts = {
            "id": agent.run_id,
            "help": agent.declared_help,
            "training_help": agent.training_help,
            "changes": agent.changes,
            "stages": agent.stages,
            "cost": asdict(agent.progress),
        }
        write_state(self._run_dir, state, error=error, **without_home(facts), **more)
