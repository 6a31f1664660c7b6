"""Sends metrics to the loggers, with environment steps as the x-axis."""

import time
from dataclasses import asdict
from statistics import fmean
from typing import TYPE_CHECKING, Any, cast

import pytorch_lightning as pl
import torch
from pytorch_lightning.loggers import WandbLogger

from lit_rl.acting.transcripts import transcript
from lit_rl.loop import ranks
from lit_rl.loop.collector import Collector, find_callback
from lit_rl.loop.csv_logger import CsvLogger

if TYPE_CHECKING:
    from lit_rl.loop.agent import Agent

_TABLE_ROWS = 12


class Reporter(pl.Callback):
    """Logs a row of means every `log_every_n_steps` updates, and one after each evaluation.

    Args:
        stock: Leave the scores of `validate` and `test` to Lightning, which returns only what it
            has logged itself. It rounds them to float32, and adds no counters.
    """

    def __init__(self, stock: bool = False) -> None:
        self._stock = stock
        self.latest: dict[str, float] = {}
        """The last value of every metric."""

    def logs_scores(self, trainer: pl.Trainer) -> bool:
        return not self._stock or trainer.state.fn == "fit"

    def setup(self, trainer: pl.Trainer, pl_module: pl.LightningModule, stage: str) -> None:
        for logger in trainer.loggers:
            logger.log_hyperparams(cast("Agent", pl_module).config)
            if isinstance(logger, WandbLogger):
                logger.experiment.define_metric("*", step_metric="env_steps")

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        progress = cast("Agent", pl_module).progress
        self._mark = time.perf_counter(), progress.env_steps, progress.updates
        for logger in trainer.loggers:
            if isinstance(logger, CsvLogger):
                logger.rewind(progress.updates)

    def on_train_batch_end(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, *_: Any
    ) -> None:
        agent = cast("Agent", pl_module)
        progress, every = agent.progress, trainer.log_every_n_steps  # type: ignore[attr-defined]
        if not trainer.is_last_batch and (not every or progress.updates % every):
            return
        then, steps, updates = self._mark
        now = time.perf_counter()
        self._mark = now, progress.env_steps, progress.updates
        outcomes = cast(Collector, find_callback(trainer, Collector)).outcomes
        row = outcomes.compute("train/")
        outcomes.reset()
        row |= {f"train/{name}": value for name, value in agent.take_recorded().items()}
        row |= {f"{name}/size": len(stream.buffer) for name, stream in agent.streams.items()}
        row = _means(ranks.gathered(trainer, row))
        row["speed/env_steps_per_second"] = (progress.env_steps - steps) / (now - then)
        row["speed/updates_per_second"] = (progress.updates - updates) / (now - then)
        trainer.callback_metrics.update({name: torch.tensor(row[name]) for name in row})
        self._log(trainer, agent, row)

    def on_validation_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        is_whole = trainer.num_sanity_val_steps == float("inf")  # Then it is the curve's start.
        if is_whole or not trainer.sanity_checking:
            self._log_evaluation(trainer, cast("Agent", pl_module), "val")

    def on_test_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._log_evaluation(trainer, cast("Agent", pl_module), "test")

    def _log_evaluation(self, trainer: pl.Trainer, agent: "Agent", prefix: str) -> None:
        if self.logs_scores(trainer):
            self._log(trainer, agent, agent.scores)
        for logger in trainer.loggers:
            if isinstance(logger, WandbLogger):
                logger.experiment.log(
                    {f"{prefix}/games": _table(agent), "env_steps": agent.progress.env_steps}
                )

    def _log(self, trainer: pl.Trainer, agent: "Agent", metrics: dict[str, float]) -> None:
        row = asdict(agent.progress) | metrics
        self.latest |= row
        trainer.progress_bar_metrics.update({k: row[k] for k in agent.watched if k in row})
        for logger in trainer.loggers:
            logger.log_metrics(row, step=agent.progress.updates)
            logger.save()


def _means(rows: list[dict[str, float]]) -> dict[str, float]:
    """Over the ranks that have each metric."""
    if len(rows) == 1:
        return rows[0]
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: fmean(row[name] for row in rows if name in row) for name in names}


def _table(agent: "Agent") -> Any:
    """Episodes spread evenly over the split, so that every group shows."""
    import wandb

    stride = -(-len(agent.evaluated) // _TABLE_ROWS)
    table = wandb.Table(["task", "group", "score", "steps", "transcript"])
    for e in agent.evaluated[::stride]:  # Given all rows at once, it would import pandas.
        name = e.task.name or e.task.id
        table.add_data(name, e.task.group, e.outcome["score"], e.length, transcript(e))
    return table
