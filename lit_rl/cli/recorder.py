"""Keeps `config.yaml` and `run.json` of a training run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import pytorch_lightning as pl
import yaml

from lit_rl.core.files import write_text
from lit_rl.core.run_state import State, write_state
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
            write_config(self._run_dir, self._agent)
            self.write("started")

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
                self.write("failed", f"{type(error).__name__}: {error}")
            raise

    def write(self, state: State, error: str | None = None) -> None:
        agent = self._agent
        facts = {
            "help": agent.declared_help,
            "stages": agent.stages,
            "cost": asdict(agent.progress),
        }
        write_state(self._run_dir, state, error=error, **facts)
