"""The games of a pool of JVMs as a batched environment."""

from collections.abc import Callable
from functools import partial
from itertools import count
from operator import methodcaller
from typing import Any, ClassVar

from lit_rl.acting import BatchedEnv
from lit_rl.core.records import Info, Task, TextObservation

from ..textgame.env import TextGameEnv
from .game import JavaGame, Seat, SeatPool


class JavaEnv(TextGameEnv):
    """The outcome adds `best_score`, since a lost game scores 0."""

    labels: ClassVar[dict[str, Callable[[Any], Any]]] = {
        "walkthrough": lambda game: game.walkthrough,  # First, since making it unseats the game.
        "expert_command": TextGameEnv.labels["expert_command"],
        "admissible_commands": methodcaller("admissible"),
        **{name: methodcaller("aside", name) for name in ("look", "inventory")},
    }
    _game: Any

    def step(self, command: str) -> tuple[TextObservation, float, bool, bool, Info]:
        *_, info = result = super().step(command)
        if outcome := info.get("outcome"):
            del outcome["engine_failed"]  # A JVM that fails ends the command.
            outcome["best_score"] = self._game.best_score
        return result


def batched(pool: SeatPool, start: Callable[[Seat, Task], JavaGame], max_steps: int) -> BatchedEnv:
    """Row n of any batch takes the pool's seat n."""
    rows = count()

    def make_env() -> JavaEnv:
        started: Any = partial(start, pool.seat(next(rows)))
        return JavaEnv(started, max_steps)

    return BatchedEnv(make_env, pool.capacity)
