"""A config made real: agent, data and run folder. The command line and notebooks both use it."""

import json
import secrets
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

import pytorch_lightning as pl
import torch
import yaml
from lightning_fabric.utilities.exceptions import MisconfigurationException
from pytorch_lightning.callbacks import LambdaCallback
from pytorch_lightning.loggers import Logger

import lit_rl
from lit_rl.acting.transcripts import task_record
from lit_rl.cli.lightning_cli import quiet_lightning
from lit_rl.cli.request import Request, to_arguments
from lit_rl.cli.tracking import WandbOptions
from lit_rl.core.errors import UserError, require
from lit_rl.core.files import write_text
from lit_rl.loop import Agent, Collector, TaskDataModule
from lit_rl.loop.checkpoint_file import KEY, AtomicCheckpointIO, Checkpoint, read_checkpoint
from lit_rl.loop.checkpointer import Checkpointer
from lit_rl.loop.csv_logger import CsvLogger
from lit_rl.loop.progress_bar import ScoreBar
from lit_rl.loop.reporter import Reporter

RESULTS_FORMAT = 1

Results = dict[str, Any]


def build(config: str | Path, options: Mapping[str, Any] | None = None) -> "Experiment":
    """Build a shipped config or a YAML file. `options` are the command line's, without dashes.

    `build("cooking/quick", {"trainer.max_epochs": 2, "model.graph_updater": FullGraph})`
    """
    return Experiment(["--config", str(config), *to_arguments(options)])


def load(ckpt_path: str | Path, options: Mapping[str, Any] | None = None) -> "Experiment":
    """Rebuild the experiment of a checkpoint or `zoo:NAME`, to evaluate or to resume."""
    return Experiment(["--ckpt_path", str(ckpt_path), *to_arguments(options)])


def load_agent(ckpt_path: str) -> Agent:
    """The agent alone, even if the data that it was trained on has gone."""
    arguments = ["--ckpt_path", ckpt_path, "--data", "lit_rl.loop.TaskDataModule"]
    return Experiment(arguments, "play").agent


class Experiment:
    """Made by `build` or `load`. Its methods are the commands of the same names.

    Attributes:
        agent: The LightningModule.
        data: The LightningDataModule.
        run_dir: Where everything is written. It is made by the first method that writes.
    """

    def __init__(self, arguments: Sequence[str], command: str = "fit") -> None:
        self._request = request = Request(arguments, command)
        with quiet_lightning():
            self._cli = request.parse()
        self.agent = cast(Agent, self._cli.model)
        self.data = cast(TaskDataModule, self._cli.datamodule)
        self.agent.config = self._cli.plain_config()
        self._collector: Collector = self._cli.config_init["collector"]
        self._wandb: WandbOptions = self._cli.config_init["wandb"]
        self._given_run_dir: Path | None = self._cli.config["run_dir"]
        new_run_dir = Path("runs", f"{request.label}-{_unique_stamp()}")
        self.run_dir = self._given_run_dir or new_run_dir
        self._resume_from: Path | None = None
        self._cost = asdict(self.agent.progress)
        self._has_weights = not any(True for _ in self.agent.parameters())
        torch.set_num_threads(self._cli.config["threads"])
        if request.checkpoint is not None:
            self._take_weights(*request.checkpoint)
            self._resume_from = request.checkpoint[0]
        elif request.initial is not None:
            self._take_weights(*request.initial)
            self.agent.progress = type(self.agent.progress)()

    def fit(self) -> None:
        """Train, or resume. Afterwards `agent` has the weights of `best.ckpt`."""
        require(bool(self.agent.streams), "this agent has nothing to learn: use `lit-rl test`")
        resume_from = self._prepare_run_dir()
        settings = self._cli.config["trainer"]
        interval = settings["val_check_interval"]
        require(
            not isinstance(interval, int)
            or interval <= self._collector.updates_per_epoch
            or settings["check_val_every_n_epoch"] is None,
            "trainer.val_check_interval is longer than an epoch: set collector.updates_per_epoch",
        )
        checkpointer = Checkpointer(self.run_dir / "checkpoints")
        reporter = Reporter(self._collector)
        # Only once the warm-up has passed, so that a refused resume changes no file.
        save_config = LambdaCallback(on_train_start=lambda *_: self._write_config())
        callbacks: list[pl.Callback] = [self._collector, save_config, reporter]
        callbacks += [ScoreBar(reporter)] * (settings["enable_progress_bar"] is not False)
        callbacks += [checkpointer] * (settings["enable_checkpointing"] is not False)
        with self._trainer("fit", callbacks) as trainer:
            trainer.fit(self.agent, datamodule=self.data, ckpt_path=resume_from, weights_only=True)
        self._has_weights, self._cost = True, asdict(self.agent.progress)
        if checkpointer.best.exists():
            self._take_weights(checkpointer.best, read_checkpoint(checkpointer.best))
            self._resume_from = checkpointer.last

    def validate(self) -> Results:
        """Play the validation tasks, and write `validation.json`."""
        self._evaluate("validate")
        return self._write_results("validation.json")

    def test(self) -> Results:
        """Play the unseen test tasks, and write `results.json`."""
        self._evaluate("test")
        return self._write_results("results.json")

    def predict(self) -> list[dict[str, Any]]:
        """Play the unseen test tasks, and write every step to `predictions.jsonl`."""
        self._evaluate("predict")
        records = [task_record(episode, with_play=True) for episode in self.agent.evaluated]
        lines = "".join(json.dumps(record) + "\n" for record in records)
        write_text(self.run_dir / "predictions.jsonl", lines)
        return records

    def _take_weights(self, path: Path, checkpoint: Checkpoint) -> None:
        try:
            self.agent.load_state_dict(checkpoint["state_dict"])
        except RuntimeError as error:
            first = str(error).splitlines()[1].strip()[:160]
            raise UserError(f"{path}: its weights do not fit this agent: {first}") from error
        self.agent.on_load_checkpoint(checkpoint)
        self._cost = checkpoint[KEY].get("run_progress", checkpoint[KEY]["progress"])
        self._has_weights = True

    def _prepare_run_dir(self) -> Path | None:
        """Settle where a fit writes, refuse to write over another run, and say what it resumes."""
        path = self._resume_from
        if path is not None:
            checkpoint = read_checkpoint(path)
            require(
                "optimizer_states" in checkpoint,
                f"{path}: holds only weights; resume from last.ckpt, or use --init_from",
            )
            done = checkpoint["loops"]["fit_loop"]["epoch_progress"]["total"]["processed"]
            limit = self._cli.config["trainer"]["max_epochs"]
            require(
                limit is None or limit < 0 or done <= limit,
                f"{path}: has done {done} epochs; give a larger --trainer.max_epochs to train on",
            )
            if done == limit:
                print(f"All {done} epochs are done: raise --trainer.max_epochs", file=sys.stderr)
            if self._given_run_dir is None and path.resolve().parent.name == "checkpoints":
                own = path.parent.parent if path.parent.name else path.resolve().parent.parent
                self.run_dir = own
        folder = self.run_dir / "checkpoints"
        is_resumed_here = path is not None and path.resolve().parent == folder.resolve()
        require(
            is_resumed_here or not any(folder.glob("*.ckpt")),
            f"{self.run_dir}: already holds a run; resume it with --ckpt_path "
            f"{folder / 'last.ckpt'}, or choose another --run_dir",
        )
        return path

    def _evaluate(self, command: str) -> None:
        require(self._has_weights, f"{command} needs a trained agent: give --ckpt_path")
        with self._trainer(command, [Reporter(self._collector)]) as trainer:
            quiet = {"return_predictions": False} if command == "predict" else {"verbose": False}
            getattr(trainer, command)(self.agent, datamodule=self.data, **quiet)

    @contextmanager
    def _trainer(self, command: str, callbacks: list[pl.Callback]) -> Iterator[pl.Trainer]:
        """Read the data and check the options first, so that a mistake leaves no files."""
        fitting = command == "fit"
        settings = self._cli.config_init["trainer"]
        plugins = settings["plugins"] or []
        overrides = {
            "logger": False,
            "plugins": [
                *(plugins if isinstance(plugins, list) else [plugins]),
                AtomicCheckpointIO(),
            ],
            "default_root_dir": self.run_dir,
            "enable_progress_bar": any(isinstance(c, ScoreBar) for c in callbacks),
            "enable_checkpointing": any(isinstance(c, Checkpointer) for c in callbacks),
        }
        with quiet_lightning():
            trainer = self._cli.make_trainer(callbacks, **overrides)
            require(trainer.world_size == 1, "lit-rl runs in one process: use --trainer.devices 1")
            self.data.check(command, self.agent.seen_tasks)
            self.run_dir.mkdir(parents=True, exist_ok=True)
            with self._wandb.loggers(self.run_dir, command) as loggers:
                # An evaluation in a training run's folder leaves that run's files as they are.
                metrics = self.run_dir / "metrics.csv"
                if not fitting and not (self.run_dir / "config.yaml").exists():
                    self._write_config()
                if fitting or not metrics.exists():
                    loggers.append(CsvLogger(metrics))
                own = settings["logger"]
                own = [own] if isinstance(own, Logger) else own if isinstance(own, list) else []
                trainer.loggers = [*loggers, *own]
                try:
                    yield trainer
                except MisconfigurationException as error:
                    raise UserError(str(error)) from error

    def _write_config(self) -> None:
        write_text(self.run_dir / "config.yaml", yaml.safe_dump(self.agent.config, sort_keys=False))

    def _write_results(self, file_name: str) -> Results:
        agent = self.agent
        results = {
            "format": RESULTS_FORMAT,
            "version": lit_rl.__version__,
            "metrics": agent.scores,
            "conditions": {
                "help": sorted(agent.actor(explore=False).help),
                "seed": agent.config["seed_everything"],
                "seen_tasks": sum(e.task.id in agent.seen_tasks for e in agent.evaluated),
                **self.data.conditions,
            },
            "cost": {name: self._cost[name] for name in ("cpu_seconds", "env_steps", "updates")},
            "tasks": [task_record(episode) for episode in agent.evaluated],
        }
        write_text(self.run_dir / file_name, json.dumps(results, indent=1) + "\n")
        return results


def _unique_stamp() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
