"""wandb: offline unless the user has chosen otherwise, and never a prompt."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pytorch_lightning.loggers import Logger, WandbLogger

from lit_rl.core.errors import UserError, require

_MODES = ("offline", "online", "disabled", "dryrun", "run", "shared")


class WandbOptions:
    """Where metrics go, besides metrics.csv.

    Args:
        mode: By default $WANDB_MODE, or else offline. Online needs `wandb login` first.
        project: By default $WANDB_PROJECT, or else lit-rl.
        entity: The team or user.
        name: By default the name of the run's folder.
    """

    def __init__(
        self,
        mode: Literal["offline", "online", "disabled"] | None = None,
        project: str | None = None,
        entity: str | None = None,
        name: str | None = None,
    ) -> None:
        self.mode = mode or os.environ.get("WANDB_MODE") or "offline"
        require(self.mode in _MODES, f"WANDB_MODE must be offline, online or disabled: {self.mode}")
        self.project = project or os.environ.get("WANDB_PROJECT") or "lit-rl"
        self.entity, self.name = entity, name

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
                project=self.project,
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
