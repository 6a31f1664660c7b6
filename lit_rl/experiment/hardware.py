"""Which processes and devices a trainer gets."""

import atexit
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from typing import Any

import pytorch_lightning as pl
import torch.distributed as dist
from lightning_fabric.plugins.environments.cluster_environment import ClusterEnvironment
from lightning_fabric.plugins.environments.lightning import LightningEnvironment
from lightning_fabric.plugins.environments.slurm import SLURMEnvironment
from lightning_fabric.plugins.environments.torchelastic import TorchElasticEnvironment
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities import rank_zero_only

from lit_rl.core.errors import UserError, require

ONE_CPU = {"accelerator": "cpu", "devices": 1, "num_nodes": 1, "strategy": "auto"}
"""The default: these networks are small, and acting is a step at a time."""

_TIMEOUT = timedelta(minutes=10)


class _Ddp(DDPStrategy):
    def setup_distributed(self) -> None:
        with _patient_threads():
            super().setup_distributed()


@contextmanager
def _patient_threads() -> Iterator[None]:
    """On Linux, threads that start meanwhile never preempt another when they wake.

    Gloo's would, and then spin on a lock that the other holds. With no core to spare, that costs
    milliseconds a message.
    """
    with ExitStack() as stack:
        with suppress(AttributeError, OSError):
            if os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
                stack.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))
        yield


def _leave_process_group() -> None:
    """A thread of gloo's that frees a tensor while Python shuts down aborts the process."""
    if dist.is_initialized():
        dist.destroy_process_group()


def place_trainer(settings: dict[str, Any]) -> pl.Trainer:
    """Several processes get DDP that allows for layers which a batch leaves unused."""
    settings = settings | {"plugins": [*settings["plugins"], *_cluster_environment(settings)]}
    trial = {**settings, "callbacks": [*settings["callbacks"]]}  # A trainer adds to that list.
    try:
        trainer = pl.Trainer(**trial)
    except ModuleNotFoundError as error:
        raise UserError(f"a trainer option needs a package that is missing: {error}") from error
    if trainer.world_size == 1:
        return trainer
    strategy = trainer.strategy
    require(
        isinstance(strategy, DDPStrategy) and strategy._start_method == "popen",
        "several processes need --trainer.strategy ddp, from the command line or a script: "
        "notebooks and other strategies are not supported",
    )
    atexit.register(_leave_process_group)
    if settings["strategy"] not in ("auto", "ddp"):
        return trainer
    ours = _Ddp(find_unused_parameters=True, timeout=_TIMEOUT)
    return pl.Trainer(**{**settings, "strategy": ours})


def _cluster_environment(settings: dict[str, Any]) -> list[ClusterEnvironment]:
    """One process ignores the cluster. SLURM's requeue is off, since it saves in mid-update."""
    given = [plugin for plugin in settings["plugins"] if isinstance(plugin, ClusterEnvironment)]
    for environment in given:
        if isinstance(environment, SLURMEnvironment):
            environment.auto_requeue = False
    if given or getattr(settings["strategy"], "cluster_environment", None):
        return []
    devices = settings["devices"]
    is_one_device = len(devices) == 1 if isinstance(devices, list) else str(devices) == "1"
    if is_one_device and settings["num_nodes"] == 1 and settings["strategy"] == "auto":
        rank_zero_only.rank = 0  # type: ignore[attr-defined]  # Lightning has read SLURM_PROCID.
        return [LightningEnvironment()]
    if TorchElasticEnvironment.detect() or not SLURMEnvironment.detect():
        return []
    try:
        return [SLURMEnvironment(auto_requeue=False)]
    except RuntimeError as error:  # It names the option of sbatch that is missing.
        raise UserError(str(error)) from error
