"""The processes that train a sweep's trials.

Killing the sweep also makes them save and stop; under `nohup` a closed terminal does not. A trial
that another process is running is left alone.
"""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple

from lit_rl.cli.signals import HANG_UP, handling
from lit_rl.cli.sweep.process import start
from lit_rl.cli.sweep.trials import Trial
from lit_rl.core.errors import UserError
from lit_rl.experiment import run_folder
from lit_rl.io.home import message_without_home
from lit_rl.io.run_state import write_state

_LOG = "output.log"
_SECONDS_TO_LEAVE = 10.0
"""For the trial of a sweep that was just killed."""
_NO_FORK_SERVER = 255
"""The exit status of a process that may well be running still."""


class _Running(NamedTuple):
    trial: Trial
    process: BaseProcess
    stops: Connection


class Pool:
    """Ctrl-C, SIGTERM and SIGHUP are passed on to the running trials, which save and stop.

    Args:
        environment: Variables for the trials, unless they are set already.
        check: Raises a `UserError` if a trial must not start.

    Attributes:
        signal: The one that stopped it, or 0.
        waiting: The trials that have not started. Clear it to start no more.
    """

    def __init__(
        self, jobs: int, environment: Mapping[str, str], check: Callable[[Trial], None]
    ) -> None:
        self._jobs, self._check, self.signal = jobs, check, 0
        self._environment = {**environment, **os.environ}
        self._environment.pop("SLURM_NTASKS", None)  # A trial starts its own ranks, not srun.
        self._environment.pop("WANDB_RUN_ID", None)  # Each is a run of its own.
        self.waiting: list[Trial] = []
        self._running: dict[Any, _Running] = {}

    def run(self, trials: Sequence[Trial]) -> Iterator[tuple[Trial, str]]:
        """Each trial as it ends, with the cause if it failed. Stopped ones are left out."""
        self.waiting = list(trials)
        hang_up = [n for n in HANG_UP if signal.getsignal(n) != signal.SIG_IGN]  # Unless nohup.
        try:
            with handling([signal.SIGINT, signal.SIGTERM, *hang_up], self._stop):
                while self._running or (self.waiting and not self.signal):
                    if self.waiting and not self.signal and len(self._running) < self._jobs:
                        yield from self._start(self.waiting.pop(0))
                    else:
                        for sentinel in wait(list(self._running)):
                            yield from self._finish(sentinel)
        finally:
            for running in self._running.values():
                running.stops.close()

    def _start(self, trial: Trial) -> Iterator[tuple[Trial, str]]:
        """Yields the trial only if it does not start."""
        try:
            self._check(trial)
            self._wait_for_folder(trial)
        except UserError as error:
            yield trial, str(error)
            return
        if trial.is_finished:
            yield trial, ""
        elif not self.signal:
            last = trial.folder / "checkpoints" / "last.ckpt"
            arguments = [f"--ckpt_path={last}"] if last.exists() else trial.arguments
            arguments = ["fit", *arguments, f"--run_dir={trial.folder}"]
            ours, theirs = multiprocessing.Pipe()
            with theirs:
                process = start(arguments, trial.folder / _LOG, self._environment, theirs)
            self._running[process.sentinel] = _Running(trial, process, ours)
            if self.signal:
                _send_stop(ours)

    def _wait_for_folder(self, trial: Trial) -> None:
        deadline = time.monotonic() + _SECONDS_TO_LEAVE
        while not self.signal:
            try:
                with run_folder.claimed(trial.folder):
                    if not (trial.folder / "checkpoints" / "last.ckpt").exists():
                        for name in ("config.yaml", "metrics.csv"):  # Of no update.
                            (trial.folder / name).unlink(missing_ok=True)
                    return
            except UserError:
                if time.monotonic() >= deadline:
                    raise
                time.sleep(0.1)

    def _finish(self, sentinel: Any) -> Iterator[tuple[Trial, str]]:
        trial, process, stops = self._running[sentinel]
        process.join()
        if process.exitcode == _NO_FORK_SERVER:  # A signal to our process group ends that too.
            wait([stops])
        del self._running[sentinel]
        stops.close()
        if trial.is_finished:
            yield trial, ""
        elif not self.signal:
            yield trial, _record_failure(trial, process.exitcode)

    def _stop(self, number: int, _: Any) -> None:
        if self.signal and number in HANG_UP:  # Both a terminal and its shell send one.
            return
        self.signal = self.signal or number
        for running in self._running.values():
            _send_stop(running.stops)


def _send_stop(stops: Connection) -> None:
    with suppress(OSError):  # It has just ended.
        stops.send(True)


def _record_failure(trial: Trial, status: int | None) -> str:
    lines = (trial.folder / _LOG).read_text(encoding="utf-8", errors="replace").strip().splitlines()
    cause = lines[-1].removeprefix("lit-rl: error: ") if lines else f"exit status {status}"
    if status is not None and status < 0:
        cause = f"killed by {signal.Signals(-status).name}"
    with suppress(UserError), run_folder.claimed(trial.folder):  # Or run.json is another process's.
        facts = {key: fact for key, fact in trial.state.items() if key not in ("format", "state")}
        if not trial.is_finished:
            write_state(trial.folder, "failed", **facts | {"error": message_without_home(cause)})
    return cause
