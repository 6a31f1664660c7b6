"""Child processes that each hold one object, and run its methods at the same time."""

import gc
import multiprocessing
import os
import pickle
import signal
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from multiprocessing.util import Finalize
from typing import Any, ClassVar

import numpy as np

from lit_rl.acting.batching import close_all
from lit_rl.core.errors import UserError, require

TIMEOUT = 300.0
_GRACE = 5.0
"""The seconds that workers get to close their objects."""


def check_workers(workers: int, timeout: float) -> None:
    require(workers >= 0, f"workers cannot be negative: {workers}")
    require(timeout > 0, f"worker_timeout must be positive, not {timeout}")
    can_fork = "fork" in multiprocessing.get_all_start_methods()
    require(can_fork or not workers, "workers need a system that can fork: leave them at 0")


def cpu_seconds() -> float:
    """Of this process, and of all the workers that it has had."""
    return time.process_time() + Workers.spent


class Workers:
    """Forked, so that `make` need not be picklable. Each starts when it is first called.

    An exception in a worker is raised here. After any failure all are stopped, and start afresh.

    Args:
        make: Makes a worker's object. Its `close`, if it has one, is called at the end.
        name: What they run, for messages.
        timeout: The seconds after which a worker that has not answered counts as hung.
    """

    spent: ClassVar[float] = 0.0

    def __init__(self, make: Callable[[], Any], name: str, timeout: float = TIMEOUT) -> None:
        self._make, self._name, self._timeout = make, name, timeout
        self._running: dict[int, tuple[BaseProcess, Connection]] = {}
        # Unlike weakref's, this runs before multiprocessing waits for its children at the exit.
        Finalize(self, _stop, (self._running,), exitpriority=0)

    def call(self, method: str, arguments: Mapping[int, tuple[Any, ...]]) -> list[Any]:
        """Return what the method gives in each of the numbered workers, for its own arguments."""
        try:
            for number, given in arguments.items():
                if number not in self._running:
                    self._start(number)
                with suppress(OSError):  # It has died, which `_reply` will say.
                    self._running[number][1].send((method, given))
            deadline = time.monotonic() + self._timeout
            return [self._reply(number, method, deadline) for number in arguments]
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        _stop(self._running)

    def _start(self, number: int) -> None:
        context = multiprocessing.get_context("fork")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(self._make, theirs, os.getpid()))
        process.start()
        theirs.close()
        self._running[number] = process, ours

    def _reply(self, number: int, method: str, deadline: float) -> Any:
        process, link = self._running[number]
        who = f"worker {number} of {self._name} (process {process.pid})"
        # A process that the worker started may keep the pipe open after its death.
        while not link.poll(min(0.2, self._timeout)) and process.is_alive():
            if time.monotonic() > deadline:
                process.kill()
                raise UserError(
                    f"{who} gave no answer to {method} in {self._timeout:g} s: "
                    "if it is only slow, raise --data.worker_timeout"
                )
        try:
            if not link.poll():
                raise EOFError
            has_failed, value, seconds = link.recv()
        except (EOFError, OSError):
            process.join(_GRACE)
            raise UserError(f"{who} died in {method}, with status {process.exitcode}") from None
        Workers.spent += seconds
        if has_failed:
            raise value
        return value


def _stop(running: dict[int, tuple[BaseProcess, Connection]]) -> None:
    for _, link in running.values():
        with suppress(OSError):
            link.send(None)
    deadline = time.monotonic() + _GRACE
    while running:
        _, (process, link) = running.popitem()
        process.join(max(deadline - time.monotonic(), 0))
        process.kill()
        process.join()
        link.close()


def _serve(make: Callable[[], Any], link: Connection, parent: int) -> None:
    """A signal to the whole job is for the trainer, which needs its workers until it has saved."""
    gc.freeze()  # What was inherited is the parent's to finalise.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1):
        signal.signal(number, lambda *_: None)  # SIG_IGN would pass on to a simulator's children.
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    np.random.seed()  # Or copies that wrongly use NumPy's global generator would all draw alike.
    held: list[Any] = []
    clock = 0.0
    with suppress(EOFError, OSError):
        while request := link.recv():
            try:
                held = held or [make()]
                has_failed, value = False, getattr(held[0], request[0])(*request[1])
            except (Exception, SystemExit) as error:
                has_failed, value = True, _portable(error)
            before, clock = clock, time.process_time()
            try:
                link.send((has_failed, value, clock - before))
            except (pickle.PicklingError, TypeError, AttributeError) as error:
                link.send((True, UserError(f"a worker cannot send its result: {error}"), 0.0))
    close_all(held)


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _portable(error: BaseException) -> BaseException:
    """With the worker's traceback as a note. One that pickle cannot rebuild becomes plain."""
    note = f"In a worker:\n{''.join(traceback.format_exception(error))}"
    try:
        error = pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    error.add_note(note)
    return error
