"""Any text-to-text function as a player."""

import difflib
from collections.abc import Callable, Sequence
from typing import Any

from lit_rl.core.errors import require
from lit_rl.core.protocols import Actor, RowGenerators
from lit_rl.core.records import Array, Decision, Percept, Step, TextObservation
from lit_rl.text.commands import ANSWER

_LIST = "admissible_commands"


class _Game:
    seen: TextObservation
    commands: Sequence[str] = ()
    turns: Sequence[str] = ()
    typed: str | None = None


class LanguageModelActor(Actor):
    """Shows `model` the game so far, and types the first line of its reply.

    When a question must be answered, it asks for the answer and types `answer ...`. Transcripts
    keep each `prompt` and `reply`.

    Args:
        model: From a prompt to a reply.
        instructions: The start of every prompt.
        history: The most recent turns that a prompt holds.
        listed: Show the admissible commands. That is help, and results say so.
        nearest: With `listed`, type the listed command that is most like the reply.
    """

    aids = frozenset({"pretrained_model"})

    def __init__(
        self,
        model: Callable[[str], str],
        instructions: str = "You are playing a text game. Reply with your next command alone.",
        history: int = 4,
        listed: bool = True,
        nearest: bool = False,
    ) -> None:
        require(history > 0, f"history must be positive, not {history}")
        require(listed or not nearest, "nearest needs listed")
        self._model, self._instructions = model, instructions
        self._history, self._listed, self._nearest = history, listed, nearest

    @property
    def help(self) -> frozenset[str]:
        return frozenset([_LIST] * self._listed)

    def initial_state(self, count: int) -> list[_Game]:
        return [_Game() for _ in range(count)]

    def observe(self, state: Any, rows: Array, step: Step) -> Percept:
        for index, row in enumerate(rows.tolist()):
            game = state[row]
            game.seen = step.observations[index]
            game.commands = step.labels[_LIST][index] if self._listed else ()
            echo = "" if game.typed is None else f"> {game.typed}\n"
            game.turns = [*game.turns, echo + game.seen.text][-self._history :]
        return Percept()

    def act(self, state: Any, rows: Array, rngs: RowGenerators) -> Decision:
        games: list[_Game] = [state[row] for row in rows.tolist()]
        prompts = [self._prompt(game) for game in games]
        replies = [self._model(prompt) for prompt in prompts]
        for game, reply in zip(games, replies, strict=True):
            require(isinstance(reply, str), f"the model gave a {type(reply).__name__}, not a str")
            game.typed = self._command(game, reply)
        return Decision([game.typed for game in games], notes={"prompt": prompts, "reply": replies})

    def _prompt(self, game: _Game) -> str:
        """What matters most comes last, since a model with a short context loses the start."""
        if game.seen.last:
            return "\n\n".join([*game.turns, f"Question: {game.seen.goal}\nAnswer:"])
        listed = f"Commands: {'; '.join(game.commands)}\n" if game.commands else ""
        ending = f"Goal: {game.seen.goal}\n{listed}Next command:"
        return "\n\n".join([self._instructions, *game.turns, ending])

    def _command(self, game: _Game, reply: str) -> str:
        line = reply.strip().partition("\n")[0].strip(" >`*\"'.\r")
        if game.seen.last:
            return f"{ANSWER} {line.removeprefix(f'{ANSWER} ')}"
        if self._nearest and game.commands:
            return difflib.get_close_matches(line.lower(), game.commands, n=1, cutoff=0)[0]
        return line
