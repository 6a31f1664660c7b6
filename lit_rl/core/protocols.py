"""The interfaces of the loop: TaskSource -> Env <-> Actor -> Episode -> Adder -> Buffer."""

import inspect
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from typing_extensions import TypeVar

from lit_rl.core.arguments import Recorded
from lit_rl.core.records import (
    Action,
    Array,
    Columns,
    Decision,
    Episode,
    Observation,
    Percept,
    Round,
    Step,
    Task,
)

_Observed = TypeVar("_Observed", contravariant=True, default=Any)
_Taken = TypeVar("_Taken", contravariant=True, default=Any)
_Protocol = TypeVar("_Protocol", bound=type)


def _configurable(protocol: _Protocol) -> _Protocol:
    """Let a config name any class with these methods. jsonargparse would want equal annotations.

    Its subclasses are `Recorded`, which a protocol cannot inherit from.
    """
    for _, method in inspect.getmembers(protocol, inspect.isfunction):
        if method.__module__ == __name__:
            method.__annotations__.clear()
    protocol.__new__ = staticmethod(Recorded.__new__)  # type: ignore[assignment]
    return protocol


@runtime_checkable
class Stateful(Protocol):
    """Saves and restores itself as plain data and NumPy arrays."""

    def state_dict(self) -> dict[str, Any]: ...
    def load_state_dict(self, state: Mapping[str, Any]) -> None: ...


@runtime_checkable
class Student(Protocol):
    """A submodule that learns from a sample of play, once, before training begins."""

    help: frozenset[str]
    wanted_sample: int
    """The episodes that it still wants."""

    def study(self, episodes: Sequence[Episode]) -> None: ...


class TaskSource(Stateful, Protocol):
    def sample(self, count: int, rng: np.random.Generator) -> list[Task]: ...


@runtime_checkable
class AdaptiveSource(TaskSource, Protocol):
    def adapt(self, episodes: Round) -> dict[str, float]:
        """Take in how the tasks that it gave went, and return metrics to log."""


class Env(Protocol[Observation, _Taken]):
    """A batch of episodes in lockstep. A row that has ended is not stepped again.

    One that remembers anything from round to round is also `Stateful`, and checkpoints keep it.
    One with a `capacity` is given at most that many tasks at a time.
    """

    def reset(self, tasks: Sequence[Task], labels: Collection[str]) -> Step[Observation]:
        """Start one row for each task. Every step will carry the named labels, and no others."""

    def step(self, rows: Array, actions: Sequence[_Taken] | Array) -> Step[Observation]: ...

    def outcomes(self) -> Columns:
        """[B] for each metric that sums up an episode, at least `score`, once all have ended."""


class ForkingEnv(Env[Observation, _Taken], Protocol[Observation, _Taken]):
    def fork(self, rows: Array) -> None:
        """The batch becomes copies of these rows, in this order. Beam search needs it."""


class RowGenerators(Sequence[np.random.Generator]):
    """A generator for each row, made when it is first used."""

    def __init__(self, seeds: Sequence[int] | Array) -> None:
        self.seeds = seeds
        self._made: dict[int, np.random.Generator] = {}

    def __len__(self) -> int:
        return len(self.seeds)

    def __getitem__(self, row: Any) -> Any:
        if row not in self._made:
            self._made[row] = np.random.default_rng(self.seeds[row])
        return self._made[row]

    def states(self) -> Array:
        """[B] uint64, a new array: what `core.compiling.uniform` draws from."""
        if isinstance(self.seeds, np.ndarray):
            return self.seeds.astype(np.uint64)
        return np.array([seed % 2**64 for seed in self.seeds], np.uint64)


@_configurable
class Actor(Protocol[_Observed, Action]):
    """Observes, then acts. All that it remembers is in the state that it is handed.

    It is generic in its observation and action, as `Env` is. It may name the types that it reads
    as `observation_type`, for `isinstance`. Worlds with other observations are then refused.
    """

    @property
    def help(self) -> frozenset[str]:
        """The privileged information that it is given. Results list it."""

    def initial_state(self, count: int) -> Any: ...

    def observe(self, state: Any, rows: Array, step: Step[_Observed]) -> Percept:
        """Take in `step`, whose entries belong to `rows`, and update `state`."""

    def act(self, state: Any, rows: Array, rngs: RowGenerators) -> Decision[Action]:
        """Choose for `rows`. Row i draws only from `rngs[i]`, so batch mates do not matter."""


@_configurable
class Adder(Protocol):
    def __call__(self, episode: Episode) -> Columns:
        """The items that an episode becomes, one a row, or no columns at all. Pure."""


class RoundAdder(Protocol):
    def of_round(self, episodes: Round) -> Columns:
        """The items of a whole round at once, which saves making an object for each episode."""


class Sample(NamedTuple):
    items: Columns
    keys: Array
    """[B] to pass to `update_priorities`."""
    weights: Array
    """[B] importance weights, at most 1."""


@_configurable
class Buffer(Stateful, Protocol):
    def __len__(self) -> int: ...
    def add(self, items: Columns) -> None: ...
    def sample(self, count: int, rng: np.random.Generator) -> Sample: ...

    def update_priorities(self, keys: Array, errors: Array) -> None:
        """Tell the buffer how wrong the learner was. By default it is ignored."""
        return None
