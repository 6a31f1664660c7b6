"""A game in a JVM, the pool of seats that games take, and the cache of gold paths."""

import json
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, reduce
from typing import Any, ClassVar, NamedTuple

from lit_rl.core.digests import digest
from lit_rl.core.errors import UserError
from lit_rl.io.files import cache_dir, read_json, write_text

from .jvm import Jvm, Simulator


class Seat:
    """One of a JVM's simulators.

    Attributes:
        occupant: The game whose state it holds.
        loaded: What it was last set up for, where that is slow.
    """

    def __init__(self, jvm: Jvm, claims: dict[object, "Seat"]) -> None:
        self.jvm, self._claims, self._start = jvm, claims, 0
        self.occupant: weakref.ref[Any] | None = None
        self.loaded: object = None

    def interface(self, java: Any) -> Any:
        if self._start != self.jvm.starts:
            self._interface = reduce(getattr, self.jvm.simulator.interface.split("."), java)()
            self._start, self.occupant, self.loaded = self.jvm.starts, None, None
        return self._interface

    def claim(self, state: object) -> None:
        """Take over some state that seats share. The game that had it loses its seat."""
        if (earlier := self._claims.get(state, self)) is not self:
            earlier.occupant = None
        self._claims[state] = self


class SeatPool:
    """At most `jvms` JVMs. Each has one seat if `exclusive`, and otherwise as many as are asked."""

    def __init__(self, simulator: Simulator, jvms: int, exclusive: bool) -> None:
        self.jvms = [Jvm(simulator) for _ in range(jvms)]
        self.capacity = jvms if exclusive else None
        self._seats: dict[int, Seat] = {}
        self._claims: dict[object, Seat] = {}

    def seat(self, row: int) -> Seat:
        row = row % self.capacity if self.capacity else row
        if row not in self._seats:
            self._seats[row] = Seat(self.jvms[row % len(self.jvms)], self._claims)
        return self._seats[row]

    def close(self) -> None:
        for jvm in self.jvms:
            jvm.close()


class Report(NamedTuple):
    """What a simulator says of a step."""

    text: str
    score: float
    """From 0 to 1."""
    won: bool
    lost: bool


class JavaGame:
    """The base of both simulators' games. One that lost its seat is played again up to its state.

    Attributes:
        score: From 0 to 1. A lost game scores 0.
        best_score: The highest that it has had.
    """

    simulator: ClassVar[Simulator]
    max_score = 1.0

    def __init__(self, seat: Seat, setting: tuple[Any, ...]) -> None:
        """`setting` is all that fixes the game."""
        self._seat, self._setting = seat, setting
        self.history: list[str] = []
        self.best_score = 0.0
        with self._seated():
            self._take(self._first)
        self.opening = f"{self.objective}\n\n{self._first.text}"

    def send(self, line: str) -> str:
        with self._seated() as (_, simulator):
            report = self._step(simulator, line)
        self.history.append(line)
        return self._take(report)

    def admissible(self) -> tuple[str, ...]:
        """In sorted order."""
        raise NotImplementedError

    def aside(self, name: str) -> str:
        """What `look` or `inventory` would say, at no cost of a step."""
        raise NotImplementedError

    @cached_property
    def walkthrough(self) -> Sequence[str]:
        """The simulator's gold path. It is cached, since making one is slow and not repeatable."""
        name = f"{digest(json.dumps(self._setting))}.json"
        path = cache_dir() / "gold-v1" / self.simulator.version / name
        with suppress(UserError):  # It is made again if it is missing or damaged.
            return tuple(read_json(path))
        with self._seat.jvm.calling() as java:
            simulator, self._seat.occupant = self._seat.interface(java), None  # It spoils the game.
            commands = self._gold_path(java, simulator)
        with suppress(OSError):  # A read-only cache costs only time.
            write_text(path, json.dumps(commands))
        return tuple(commands)

    def _load(self, simulator: Any) -> tuple[str, Report]:
        """Start the game, and return its objective and its opening."""
        raise NotImplementedError

    def _step(self, simulator: Any, command: str) -> Report:
        raise NotImplementedError

    def _gold_path(self, java: Any, simulator: Any) -> list[str]:
        raise NotImplementedError

    @contextmanager
    def _seated(self) -> Iterator[tuple[Any, Any]]:
        seat = self._seat
        with seat.jvm.calling() as java:
            simulator = seat.interface(java)
            if seat.occupant is None or seat.occupant() is not self:
                seat.occupant = None
                self.objective, self._first = self._load(simulator)
                for command in self.history:
                    self._step(simulator, command)
                seat.occupant = weakref.ref(self)
            yield java, simulator

    def _take(self, report: Report) -> str:
        self.won, self.lost = report.won, report.lost
        self.score = 0.0 if report.lost else report.score
        self.best_score = max(self.best_score, self.score)
        return report.text
