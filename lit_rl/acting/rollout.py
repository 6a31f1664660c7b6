"""Actor + environment + tasks -> episodes."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lit_rl.core.protocols import Actor, Env
from lit_rl.core.records import Array, Columns, Episode, Step, Task, object_array


def rollout(
    actor: Actor,
    env: Env,
    tasks: Sequence[Task],
    seeds: int | Sequence[int] = 0,
    transcript: bool = False,
) -> list[Episode]:
    """Play every task to its end, in lockstep. The actor sees only the labels in its `help`.

    Args:
        seeds: Of the actor's random choices: one for each task, or one to mix with each task's id.
        transcript: Also keep the observations and actions as the environment knows them.
    """
    if isinstance(seeds, int):
        seeds = [seeds << 32 | zlib.crc32(task.id.encode()) for task in tasks]
    rngs = [np.random.default_rng(seed) for seed in seeds]
    state = actor.initial_state(len(tasks))
    seen, choices, rewards, actions = _Tape(), _Tape(), _Tape(), _Tape()
    terminated = np.zeros(len(tasks), bool)

    def observe(rows: Array, step: Step) -> Columns:
        allowed = {name: step.labels[name] for name in actor.help}
        percept = actor.observe(state, rows, replace(step, labels=allowed))
        columns = {} if percept.views is None else {"views": percept.views}
        seen.write(rows, columns | _raw(step.observations, transcript))
        return percept.rewards

    rows = np.arange(len(tasks))
    observe(rows, env.reset(tasks, actor.help))
    while len(rows):
        decision = actor.act(state, rows, rngs)
        step = env.step(rows, decision.actions)
        choices.write(rows, decision.choices)
        actions.write(rows, _raw(decision.actions, transcript))
        rewards.write(rows, step.rewards | observe(rows, step))
        terminated[rows] = step.terminated
        rows = rows[~(step.terminated | step.truncated)]

    lengths = rewards.lengths()
    tapes = zip(seen.by_row(), choices.by_row(), rewards.by_row(), actions.by_row(), strict=True)
    return [
        Episode(
            tasks[row],
            lengths[row],
            views=saw.get("views"),
            choices=chose,
            rewards=earned,
            terminated=bool(terminated[row]),
            outcome={**env.outcome(row), "steps": lengths[row]},
            observations=list(saw.get("raw", ())),
            actions=list(did.get("raw", ())),
        )
        for row, (saw, chose, earned, did) in enumerate(tapes)
    ]


def _raw(items: Sequence[Any] | Array, wanted: bool) -> Columns:
    return {"raw": object_array(list(items))} if wanted else {}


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
