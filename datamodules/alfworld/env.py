"""An ALFWorld game as a Gymnasium-style environment, with its privileged information."""

from collections.abc import Callable
from typing import Any

from lit_rl.core.records import Info, Task, TextObservation

from .engine import AlfworldGame
from .notes import Notes
from .search import Prior, expert_command

MAX_STEPS = 50

_QUICK_WINS = 10, 20


class AlfworldEnv:
    """Plays the game of `options["task"]`, and computes only the labels in `options["labels"]`.

    The labels are `admissible_commands`, `seen_graph` and `expert_command`. A win pays 1. The
    list is sorted. The graph holds what the replies have shown, with the relations `at`, `by`,
    `in`, `on` and `is`. The expert can take over in any state, and needs the training split.

    Args:
        start: Starts a task's game.
        prior: Gives what orders the expert's search. Without it, there is no expert.
        max_steps: The step at which an episode is truncated.
    """

    def __init__(
        self,
        start: Callable[[Task], AlfworldGame],
        prior: Callable[[], Prior] | None,
        max_steps: int,
    ) -> None:
        self._start, self._max_steps = start, max_steps
        self._readers: dict[str, Callable[[], Any]] = {
            "admissible_commands": lambda: self._game.admissible(),
            "seen_graph": lambda: self._notes.graph(),
        }
        if prior is not None:
            self._readers["expert_command"] = lambda: expert_command(
                self._game, self._notes, prior()
            )

    def reset(self, *, seed: int | None = None, options: Info) -> tuple[TextObservation, Info]:
        self._labels = [name for name in options.get("labels", ()) if name in self._readers]
        self._takes_notes = any(name != "admissible_commands" for name in self._labels)
        self._game, self._steps = self._start(options["task"]), 0
        self._notes = Notes(self._game.opening)
        return TextObservation(self._game.opening, self._game.objective), self._info()

    def step(self, command: str) -> tuple[TextObservation, float, bool, bool, Info]:
        game = self._game
        text = game.send(command)
        if self._takes_notes:
            self._notes.read(command, text)
        self._steps += 1
        won, info = float(game.won), self._info()
        info["rewards"] = {"score": won, "won": won, "lost": 0.0}
        truncated = not game.won and self._steps >= self._max_steps
        if game.won or truncated:
            info["outcome"] = {f"won_in_{n}": won * (self._steps <= n) for n in _QUICK_WINS}
        return TextObservation(text, game.objective), won, game.won, truncated, info

    def _info(self) -> Info:
        return {"labels": {name: self._readers[name]() for name in self._labels}}
