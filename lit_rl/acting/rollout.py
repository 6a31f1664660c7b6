"""Actor + environment + tasks -> episodes."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lit_rl.core.protocols import Actor, Env
from lit_rl.core.records import Array, Columns, Episode, Step, Task, object_array

_RAW = ""
"""The column of a tape that holds observations or actions. The others hold notes."""


def rollout(
    actor: Actor,
    env: Env,
    tasks: Sequence[Task],
    seeds: int | Sequence[int] = 0,
    transcript: bool = False,
    labels: Collection[str] = (),
) -> list[Episode]:
    """Play every task to its end, in lockstep. The actor sees only the labels in its `help`.

    Args:
        seeds: Of the actor's random choices: one for each task, or one to mix with each task's
            id and seed.
        transcript: Also keep the actor's notes, and the observations and actions as they were.
        labels: To record in the episodes, whether or not the actor is shown them.
    """
    if isinstance(seeds, int):
        seeds = [seeds << 32 | zlib.crc32(task.id.encode(), task.seed) for task in tasks]
    rngs = [np.random.default_rng(seed) for seed in seeds]
    state = actor.initial_state(len(tasks))
    views, choices, rewards, seen, done, known = (_Tape() for _ in range(6))
    terminated = np.zeros(len(tasks), bool)

    def observe(rows: Array, step: Step) -> Columns:
        allowed = {name: step.labels[name] for name in actor.help}
        percept = actor.observe(state, rows, replace(step, labels=allowed))
        views.write(rows, {} if percept.views is None else {"views": percept.views})
        seen.write(rows, _objects({_RAW: step.observations, **percept.notes} if transcript else {}))
        known.write(rows, _objects({name: step.labels[name] for name in labels}))
        return percept.rewards

    rows = np.arange(len(tasks))
    observe(rows, env.reset(tasks, actor.help.union(labels)))
    while len(rows):
        decision = actor.act(state, rows, rngs)
        step = env.step(rows, decision.actions)
        choices.write(rows, decision.choices)
        done.write(rows, _objects({_RAW: decision.actions, **decision.notes} if transcript else {}))
        rewards.write(rows, step.rewards | observe(rows, step))
        terminated[rows] = step.terminated
        rows = rows[~(step.terminated | step.truncated)]

    lengths = rewards.lengths()
    tapes = zip(
        *(tape.by_row() for tape in (views, choices, rewards, seen, done, known)), strict=True
    )
    return [
        Episode(
            tasks[row],
            lengths[row],
            views=viewed.get("views"),
            choices=chose,
            rewards=earned,
            terminated=bool(terminated[row]),
            outcome={**env.outcome(row), "steps": lengths[row]},
            observations=list(saw.pop(_RAW, ())),
            actions=list(did.pop(_RAW, ())),
            notes={name: list(column) for name, column in (saw | did).items()},
            labels={name: list(column) for name, column in knew.items()},
        )
        for row, (viewed, chose, earned, saw, did, knew) in enumerate(tapes)
    ]


def _objects(columns: Mapping[str, Sequence[Any] | Array]) -> Columns:
    return {name: object_array(list(items)) for name, items in columns.items()}


class _Tape:
    """Columns written a time step at a time, and read back a row at a time."""

    def __init__(self) -> None:
        self._rows: list[Array] = []
        self._columns: dict[str, list[Array]] = defaultdict(list)

    def write(self, rows: Array, columns: Columns) -> None:
        self._rows.append(rows)
        for name, column in columns.items():
            self._columns[name].append(column)

    def lengths(self) -> list[int]:
        return list(np.bincount(np.concatenate(self._rows)).tolist())

    def by_row(self) -> list[Columns]:
        order = np.argsort(np.concatenate(self._rows), kind="stable")
        columns = {name: np.concatenate(parts)[order] for name, parts in self._columns.items()}
        ends = np.cumsum(self.lengths()).tolist()
        return [
            {name: column[start:end] for name, column in columns.items()}
            for start, end in zip([0, *ends], ends, strict=False)
        ]
