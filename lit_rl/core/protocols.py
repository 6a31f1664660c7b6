"""The interfaces of the loop: TaskSource -> Env <-> Actor -> Episode -> Adder -> Buffer."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from lit_rl.core.records import Array, Columns, Decision, Episode, Percept, Step, Task


class Stateful(Protocol):
    """Saves and restores itself as plain data and NumPy arrays."""

    def state_dict(self) -> dict[str, Any]: ...
    def load_state_dict(self, state: Mapping[str, Any]) -> None: ...


class TaskSource(Stateful, Protocol):
    def sample(self, count: int, rng: np.random.Generator) -> list[Task]: ...


class Env(Protocol):
    """A batch of episodes in lockstep. A row that has ended is not stepped again."""

    def reset(self, tasks: Sequence[Task], labels: Collection[str]) -> Step:
        """Start one row for each task. Every step will carry the named labels, and no others."""

    def step(self, rows: Array, actions: Sequence[Any] | Array) -> Step: ...

    def outcome(self, row: int) -> dict[str, float]:
        """The summary of a row that has ended. It holds at least `score`."""


class Actor(Protocol):
    """Observes, then acts. All that it remembers is in the state that it is handed."""

    @property
    def help(self) -> frozenset[str]:
        """The labels that it is given. Results list them as conditions."""

    def initial_state(self, count: int) -> Any: ...

    def observe(self, state: Any, rows: Array, step: Step) -> Percept:
        """Take in `step`, whose entries belong to `rows`, and update `state`."""

    def act(self, state: Any, rows: Array, rngs: Sequence[np.random.Generator]) -> Decision:
        """Choose for `rows`. Row i draws only from `rngs[i]`, so batch mates do not matter."""


class Adder(Protocol):
    def __call__(self, episode: Episode) -> Columns:
        """The items that an episode becomes, one a row, or no columns at all. Pure."""


class Sample(NamedTuple):
    items: Columns
    keys: Array
    """[B] to pass to `update_priorities`."""
    weights: Array
    """[B] importance weights, at most 1."""


class Buffer(Stateful, Protocol):
    def __len__(self) -> int: ...
    def add(self, items: Columns) -> None: ...
    def sample(self, count: int, rng: np.random.Generator) -> Sample: ...

    def update_priorities(self, keys: Array, errors: Array) -> None:
        """Tell the buffer how wrong the learner was. A buffer may ignore it."""
