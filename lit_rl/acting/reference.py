"""Actors that learn nothing: the floor and the ceiling of a results table."""

from collections.abc import Sequence
from typing import Any

from lit_rl.core.errors import require
from lit_rl.core.protocols import Actor, RowGenerators
from lit_rl.core.records import Array, Decision, HasValidTokens, Percept, Spec, Step
from lit_rl.text.commands import CommandFilter, draw_by_template

LIST, EXPERT = "admissible_commands", "expert_command"


class Script(Actor):
    """The base of written policies that must know the world's sizes. `ScriptedAgent` plays them."""

    help: frozenset[str] = frozenset()

    def __init__(self, spec: Spec) -> None:
        self.spec = spec


class RandomActor(Actor):
    """Draws uniformly from the admissible commands.

    Args:
        ignore_commands: A regular expression for commands that it never draws.
    """

    help = frozenset({"admissible_commands"})

    def __init__(self, ignore_commands: str | None = None) -> None:
        self._filter = CommandFilter(ignore_commands)

    def initial_state(self, count: int) -> list[Sequence[str]]:
        return [()] * count

    def observe(self, state: Any, rows: Array, step: Step) -> Percept:
        for row, commands in zip(rows, step.labels["admissible_commands"], strict=True):
            state[row] = self._filter(commands)
        return Percept()

    def act(self, state: Any, rows: Array, rngs: RowGenerators) -> Decision:
        return Decision([state[row][rngs[row].integers(len(state[row]))] for row in rows])


class ExpertActor(Actor):
    """Types the expert's command, or else a random one: a template first, then one of its commands.

    Args:
        mistakes: The share of steps at which it does not follow the expert. At 0 it needs no
            admissible commands, and at 1 no expert.
    """

    def __init__(self, mistakes: float = 0.0) -> None:
        require(0 <= mistakes <= 1, f"mistakes must be from 0 to 1, not {mistakes}")
        self._mistakes = mistakes

    @property
    def help(self) -> frozenset[str]:
        return frozenset([EXPERT] * (self._mistakes < 1) + [LIST] * (self._mistakes > 0))

    def initial_state(self, count: int) -> list[dict[str, Any]]:
        return [{} for _ in range(count)]

    def observe(self, state: Any, rows: Array, step: Step) -> Percept:
        for index, row in enumerate(rows.tolist()):
            state[row] = {name: values[index] for name, values in step.labels.items()}
        return Percept()

    def act(self, state: Any, rows: Array, rngs: RowGenerators) -> Decision:
        commands = []
        for row in rows.tolist():
            advice, listed = state[row].get(EXPERT), state[row].get(LIST)
            if listed and (advice is None or rngs[row].random() < self._mistakes):
                advice = listed[draw_by_template(listed, rngs[row])]
            commands.append(advice or "")
        return Decision(commands)


class RandomTokenActor(Actor):
    """Writes a program by drawing uniformly from the valid tokens."""

    observation_type = HasValidTokens
    help: frozenset[str] = frozenset()

    def initial_state(self, count: int) -> list[int]:
        return [0] * count

    def observe(self, state: Any, rows: Array, step: Step) -> Percept:
        for row, choice in zip(rows, step.observations, strict=True):
            state[row] = choice.visible
        return Percept()

    def act(self, state: Any, rows: Array, rngs: RowGenerators) -> Decision:
        return Decision([int(rngs[row].integers(state[row])) for row in rows])


class WalkthroughActor(Actor):
    """Types the game's own solution, and then only looks."""

    help = frozenset({"walkthrough"})

    def initial_state(self, count: int) -> list[None]:
        return [None] * count

    def observe(self, state: Any, rows: Array, step: Step) -> Percept:
        for row, walkthrough in zip(rows, step.labels["walkthrough"], strict=True):
            require(len(walkthrough) > 0, "a game has no walkthrough to follow")
            state[row] = state[row] or iter(walkthrough)
        return Percept()

    def act(self, state: Any, rows: Array, rngs: RowGenerators) -> Decision:
        return Decision([next(state[row], "look") for row in rows])
