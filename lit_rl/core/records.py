"""The plain records that pass between environments, actors, adders and buffers.

Axes: B rows of a batch, T steps of an episode.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, NamedTuple, Protocol, overload, runtime_checkable

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypeVar

from lit_rl.core.errors import require
from lit_rl.core.game_page import BeliefGraph, episode_frame

Array = NDArray[Any]

Observation = TypeVar("Observation", covariant=True, default=Any)
Action = TypeVar("Action", covariant=True, default=Any)

Columns = dict[str, Array]
"""Named arrays that agree in their first axis. Ragged data is `bytes` in an object array."""

Info = dict[str, Any]
"""What a Gymnasium-style environment gives beside an observation."""
Spec = dict[str, Any]
"""Plain data (vocabulary, sizes) that a datamodule gives to an agent and its submodules."""

RAW = ""
"""The column of a transcript that holds the observations or the actions. The others hold notes."""

UNLISTED = -1
"""The `action` of a step whose command had no value to learn. Adders leave that step out."""


class Task(NamedTuple):
    """One thing to attempt: a game, a question, a problem."""

    id: str
    """Stable across runs and machines. Equal ids mean the same task."""
    seed: int = 0
    group: str = ""
    """Scores are also reported for each group, such as a level."""
    name: str = ""
    """For people, where the id is a hash."""


@dataclass
class Progress:
    """The counters that schedules follow. `global_step` would count each optimiser apart."""

    env_steps: int = 0
    episodes: int = 0
    updates: int = 0
    cpu_seconds: float = 0.0


@runtime_checkable
class HasText(Protocol):
    """Any observation of a text world, such as a `TextObservation`."""

    @property
    def text(self) -> str: ...


@runtime_checkable
class HasValidTokens(Protocol):
    """Any observation of a world whose actions are the tokens of a program."""

    @property
    def visible(self) -> int: ...


class TextObservation(NamedTuple):
    """What a text world shows at each step."""

    text: str
    """The reply to the last command."""
    goal: str
    """The objective or question, the same all episode."""
    last: bool = False
    """The next action must be the answer to that question."""
    moves: tuple[str, ...] = ()
    """In a document, the verbs that walk through it."""
    queries: tuple[str, ...] | None = ()
    """The words of the question or the text that it may be searched for; None for any word."""


@dataclass(frozen=True)
class Step(Generic[Observation]):
    """What an environment returns for the rows that were reset or stepped."""

    observations: Sequence[Observation] | Array
    labels: Mapping[str, Sequence[Any]]
    """[B] for each label that was asked for."""
    rewards: Columns = field(default_factory=dict)
    """[B] for each named part. Empty after a reset, as are the flags."""
    terminated: Array = field(default_factory=lambda: np.zeros(0, bool))
    """The task ended by its own rules: nothing follows."""
    truncated: Array = field(default_factory=lambda: np.zeros(0, bool))
    """A limit cut the episode short: the last state still has a value."""


@dataclass(frozen=True)
class Percept:
    """What an actor makes of a step."""

    views: Array | None = None
    """[B, ...] the tokenised observation to learn from; None if the actor learns nothing."""
    rewards: Columns = field(default_factory=dict)
    """[B] for each of the actor's own reward parts, for the action that led here."""
    notes: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """[B] for each thing that the actor shows of its mind. Only transcripts keep them."""


@dataclass(frozen=True)
class Decision(Generic[Action]):
    """What an actor does in each row."""

    actions: Sequence[Action] | Array
    """[B] as the environment takes them."""
    choices: Columns = field(default_factory=dict)
    """[B] what a learner needs to know of them, such as an index and whether it was greedy."""
    notes: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """[B] as in `Percept`."""


@dataclass(frozen=True, repr=False)
class Episode:
    """One attempt at a task. A notebook shows one with a transcript as a game to step through."""

    task: Task
    length: int
    views: Array | None
    """[T + 1, ...] each observation once, the last included."""
    choices: Columns
    """[T]"""
    rewards: Columns
    """[T] for each part, the environment's and the actor's."""
    terminated: bool
    outcome: dict[str, float]
    """The environment's summary, with `score` and `steps`."""
    observations: Sequence[Any] = ()
    """[T + 1] as the environment gave them, if a transcript was asked for."""
    actions: Sequence[Any] = ()
    """[T] as the environment took them, in a transcript."""
    notes: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """The actor's notes, in a transcript: [T + 1] if made when observing, [T] if when acting."""
    labels: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """[T + 1] for each label that was recorded to judge by."""

    def graph(self, step: int = -1) -> frozenset[tuple[str, str, str]]:
        """What the actor believed after that many actions. A notebook draws it as a map."""
        require("graph" in self.notes, "this episode has no transcript, or its actor no graph")
        return BeliefGraph(self.notes["graph"][step])

    def __repr__(self) -> str:
        return f"Episode({self.task.name or self.task.id!r}, {self.outcome})"

    def _repr_html_(self) -> str | None:
        has_text = isinstance(self.observations, list) and self.observations
        return episode_frame(self) if has_text else None


@dataclass(frozen=True, repr=False, eq=False)
class Round(Sequence[Episode]):
    """Episodes that were played together, in columns. Indexing makes an object of each.

    Rows come one after another: S is the sum of their lengths. The fields are `Episode`'s.
    """

    tasks: Sequence[Task]
    lengths: Array
    """[B]"""
    views: Array | None
    """[S + B, ...]"""
    choices: Columns
    """[S]"""
    rewards: Columns
    """[S]"""
    terminated: Array
    """[B]"""
    outcomes: Columns
    """[B]; NaN where an episode has no such metric."""
    observations: Columns
    """[S + B] the observations, under `RAW`, and the notes on them. Empty without a transcript."""
    actions: Columns
    """[S] the actions, under `RAW`, and the notes on them."""
    labels: Columns
    """[S + B]"""

    @classmethod
    def joined(cls, rounds: Sequence["Round"]) -> "Round":
        """The episodes of each, one after another. They have the same columns, but for outcomes."""
        views = [part.views for part in rounds if part.views is not None]
        outcomes = [outcome_of(part.outcomes, row) for part in rounds for row in range(len(part))]
        return cls(
            tasks=[task for part in rounds for task in part.tasks],
            lengths=np.concatenate([part.lengths for part in rounds]),
            views=np.concatenate(views) if views else None,
            terminated=np.concatenate([part.terminated for part in rounds]),
            outcomes=outcome_columns(outcomes),
            **{
                name: joined([getattr(part, name) for part in rounds])
                for name in ("choices", "rewards", "observations", "actions", "labels")
            },
        )

    def __len__(self) -> int:
        return len(self.tasks)

    def __iter__(self) -> Iterator[Episode]:
        return iter(self._episodes)

    @overload
    def __getitem__(self, index: int) -> Episode: ...
    @overload
    def __getitem__(self, index: slice) -> list[Episode]: ...
    def __getitem__(self, index: int | slice) -> Episode | list[Episode]:
        return self._episodes[index]

    def __repr__(self) -> str:
        return repr(self._episodes)

    @cached_property
    def _episodes(self) -> list[Episode]:
        ends = np.cumsum(self.lengths).tolist()
        return [*map(self._episode, range(len(self)), [0, *ends], ends)]

    def _episode(self, row: int, start: int, end: int) -> Episode:
        steps, states = slice(start, end), slice(start + row, end + row + 1)
        observed = {name: _listed(column[states]) for name, column in self.observations.items()}
        acted = {name: _listed(column[steps]) for name, column in self.actions.items()}
        return Episode(
            self.tasks[row],
            end - start,
            views=None if self.views is None else self.views[states],
            choices={name: column[steps] for name, column in self.choices.items()},
            rewards={name: column[steps] for name, column in self.rewards.items()},
            terminated=bool(self.terminated[row]),
            outcome=outcome_of(self.outcomes, row),
            observations=observed.pop(RAW, []),
            actions=acted.pop(RAW, []),
            notes=observed | acted,
            labels={name: list(column[states]) for name, column in self.labels.items()},
        )


def _listed(column: Array) -> Any:
    """Numbers stay in their array, since an object for each step would cost more than playing."""
    return list(column) if column.dtype == object else column


def outcome_of(outcomes: Columns, row: int) -> dict[str, float]:
    values = {name: column[row].item() for name, column in outcomes.items()}
    return {
        name: value for name, value in values.items() if name == "score" or not math.isnan(value)
    }


def outcome_columns(outcomes: Sequence[Mapping[str, float]]) -> Columns:
    names = dict.fromkeys(name for outcome in outcomes for name in outcome)
    return {name: np.array([outcome.get(name, math.nan) for outcome in outcomes]) for name in names}


def joined(parts: Sequence[Columns]) -> Columns:
    """The rows of each part, one after another."""
    if len(parts) == 1:
        return parts[0]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def object_array(items: Sequence[Any]) -> Array:
    """A one-axis array of the items themselves, whatever NumPy would make of them."""
    return np.fromiter(items, dtype=object, count=len(items))
