"""Makes Lightning's notices, errors and exits those of our command line.

One line and status 2 also follow an `OSError`, `StopIteration` or `exit()` in a user's environment,
and a `ValueError` or `TypeError` in a user's constructor.
"""

import argparse
import gc
import logging
import re
import signal
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from lightning_fabric.utilities.exceptions import MisconfigurationException
from pytorch_lightning.utilities.exceptions import SIGTERMException

from lit_rl.core.errors import UserError
from lit_rl.core.tracebacks import origin

_REFUSALS = ValueError, TypeError, MisconfigurationException, argparse.ArgumentError
_LOST_PEER = re.compile(r"Timed out waiting \d+ms|Connection (closed|reset) by peer")
"""In gloo's words."""
_LOG_LEVELS = {
    "pytorch_lightning": logging.WARNING,
    "lightning_fabric": logging.WARNING,
    "pytorch_lightning.profilers": logging.INFO,  # --trainer.profiler prints its report there.
    "lightning_fabric.strategies.launchers": logging.INFO,  # It names a rank that has died.
}
_IRRELEVANT_WARNINGS = (
    "LeafSpec",
    "will be removed in v5",
    "From v5.0.0",
    "only one JsonargparseDeprecationWarning",
    "does not have many workers",
    "was called without a model",  # Said of an OnExceptionCheckpoint, at every new fit.
    "there is no last checkpoint available",
    "lightning exists and is not empty",  # Said of a ModelCheckpoint, at every resume.
    "`IterableDataset` has `__len__`",
    "ended before the epoch ended",
    "in eval mode at the start of training",
    "It is recommended to use `self.log",  # Every rank already has the same metrics.
    'install "ipywidgets"',  # A notebook without them shows a line an epoch, and no bar.
    "is smaller than the logging interval",
    "args parameter is intended to run",
    "overridden `transfer_batch_to_device`",
)


@contextmanager
def quiet_lightning() -> Iterator[None]:
    """Hides the notices and warnings of Lightning and jsonargparse that do not apply here."""
    before = {name: logging.getLogger(name).level for name in _LOG_LEVELS}
    raised = logging.raiseExceptions
    logging.raiseExceptions = False  # On a full disk, each line of wandb's log prints a traceback.
    with warnings.catch_warnings():
        for phrase in _IRRELEVANT_WARNINGS:
            warnings.filterwarnings("ignore", f"(?s).*{phrase}")
        for name, level in _LOG_LEVELS.items():
            logging.getLogger(name).setLevel(level)
        try:
            yield
        finally:
            logging.raiseExceptions = raised
            for name, level in before.items():
                logging.getLogger(name).setLevel(level)


@contextmanager
def one_line_errors() -> Iterator[None]:
    """For building things from options: a refusal by any constructor is the user's mistake."""
    try:
        yield
    except _REFUSALS as error:
        cause: BaseException = error  # jsonargparse wraps it, often several times.
        while cause.__cause__ is not None and not isinstance(cause, UserError):
            cause = cause.__cause__
        _refuse_if_out_of_memory(cause)
        if isinstance(cause, KeyError):  # A bug, whose traceback its author needs.
            raise cause from None
        where = "" if isinstance(cause, UserError) else origin(cause, libraries=False)
        raise UserError(f"{cause}{where}") from error


@contextmanager
def within_memory() -> Iterator[None]:
    """An allocation that fails was asked for by too large an option."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        _refuse_if_out_of_memory(error)
        raise


def _refuse_if_out_of_memory(error: BaseException) -> None:
    is_torchs = isinstance(error, RuntimeError) and "DefaultCPUAllocator" in str(error)
    if is_torchs or isinstance(error, MemoryError | torch.OutOfMemoryError):
        asked = re.search(r"allocate [\d.e+]+ \w+", str(error))
        raise UserError(
            f"not enough memory{f' to {asked[0]}' if asked else ''}: "
            "lower a width, a capacity, a batch size or a count of episodes or tasks"
        ) from error


@contextmanager
def proper_exits() -> Iterator[None]:
    """For running a trainer, which would exit with status 0 on SIGTERM and 1 on Ctrl-C."""
    try:
        yield
    except MisconfigurationException as error:
        raise UserError(str(error)) from error
    except RuntimeError as error:
        if str(error).startswith("Early stopping conditioned on metric"):
            raise UserError(str(error)) from error
        if "gloo" in str(error) and (lost := _LOST_PEER.search(str(error))):
            advice = "once every node can be reached, resume from last.ckpt"
            raise UserError(f"lost touch with another rank ({lost[0]}): {advice}") from error
        raise
    except SIGTERMException:
        raise SystemExit(128 + signal.SIGTERM) from None
    except SystemExit as stop:
        if isinstance(stop.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise


@contextmanager
def rare_collections() -> Iterator[None]:
    """Python's usual sweeps of a world's millions of cached objects cost a fifth of a run.

    Those that are left skip what was there before, which is mostly torch's modules.
    """
    usual, freezes = gc.get_threshold(), not gc.get_freeze_count()
    gc.set_threshold(10_000, 10, 10)  # With a higher last one, leaving would start a full sweep.
    if freezes:
        gc.freeze()
    try:
        yield
    finally:
        gc.set_threshold(*usual)
        if freezes:
            gc.unfreeze()
