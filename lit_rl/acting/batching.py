"""Turns one Gymnasium-style environment into a batch of them."""

import warnings
import weakref
from collections.abc import Callable, Collection, Sequence
from typing import Any, Protocol

import numpy as np

from lit_rl.core.errors import UserError
from lit_rl.core.protocols import Env
from lit_rl.core.records import Array, Columns, Info, Step, Task, outcome_columns
from lit_rl.core.splits import SPLITS

_SEEDS = 2**31 - 2**31 % len(SPLITS)


def small_seed(seed: int) -> int:
    """Below 2**31, as many libraries need. Seeds of different splits stay different."""
    return seed % _SEEDS


def close_all(envs: list[Any]) -> None:
    """Empties the list, and closes each that has a `close`, even if another's fails."""
    while envs:
        env = envs.pop()
        try:
            if hasattr(env, "close"):
                env.close()
        except Exception as error:  # It must not hide a run's result, or the cause of its failure.
            name = type(getattr(env, "unwrapped", env)).__name__
            warnings.warn(f"{name}.close raised {type(error).__name__}: {error}", stacklevel=1)


class SingleEnv(Protocol):
    """Gymnasium's `reset` and `step`. `options` holds `task` and `labels`, the names asked for.

    `info` may hold `labels` (by name), `rewards` (named parts; by default the reward is the part
    `score`) and, on the last step, `outcome` (by default `score` is the sum of the rewards).
    """

    def reset(self, *, seed: int | None, options: Info) -> tuple[Any, Info]: ...
    def step(self, action: Any, /) -> tuple[Any, float, bool, bool, Info]: ...


class BatchedEnv(Env):
    """Keeps an environment for each row, until it is closed or dropped.

    Args:
        make_env: Makes one.
        capacity: The most rows that should be played at once. `rollout` plays more in turns.
    """

    def __init__(self, make_env: Callable[[], SingleEnv], capacity: int | None = None) -> None:
        self._make_env, self.capacity = make_env, capacity
        self._envs: list[SingleEnv] = []
        weakref.finalize(self, close_all, self._envs)

    def close(self) -> None:
        """The next `reset` makes new ones."""
        close_all(self._envs)

    def reset(self, tasks: Sequence[Task], labels: Collection[str]) -> Step:
        while len(self._envs) < len(tasks):
            self._envs.append(self._make_env())
        self._labels = sorted(labels)
        self._outcomes = [{"score": 0.0} for _ in tasks]
        results = [
            env.reset(seed=small_seed(task.seed), options={"task": task, "labels": self._labels})
            for env, task in zip(self._envs, tasks, strict=False)
        ]
        observations, infos = zip(*results, strict=True)
        return Step(observations, self._gather_labels(infos))

    def step(self, rows: Array, actions: Sequence[Any] | Array) -> Step:
        results, parts = [], []
        for row, action in zip(rows.tolist(), actions, strict=True):
            results.append(self._envs[row].step(action))
            _, reward, _, _, info = results[-1]
            parts.append(info.get("rewards") or {"score": reward})
            self._outcomes[row]["score"] += float(reward)
            if "outcome" in info:
                self._outcomes[row].update(info["outcome"])
        observations, _, terminated, truncated, infos = zip(*results, strict=True)
        return Step(
            observations,
            self._gather_labels(infos),
            {name: np.array([part[name] for part in parts], np.float32) for name in parts[0]},
            np.array(terminated, bool),
            np.array(truncated, bool),
        )

    def outcomes(self) -> Columns:
        return outcome_columns(self._outcomes)

    def _gather_labels(self, infos: Sequence[Info]) -> dict[str, list[Any]]:
        for name in self._labels:
            if name not in infos[0].get("labels", ()):
                raise UserError(f"the agent needs {name}, which this environment does not provide")
        return {name: [info["labels"][name] for info in infos] for name in self._labels}
