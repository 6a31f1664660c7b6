"""wandb: offline unless the user has chosen otherwise, and never a prompt."""

import os
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from pytorch_lightning.loggers import Logger, WandbLogger

from lit_rl.core.errors import UserError, require
from lit_rl.loop import Agent

_OFFLINE = ("offline", "dryrun")
_MODES = (*_OFFLINE, "online", "disabled", "run", "shared")


def new_run_id() -> str:
    """`wandb agent` gives each trial its id."""
    return os.environ.get("WANDB_RUN_ID") or secrets.token_hex(6)


def first_run_id(run_dir: Path) -> str | None:
    """That of a folder's oldest wandb run. Format 1 stored the id nowhere else."""
    names = sorted(path.name.partition("run-")[2] for path in run_dir.glob("wandb/*run-*-*"))
    return names[0].partition("-")[2] if names else None


class WandbOptions:
    """Where metrics go, besides metrics.csv.

    Training is one wandb run, with the whole config, and each evaluation is another. Their files
    stay in the run's folder; only an online run uses wandb's cache. A resume continues its run,
    unless it goes on in another folder with other options. Offline, each resume adds a folder with
    the same id: sync them oldest first.

    Args:
        mode: By default $WANDB_MODE; or else online under `wandb agent`, and offline elsewhere.
            Online needs `wandb login` first.
        project: By default $WANDB_PROJECT, or else lit-rl.
        entity: The team or user.
        name: By default $WANDB_NAME, or else the name of the run's folder.
        log_checkpoint: After training, log `best.ckpt` as the artifact `model-<run id>:best`.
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
        self.name = name or os.environ.get("WANDB_NAME")
        self.entity, self.log_checkpoint = entity, log_checkpoint

    def keep(
        self, loggers: Iterable[Logger], best: Path, scores: Mapping[str, Any], agent: Agent
    ) -> None:
        """Make the `scores` of `best` the summary, which sweeps rank by. Log the file, if asked."""
        runs = [logger.experiment for logger in loggers if isinstance(logger, WandbLogger)]
        for run in runs:
            run.summary.update(dict(scores))
        for run in runs if self.log_checkpoint else ():
            import wandb

            facts = {
                "val/score": scores.get("val/score"),
                "help": agent.declared_help,
                "training_help": agent.training_help,
            }
            artifact = wandb.Artifact(f"model-{run.id}", "model", metadata=facts)
            artifact.add_file(str(best))
            run.log_artifact(artifact, aliases=["best"])

    @contextmanager
    def loggers(
        self, run_dir: Path, job: str, run_id: str | None = None, resumes: bool = False
    ) -> Iterator[list[Logger]]:
        """One wandb run, finished on the way out. Lightning would leave it open for the next."""
        if self.mode == "disabled":
            yield []
            return
        # wandb would stage each table of transcripts in the home folder, and write its logs there.
        folders = {"WANDB_DATA_DIR": run_dir / "wandb" / "data"}
        if self.mode in _OFFLINE:
            folders["WANDB_CACHE_DIR"] = run_dir / "wandb" / "cache"
        with _environment(folders), self._run(run_dir, job, run_id, resumes) as run:
            yield [WandbLogger(experiment=run, save_dir=run_dir)]

    @contextmanager
    def _run(self, run_dir: Path, job: str, run_id: str | None, resumes: bool) -> Iterator[Any]:
        offline = self.mode in _OFFLINE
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
                dir=run_dir.absolute(),  # wandb's service has a working folder of its own.
                mode="offline" if offline else "online",
                project=None if self._in_sweep else self.project,
                entity=self.entity,
                name=self.name or run_dir.resolve().name,
                id=run_id,
                resume="allow" if resumes else None,
                job_type=os.environ.get("WANDB_JOB_TYPE") or job,
                reinit="create_new",
                settings=wandb.Settings(console="off", silent=offline, x_disable_stats=offline),
            )
        except wandb.Error as error:
            raise UserError(f"wandb could not start: {error}") from error
        exit_code = 1
        try:
            yield run
            exit_code = 0
        finally:
            run.finish(exit_code)


@contextmanager
def _environment(variables: Mapping[str, Path]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update({name: str(path.absolute()) for name, path in variables.items()})
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)
