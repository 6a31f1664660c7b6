"""Demonstrations from a JSON Lines file, as `lit-rl predict` writes it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lit_rl.acting.reference import EXPERT
from lit_rl.core.errors import UserError, require
from lit_rl.core.protocols import Env
from lit_rl.core.records import Array, Columns, Step, Task
from lit_rl.io.files import read_text
from lit_rl.io.json_values import json_records


def read_demonstrations(path: Path) -> dict[str, list[str]]:
    """The `actions` of each record, by its task's `id`."""
    found: dict[str, list[str]] = {}
    for place, record in json_records(read_text(path), path, "record"):
        where = f"{path}, {place}"
        fields = record if isinstance(record, dict) else {}
        key, actions = fields.get("id"), fields.get("actions")
        if not (isinstance(key, str) and isinstance(actions, list)):
            raise UserError(f"{where}: needs a task's `id` and a list of `actions`")
        require(
            all(isinstance(action, str) for action in actions), f"{where}: an action is no text"
        )
        require(found.setdefault(key, actions) == actions, f"{where}: has other actions for {key}")
    require(bool(found), f"{path}: holds no demonstration")
    return found


class Demonstrated(Env):
    """Gives a demonstration's next command as the expert's, while the player follows it."""

    def __init__(self, env: Env, demonstrations: Mapping[str, Sequence[str]]) -> None:
        self._env, self._demonstrations = env, demonstrations
        self.capacity = getattr(env, "capacity", None)

    def reset(self, tasks: Sequence[Task], labels: Collection[str]) -> Step:
        self._left = [[*reversed(self._demonstrations[task.id])] for task in tasks]
        self._advises = EXPERT in labels
        return self._advised(self._env.reset(tasks, {*labels} - {EXPERT}), range(len(tasks)))

    def step(self, rows: Array, actions: Sequence[Any] | Array) -> Step:
        for row, action in zip(rows.tolist(), actions, strict=True):
            if self._left[row] and self._left[row].pop() != action:
                self._left[row] = []
        return self._advised(self._env.step(rows, actions), rows.tolist())

    def outcomes(self) -> Columns:
        return self._env.outcomes()

    def _advised(self, step: Step, rows: Sequence[int]) -> Step:
        advice = [self._left[row][-1] if self._left[row] else None for row in rows]
        return replace(step, labels={**step.labels, EXPERT: advice}) if self._advises else step
