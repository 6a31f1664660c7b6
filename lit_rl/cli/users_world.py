"""A user's own text environment, as a game for `lit-rl play`."""

import sys
from typing import Any

from lit_rl.acting.reference import LIST
from lit_rl.core.records import Info, Task
from lit_rl.datamodules.gym import GymData
from lit_rl.datamodules.gym.adapter import TextAdapter
from lit_rl.io.home import with_home
from lit_rl.loop.checkpoint_file import KEY, read_checkpoint
from lit_rl.loop.trust import require_trusted
from lit_rl.zoo import find_checkpoint

_KEPT = "options", "test_options", "max_steps", "max_score"


class UsersGame:
    """It is won if it ends with a score of 1, and lost if it ends otherwise."""

    def __init__(self, env: TextAdapter, task: Task) -> None:
        self._env, self.score, self.won, self.lost = env, 0.0, False, False
        options = {"task": task, "labels": [LIST], "optional": True}
        seen, self._info = env.reset(seed=task.seed, options=options)
        self.opening = seen.text if seen.goal in seen.text else f"{seen.goal}\n\n{seen.text}"

    def send(self, line: str) -> str:
        seen, reward, terminated, truncated, info = self._env.step(line)
        self.score, self._info = self.score + reward, info
        if terminated or truncated:
            self.won = info["outcome"]["score"] >= 1 - 1e-6
            self.lost = not self.won
        return str(seen.text)

    def admissible(self) -> tuple[str, ...]:
        labels: Info = self._info["labels"]
        return tuple(filter(None, labels.get(LIST, ())))


def users_data(name: str, ckpt_path: str | None, max_steps: int | None, count: int) -> GymData:
    """With `count` test tasks, and the options of an agent that was trained on that environment."""
    arguments: dict[str, Any] = {"max_steps": sys.maxsize}
    if ckpt_path:
        path = find_checkpoint(ckpt_path)
        stored = (read_checkpoint(path)[KEY]["config"].get("data") or {}).get("init_args") or {}
        is_trained_on = name in (env := str(stored.get("env")), env.rpartition("-v")[0])
        arguments = {key: stored[key] for key in _KEPT if is_trained_on and key in stored}
        require_trusted(path, arguments)
        arguments = with_home(arguments) | ({"max_steps": max_steps} if max_steps else {})
    return GymData(name, test_tasks=count, **arguments)
