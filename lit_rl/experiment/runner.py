"""A config made real: agent, data and run folder. The command line and notebooks both use it."""

import json
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, cast

import numpy as np
import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import LambdaCallback
from pytorch_lightning.loggers import Logger

from lit_rl.acting.reference import LIST
from lit_rl.core.errors import require
from lit_rl.core.records import Progress
from lit_rl.experiment import outputs, run_folder
from lit_rl.experiment.changes import changed_options
from lit_rl.experiment.error_handling import (
    proper_exits,
    quiet_lightning,
    rare_collections,
    within_memory,
)
from lit_rl.experiment.hardware import ONE_CPU
from lit_rl.experiment.python_options import to_arguments
from lit_rl.experiment.recorder import Recorder, write_config
from lit_rl.experiment.request import Request
from lit_rl.experiment.results import Results, chat_records, results_of, task_records
from lit_rl.experiment.tracking import WandbOptions, first_run_id, new_run_id
from lit_rl.io.files import expanded
from lit_rl.io.home import without_home
from lit_rl.loop import Agent, Collector, TaskDataModule
from lit_rl.loop.checkpoint_file import KEY, Checkpoint, read_checkpoint
from lit_rl.loop.checkpointer import Checkpointer
from lit_rl.loop.csv_logger import CsvLogger
from lit_rl.loop.progress_bar import ScoreBar
from lit_rl.loop.reporter import Reporter
from lit_rl.loop.stages import load_weights, run_cost, with_new_parts
from lit_rl.loop.trust import remember


def build(config: str | Path, options: Mapping[str, Any] | None = None) -> "Experiment":
    """Build a shipped config or a YAML file. `options` are the command line's, without dashes.

    `build("cooking/quick", {"trainer.max_epochs": 2, "model.graph_updater": FullGraph})`

    Give an object as its class, or as `{"class_path": EarlyStopping, "init_args": {...}}`. A
    checkpoint that names a class of a notebook opens only where that class is defined.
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
        is_first: False in the further processes of a DDP run, which write nothing.
    """

    def __init__(self, arguments: Sequence[str], command: str = "fit") -> None:
        request = Request(arguments, command)
        with quiet_lightning(), within_memory():
            self._cli = cli = request.parse()
        self.agent = cast(Agent, cli.model)
        self.data = cast(TaskDataModule, cli.datamodule)
        self.agent.config = cli.plain_config()
        self._collector: Collector = cli.config_init["collector"]
        self._wandb: WandbOptions = cli.config_init["wandb"]
        self._settings = cli.config["trainer"]
        self._alone = {key: ONE_CPU[key] for key in ONE_CPU if not request.sets_trainer(key)}
        """The devices that a checkpoint was trained on do not carry over to its evaluation."""
        self.is_first = True
        root = expanded(self._settings["default_root_dir"] or "runs")
        self.run_dir: Path = cli.config["run_dir"] or run_folder.new_run_dir(root, request.label)
        self._resume_from = request.checkpoint and request.checkpoint[0]
        self._has_weights = self.agent.plays_untrained
        self._origin: dict[str, Any] = {}
        """Our section of the checkpoint that the weights are from."""
        parts = None if request.checkpoint else cli.config["init_parts"]
        require(
            not parts or command != "fit" or request.initial is not None,
            "init_parts needs --init_from, the checkpoint to take them from",
        )
        if source := request.checkpoint or request.initial:
            self._take_weights(*source, may_grow=request.initial is not None, parts=parts or ())
            if command != "play":
                self._recover_training_help()
        if request.initial:
            self.agent.progress, self.agent.validation = Progress(), None
            self.agent.run_id, self.agent.changes = None, []
        torch.set_num_threads(cli.config["threads"])

    def fit(self) -> None:
        """Train, or resume. Afterwards `agent` has the weights of `best.ckpt`.

        With `init_from`, parts that the checkpoint lacks start untrained, with a warning; `null`
        undoes a config's `init_from`. `last.ckpt` is first written before the first update. A run
        that `max_steps` or `max_time` stops in mid-epoch is validated there, and resumes exactly.

        A resume in another `run_dir` takes `best.ckpt` along. One with other validation data
        chooses it afresh, and keeps the earlier one as `best.1.ckpt`.
        """
        self._check_fit()
        remember(self.agent.config)
        agent, settings, resume_from = self.agent, self._settings, self._resume_from
        keeps_files = not settings["fast_dev_run"]
        keeps_checkpoints = keeps_files and settings["enable_checkpointing"] is not False
        checkpointer = Checkpointer(self.run_dir / "checkpoints", resume_from)
        recorder, reporter = Recorder(self.run_dir, agent), Reporter()
        callbacks: list[pl.Callback] = [self._collector, reporter, *[recorder] * keeps_files]
        if settings["enable_progress_bar"] is not False and not self._cli.has_progress_bar:
            callbacks.append(ScoreBar(reporter, self._collector.budget))
        callbacks += [checkpointer] * keeps_checkpoints
        with (
            self._trainer("fit", callbacks) as trainer,
            recorder.watching(),
            checkpointer.naming_last(),
        ):
            trainer.fit(agent, datamodule=self.data, ckpt_path=resume_from, weights_only=True)
            self.run_dir = trainer.strategy.broadcast(self.run_dir)
            if not self._collector.updates_this_fit:
                cause = "raise --trainer.max_epochs, or the limit that was met"
                cause = "it has nothing left to learn" if agent.finished else cause
                warnings.warn(f"nothing was trained: {cause}", stacklevel=2)
                if not trainer.strategy.broadcast(checkpointer.last.exists()):
                    return
            validated_at = agent.validation and agent.validation.updates
            if validated_at != agent.progress.updates and trainer.enable_validation:
                trainer.validate(agent, datamodule=self.data, verbose=False)
            best = checkpointer.finish(trainer) if keeps_checkpoints else None
            chosen = best[KEY]["validation"] if best else None
            if keeps_files and self.is_first:
                recorder.write("finished", best=chosen and chosen | {"tasks": len(agent.evaluated)})
            self._has_weights, self._origin = True, {}
            if best is not None:
                self._resume_from = self.run_dir / "checkpoints" / "last.ckpt"
                self._take_weights(self._resume_from.with_name("best.ckpt"), best)
                scores = best[KEY].get("scores", {"val/score": chosen["score"]}) if chosen else {}
                self._wandb.keep(trainer.loggers, checkpointer.best, scores, agent)

    def validate(self) -> Results:
        """Play the validation tasks, and write `validation.json`."""
        return self._score("validate")

    def test(self) -> Results:
        """Play the unseen test tasks, and write `results.json`."""
        return self._score("test")

    def predict(self) -> list[dict[str, Any]]:
        """Play the unseen test tasks, and write every step to `predictions.jsonl`."""
        self._evaluate("predict")
        records = task_records(self.agent, self.data, with_play=True)
        self._write("predict", "".join(json.dumps(record) + "\n" for record in records))
        return records

    def export(self, episodes: int = 100, min_score: float | None = None) -> list[dict[str, Any]]:
        """Play training tasks, and write those that score at least that to `chats.jsonl`."""
        require(episodes > 0, f"episodes must be positive, not {episodes}")
        agent, path = self.agent, self.run_dir / outputs.CHATS
        outputs.check_output(path)
        agent.judging_labels |= {LIST}.intersection(agent.declared_help)
        rng = np.random.default_rng(agent.seed)
        self.data.predicted = self.data.task_source().sample(episodes, rng)
        try:
            self._evaluate("predict")
        finally:
            self.data.predicted = ()
        records = chat_records(agent, -math.inf if min_score is None else min_score)
        if self.is_first:
            outputs.write_output(path, "".join(json.dumps(record) + "\n" for record in records))
        agent.teardown("predict")
        return records

    def _score(self, command: str) -> Results:
        self._evaluate(command)
        results = results_of(self.agent, self.data, self._origin)
        self._write(command, json.dumps(results, indent=1) + "\n")
        return results

    def _write(self, command: str, text: str) -> None:
        if self.is_first:
            outputs.write_output(self.run_dir / outputs.FILES[command], text)

    def _take_weights(
        self, path: Path, checkpoint: Checkpoint, may_grow: bool = False, parts: Sequence[str] = ()
    ) -> None:
        weights = checkpoint["state_dict"]
        if parts:
            self.agent.load_parts(weights, parts, path)
        else:
            grown = with_new_parts(self.agent, weights, path) if may_grow else weights
            load_weights(self.agent, grown, path)
        self.agent.on_load_checkpoint(checkpoint)
        self._has_weights, self._origin = True, {**checkpoint[KEY], "path": str(path)}
        self._origin["cost"] = run_cost(checkpoint)
        self.agent.run_id = self._origin.get("run")
        self.agent.changes = self._origin.get("changes", [])

    def _recover_training_help(self) -> None:
        """Where a checkpoint lacks it, ask the agent as it was trained, and not a changed one."""
        trained = without_home((self._origin["config"] or {}).get("model"))
        if self.agent.taught_with is None and trained not in (None, self.agent.config["model"]):
            self.agent.taught_with = load_agent(self._origin["path"]).training_help

    def _check_fit(self) -> None:
        """Refuse what cannot work, and settle where a resumed run writes."""
        require(bool(self.agent.streams), "this agent has nothing to learn: use `lit-rl test`")
        settings = self._settings
        if not self.agent.automatic_optimization:
            require(
                not settings["gradient_clip_val"] and settings["accumulate_grad_batches"] == 1,
                "this agent takes its own steps: unset trainer.gradient_clip_val and "
                "accumulate_grad_batches (its option, if any, is --model.max_gradient_norm)",
            )
        for key in ("accumulate_grad_batches", "check_val_every_n_epoch", "val_check_interval"):
            count = settings[key]
            require(not isinstance(count, int) or count > 0, f"trainer.{key} must be positive")
        interval = settings["val_check_interval"]
        require(
            not isinstance(interval, int)
            or interval <= self._collector.updates_per_epoch
            or settings["check_val_every_n_epoch"] is None,
            "trainer.val_check_interval is longer than an epoch: set collector.updates_per_epoch",
        )
        require(
            str(settings["precision"]) != "16-true",
            "trainer.precision 16-true is too coarse for an optimiser: use bf16-mixed or 16-mixed",
        )
        if self._resume_from is None:
            self.agent.run_id = self.agent.run_id or new_run_id()
        else:
            self._prepare_resume(self._resume_from)

    def _prepare_resume(self, path: Path) -> None:
        """It stays the same run, unless it goes on in another folder with other options."""
        agent, saved = self.agent, read_checkpoint(path)
        run_folder.check_resumable(path, saved, self._settings["max_epochs"])
        stored, earlier_dir = saved[KEY], run_folder.run_dir_of(path)
        if self._cli.config["run_dir"] is None:
            self.run_dir = earlier_dir or self.run_dir
        options = changed_options(without_home(stored["config"] or {}), agent.config)
        change = {"updates": stored["progress"]["updates"], "options": options}
        agent.changes = [*stored.get("changes", []), *[change] * bool(options)]
        has_moved = earlier_dir is None or earlier_dir.resolve() != self.run_dir.resolve()
        run_id = stored.get("run") or (earlier_dir and first_run_id(earlier_dir))
        agent.run_id = run_id if run_id and not (has_moved and options) else new_run_id()

    def _evaluate(self, command: str) -> None:
        require(self._has_weights, f"{command} needs a trained agent: give --ckpt_path")
        self.agent.evaluated = []
        with self._trainer(command, [Reporter()]) as trainer:
            quiet = {"return_predictions": False} if command == "predict" else {"verbose": False}
            getattr(trainer, command)(self.agent, datamodule=self.data, **quiet)
            self.run_dir = trainer.strategy.broadcast(self.run_dir)
        require(bool(self.agent.evaluated), "no task was played: a --trainer.limit_* option is 0")
        if self.is_first and not (self.run_dir / "config.yaml").exists():
            write_config(self.run_dir, self.agent)

    @contextmanager
    def _trainer(self, command: str, callbacks: list[pl.Callback]) -> Iterator[pl.Trainer]:
        """Reads the data and checks the options first, so that a mistake leaves no files."""
        threads = self._cli.config["threads"]  # DDP's launcher sets a number of its own.
        first = LambdaCallback(
            setup=lambda *_, **__: torch.set_num_threads(threads),
            on_fit_start=lambda trainer, _: self._check_loaded(trainer.ckpt_path),
        )
        devices = {} if command == "fit" else self._alone
        with quiet_lightning(), rare_collections(), within_memory(), ExitStack() as stack:
            stack.callback(self.data.teardown, command)  # Lightning skips it after an error.
            trainer = self._cli.make_trainer(self.run_dir, [first, *callbacks], **devices)
            self.agent.check_precision(trainer)
            self.is_first = trainer.is_global_zero
            if self.is_first:
                self._check_folder(command, trainer)
            self.data.check_specs(self.agent.specs)
            self.data.check(command, self.agent.seen_tasks)
            if self.is_first and not self._settings["fast_dev_run"]:
                trainer.loggers = [*trainer.loggers, *self._open_folder(command, stack)]
            with proper_exits():
                yield trainer

    def _check_folder(self, command: str, trainer: pl.Trainer) -> None:
        if command == "fit":
            run_folder.check_free(self.run_dir, self._resume_from)
        else:
            run_folder.check_same_run(self.run_dir, self.agent.run_id, self._origin)
            outputs.check_output(self.run_dir / outputs.FILES[command])
        for stray in Path(trainer.default_root_dir).glob("*hpc_ckpt_*"):
            self._check_loaded(stray)

    def _check_loaded(self, path: str | Path | None) -> None:
        """Under SLURM, or with an OnExceptionCheckpoint, Lightning looks for a file by itself."""
        require(
            path is None or Path(path) == self._resume_from,
            f"{path}: Lightning would load it unasked; give it as --ckpt_path, or move it away",
        )

    def _open_folder(self, command: str, stack: ExitStack) -> Iterator[Logger]:
        run_folder.make_writable(self.run_dir)
        if command == "fit":
            stack.enter_context(run_folder.claimed(self.run_dir))
            run_folder.check_free(self.run_dir, self._resume_from)  # Another may have been quicker.
        if self._settings["logger"] is not False:
            run = (self.agent.run_id, bool(self._resume_from)) if command == "fit" else ()
            yield from stack.enter_context(self._wandb.loggers(self.run_dir, command, *run))
        # An evaluation in a training run's folder leaves that run's files as they are.
        if command == "fit" or not (self.run_dir / "metrics.csv").exists():
            yield CsvLogger(self.run_dir / "metrics.csv")
