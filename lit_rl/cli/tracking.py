"""wandb: offline unless the user has chosen otherwise, and never a prompt."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pytorch_lightning.loggers import Logger, WandbLogger

from lit_rl.core.errors import UserError, require
from lit_rl.loop import Agent

_MODES = ("offline", "online", "disabled", "dryrun", "run", "shared")


class WandbOptions:
    """Where metrics go, besides metrics.csv.

    Args:
        mode: By default $WANDB_MODE; or else online under `wandb agent`, and offline elsewhere.
            Online needs `wandb login` first.
        project: By default $WANDB_PROJECT, or else lit-rl.
        entity: The team or user.
        name: By default the name of the run's folder.
        log_checkpoint: After training, log `best.ckpt` as an artifact of type `model`.
    """

    def __init__(
        self,
        mode: Literal["offline", "online", "disabled"] | None = None,
        project: str | None = None,
        entity: str | None = None,
        name: str | None = None,
        log_checkpoint: bool = False,
    ) -> None:
        self._in_sweep = bool(os.environ.get("WANDB_SWEEP_ID"))  # It must be told the scores.
        usual = "online" if self._in_sweep else "offline"
        self.mode = mode or os.environ.get("WANDB_MODE") or usual
        require(self.mode in _MODES, f"WANDB_MODE must be offline, online or disabled: {self.mode}")
        self.project = project or os.environ.get("WANDB_PROJECT") or "lit-rl"
        self.entity, self.name, self.log_checkpoint = entity, name, log_checkpoint

    def keep(self, loggers: Iterable[Logger], best: Path, agent: Agent) -> None:
        """Log the checkpoint, if that was asked for, with its validation score and its help."""
        runs = [logger.experiment for logger in loggers if isinstance(logger, WandbLogger)]
        for run in runs if self.log_checkpoint else ():
            import wandb

            score = agent.validation and agent.validation.score
            facts = {"val/score": score, "help": agent.declared_help}
            artifact = wandb.Artifact(f"model-{run.id}", "model", metadata=facts)
            artifact.add_file(str(best))
            run.log_artifact(artifact, aliases=["best"])

    @contextmanager
    def loggers(self, run_dir: Path, job: str) -> Iterator[list[Logger]]:
        """One wandb run, finished on the way out. Lightning would leave it open for the next."""
        if self.mode == "disabled":
            yield []
            return
        offline = self.mode in ("offline", "dryrun")
        if offline:
            os.environ.setdefault("WANDB_ERROR_REPORTING", "false")  # Offline means no network.
        import wandb

        if not offline:
            require(
                wandb.login(prompt=False, verify=False),
                "wandb is set to online but has no API key: run `wandb login`, "
                "or pass --wandb.mode offline",
            )
        try:
            run = wandb.init(
                dir=run_dir,
                mode="offline" if offline else "online",
                project=None if self._in_sweep else self.project,
                entity=self.entity,
                name=self.name or run_dir.resolve().name,
                job_type=job,
                reinit="create_new",
                settings=wandb.Settings(console="off", silent=offline, x_disable_stats=offline),
            )
        except wandb.Error as error:
            raise UserError(f"wandb could not start: {error}") from error
        exit_code = 1
        try:
            yield [WandbLogger(experiment=run, save_dir=run_dir)]
            exit_code = 0
        finally:
            run.finish(exit_code)
