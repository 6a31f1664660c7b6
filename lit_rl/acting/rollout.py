"""Actor + environment + tasks -> episodes."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from lit_rl.core.errors import NotFiniteError, UserError, require
from lit_rl.core.protocols import Actor, Env, RowGenerators
from lit_rl.core.records import RAW, Array, Columns, Round, Step, Task, object_array

_Observation = TypeVar("_Observation")
_Action = TypeVar("_Action")


def rollout(
    actor: Actor[_Observation, _Action],
    env: Env[_Observation, _Action],
    tasks: Sequence[Task],
    seeds: int | Sequence[int] | Array = 0,
    transcript: bool = False,
    labels: Collection[str] = (),
) -> Round:
    """Play every task to its end, in lockstep. The actor sees only the labels in its `help`.

    Args:
        seeds: Of the actor's random choices: one for each task, or one to mix with each task's
            id and seed.
        transcript: Also keep the actor's notes, and the observations and actions as they were.
        labels: To record in the episodes, whether or not the actor is shown them.
    """
    if isinstance(seeds, int):
        seeds = [seeds << 32 | zlib.crc32(task.id.encode(), task.seed) for task in tasks]
    if len(tasks) > (most := getattr(env, "capacity", None) or len(tasks)):
        turns = (slice(start, start + most) for start in range(0, len(tasks), most))
        return Round.joined(
            [rollout(actor, env, tasks[turn], seeds[turn], transcript, labels) for turn in turns]
        )
    rngs = RowGenerators(seeds)
    state, shown = actor.initial_state(len(tasks)), actor.help
    views, choices, rewards, observed, acted, recorded = (_Tape() for _ in range(6))
    terminated = np.zeros(len(tasks), bool)

    def observe(rows: Array, step: Step) -> Columns:
        allowed = {name: step.labels[name] for name in shown}
        percept = actor.observe(state, rows, replace(step, labels=allowed) if step.labels else step)
        if percept.views is not None:
            views.write(rows, {"views": percept.views})
        if transcript:
            observed.write(rows, _objects({RAW: step.observations, **percept.notes}))
        if labels:
            recorded.write(rows, _objects({name: step.labels[name] for name in labels}))
        return percept.rewards

    rows = np.arange(len(tasks))
    observe(rows, opening(actor, env, tasks, labels))
    while len(rows):
        decision = actor.act(state, rows, rngs)
        step = env.step(rows, decision.actions)
        choices.write(rows, decision.choices)
        if transcript:
            acted.write(rows, _objects({RAW: decision.actions, **decision.notes}))
        rewards.write(rows, step.rewards | observe(rows, step))
        terminated[rows] = step.terminated
        rows = rows[~(step.terminated | step.truncated)]

    lengths, earned = rewards.lengths(), rewards.by_row()
    _check_rewards(earned, tasks, lengths)
    return Round(
        tasks,
        lengths,
        views.by_row().get("views"),
        choices.by_row(),
        earned,
        terminated,
        env.outcomes() | {"steps": lengths},
        observed.by_row(),
        acted.by_row(),
        recorded.by_row(),
    )


def offers(env: Env, task: Task, label: str) -> bool:
    """A world refuses a label that it lacks. Any other refusal comes again when it is played."""
    try:
        env.reset([task], [label])
    except UserError:
        return False
    return True


def opening(actor: Actor, env: Env, tasks: Sequence[Task], labels: Collection[str] = ()) -> Step:
    """Reset, and refuse a world whose observations are not of the actor's `observation_type`."""
    step = env.reset(tasks, actor.help.union(labels))
    if len(step.observations):
        first = step.observations[0]
        require(
            isinstance(first, getattr(actor, "observation_type", object))
            or type(first) in (list, tuple),
            "this agent was made for another kind of world: "
            f"it cannot read this one's observations ({type(first).__name__})",
        )
    return step


def _objects(columns: Mapping[str, Sequence[Any] | Array]) -> Columns:
    """Arrays of numbers stay as they are."""
    return {
        name: items.copy() if isinstance(items, np.ndarray) else object_array(list(items))
        for name, items in columns.items()
    }


def _check_rewards(rewards: Columns, tasks: Sequence[Task], lengths: Array) -> None:
    for name, column in rewards.items():
        if not (is_finite := np.isfinite(column)).all():
            task = tasks[int(lengths.cumsum().searchsorted(is_finite.argmin(), side="right"))]
            raise NotFiniteError(f"{task.name or task.id}: the reward {name} is not finite")


class _Tape:
    """Columns written a time step at a time, and read back row after row."""

    def __init__(self) -> None:
        self._rows: list[Array] = []
        self._columns: dict[str, list[Array]] = defaultdict(list)

    def write(self, rows: Array, columns: Columns) -> None:
        self._rows.append(rows)
        for name, column in columns.items():
            self._columns[name].append(column)

    def lengths(self) -> Array:
        return np.bincount(np.concatenate(self._rows))

    def by_row(self) -> Columns:
        if not self._columns:
            return {}
        order = np.argsort(np.concatenate(self._rows), kind="stable")
        return {name: np.concatenate(parts).take(order, 0) for name, parts in self._columns.items()}
