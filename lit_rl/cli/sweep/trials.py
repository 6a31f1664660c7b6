"""The trials of a sweep: their folders, and the processes that train them."""

import json
import multiprocessing
import os
import runpy
import signal
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from lit_rl.cli.sweep.definition import SEED, Sweep, as_options
from lit_rl.core.errors import UserError, require
from lit_rl.core.files import write_text
from lit_rl.core.run_state import read_stamped, read_state, write_state

_INDEX, _FORMAT = "sweep.json", 1
_LOG = "output.log"


@dataclass(frozen=True)
class Trial:
    folder: Path
    arguments: list[str]
    """Of `lit-rl fit`."""
    title: str

    @property
    def is_finished(self) -> bool:
        try:
            return read_state(self.folder).get("state") == "finished"
        except UserError:  # A resume writes it again.
            return False


def check_folder(folder: Path) -> None:
    is_ours = (folder / _INDEX).exists() or not any(folder.glob("[!.]*"))
    require(is_ours, f"{folder}: holds other files than a sweep's; choose another --sweep_dir")


def plan(sweep: Sweep, folder: Path, seeds: int | None, options: Sequence[str]) -> list[Trial]:
    """A setting keeps its folder when the file gains others. Each seed goes through them all."""
    index = folder / _INDEX
    known = read_stamped(index, _FORMAT).get("settings") if index.exists() else []
    require(isinstance(known, list), f"{index}: is damaged")
    numbers = {json.dumps(own): number for number, own in enumerate(known or (), start=1)}
    trials: dict[Path, Trial] = {}
    for turn in range(seeds or 1):
        for point in sweep.points:
            seed, chosen = point.get(SEED, turn), {k: v for k, v in point.items() if k != SEED}
            require(type(seed) is int, f"{sweep.path}: {SEED} must be an integer, not {seed}")
            require(not seeds or SEED not in point, f"{sweep.path}: has seeds: leave --seeds out")
            arguments = [*sweep.arguments(chosen), *options]
            number = numbers.setdefault(json.dumps(arguments), len(numbers) + 1)
            own = folder / f"trial-{number:03}-seed{seed}"
            title = " ".join([own.name, *as_options(chosen)])
            trials[own] = Trial(own, [*arguments, f"--{SEED}={seed}"], title)
    record = {"format": _FORMAT, "settings": [json.loads(own) for own in numbers]}
    write_text(index, json.dumps(record, indent=1) + "\n")
    return list(trials.values())


class Pool:
    """Ctrl-C and SIGTERM are passed on to the running trials, which save and stop.

    Attributes:
        signal: The one that stopped it, or 0.
    """

    def __init__(self, jobs: int) -> None:
        self._jobs, self.signal = jobs, 0
        self._running: dict[Any, tuple[BaseProcess, Trial]] = {}

    def run(self, trials: Sequence[Trial]) -> Iterator[tuple[Trial, str]]:
        """Each trial as it ends, with the cause if it failed. Stopped ones are left out."""
        waiting = list(trials)
        handlers = {n: signal.signal(n, self._stop) for n in (signal.SIGINT, signal.SIGTERM)}
        try:
            while self._running or (waiting and not self.signal):
                while waiting and not self.signal and len(self._running) < self._jobs:
                    self._start(waiting.pop(0))
                for sentinel in wait(list(self._running)):
                    process, trial = self._running.pop(sentinel)
                    process.join()
                    if trial.is_finished:
                        yield trial, ""
                    elif not self.signal:
                        yield trial, _record_failure(trial, process.exitcode)
        finally:
            for process, _ in self._running.values():
                process.terminate()
            for number, handler in handlers.items():
                signal.signal(number, handler)

    def _start(self, trial: Trial) -> None:
        last = trial.folder / "checkpoints" / "last.ckpt"
        arguments = [f"--ckpt_path={last}"] if last.exists() else trial.arguments
        trial.folder.mkdir(exist_ok=True)
        for name in () if last.exists() else ("config.yaml", "metrics.csv"):  # Of no update.
            (trial.folder / name).unlink(missing_ok=True)
        process = start(["fit", *arguments, f"--run_dir={trial.folder}"], trial.folder / _LOG)
        self._running[process.sentinel] = process, trial
        if self.signal:
            process.terminate()

    def _stop(self, number: int, _: Any) -> None:
        self.signal = self.signal or number
        for process, _ in self._running.values():
            process.terminate()


def start(arguments: Sequence[str], log: Path) -> BaseProcess:
    """`lit-rl` in a new process. On Linux it is forked from one that has imported torch."""
    context: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
    context.set_forkserver_preload(["lit_rl.cli.training", "lit_rl.agents"])
    process: BaseProcess = context.Process(target=_become, args=(arguments, log, dict(os.environ)))
    process.start()
    return process


def _become(arguments: Sequence[str], log: Path, environment: dict[str, str]) -> None:
    if hasattr(os, "setsid"):  # Or a Ctrl-C would arrive twice: from the terminal, and passed on.
        os.setsid()
    os.environ.clear()
    os.environ.update(environment)
    with log.open("ab") as file:
        for descriptor in (1, 2):
            os.dup2(file.fileno(), descriptor)
    sys.argv[1:] = arguments  # DDP starts its other ranks from these, and from `__main__`.
    runpy.run_module("lit_rl", run_name="__main__", alter_sys=True)


def _record_failure(trial: Trial, status: int | None) -> str:
    lines = (trial.folder / _LOG).read_text(encoding="utf-8", errors="replace").strip().splitlines()
    cause = lines[-1].removeprefix("lit-rl: error: ") if lines else f"exit status {status}"
    if status is not None and status < 0:
        cause = f"killed by {signal.Signals(-status).name}"
    write_state(trial.folder, "failed", error=cause)
    return cause
