"""A scripted player whose games are data for other models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lit_rl.core.errors import require
from lit_rl.core.protocols import Actor, RowGenerators
from lit_rl.core.records import Array, Decision, Percept, Step
from lit_rl.text.commands import CommandFilter, draw_by_template, fill, split_command


@dataclass
class _Play:
    walkthrough: Sequence[str] = ()
    commands: Sequence[str] = ()
    steps: int = 0
    leaves_at: float | None = None


class Demonstrator(Actor):
    """Follows a game's walkthrough up to a random step, and from there plays at random.

    A random move draws a template first, then one of its admissible commands.

    Args:
        finish: The share of games in which it follows the walkthrough to the end.
        mistakes: The share of random moves that are garbled, so that refusals are seen too.
        ignore_commands: A regular expression for commands that it never draws.
    """

    help = frozenset({"walkthrough", "admissible_commands"})

    def __init__(
        self, finish: float = 0.3, mistakes: float = 0.0, ignore_commands: str | None = None
    ) -> None:
        require(0 <= finish <= 1 and 0 <= mistakes <= 1, "finish and mistakes must be from 0 to 1")
        self._finish, self._mistakes = finish, mistakes
        self._filter = CommandFilter(ignore_commands)

    def initial_state(self, count: int) -> list[_Play]:
        return [_Play() for _ in range(count)]

    def observe(self, state: Any, rows: Array, step: Step) -> Percept:
        given = zip(
            rows, step.labels["walkthrough"], step.labels["admissible_commands"], strict=True
        )
        for row, walkthrough, commands in given:
            state[row].walkthrough, state[row].commands = walkthrough, commands
        return Percept()

    def act(self, state: Any, rows: Array, rngs: RowGenerators) -> Decision:
        return Decision([self._command(state[row], rngs[row]) for row in rows])

    def _command(self, play: _Play, rng: np.random.Generator) -> str:
        if play.leaves_at is None:
            share = 1.0 if rng.random() < self._finish else rng.random()
            play.leaves_at = int(share * len(play.walkthrough))
        play.steps += 1
        if play.steps <= play.leaves_at:
            return play.walkthrough[play.steps - 1]
        commands = self._filter(play.commands)
        command = commands[draw_by_template(commands, rng)]
        if len(commands) > 1 and rng.random() < self._mistakes:
            return _garble(command, [*play.commands, *play.walkthrough], rng)
        return command


def _garble(command: str, others: Sequence[str], rng: np.random.Generator) -> str:
    """Cut it short, or mix it with the words of other commands. Some of the results still work."""
    template, arguments = split_command(command)
    kind = rng.random()
    if len(arguments) == 2 and kind < 0.5:
        return f"{template.split()[0]} {arguments[0]}"
    names = [name for other in others for name in split_command(other)[1]] or ["it"]
    if kind > 0.6:
        template = split_command(others[draw_by_template(others, rng)])[0]
    drawn = [names[int(rng.random() * len(names))] for _ in range(template.count("_"))]
    for place, argument in enumerate(arguments[: len(drawn)]):
        if rng.random() < 0.3:
            drawn[place] = argument
    return fill(template, drawn)
