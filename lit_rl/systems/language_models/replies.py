"""What a language model may write at one step: any tokens, or only those of a listed command."""

from collections.abc import Sequence

import numpy as np

from lit_rl.core.errors import require
from lit_rl.core.records import UNLISTED, Array
from lit_rl.nn.packing import pack, unpack
from lit_rl.systems.language_models.pretrained import Pretrained
from lit_rl.text.commands import ANSWER


class Replies:
    """A choice is [reply] tokens, up to and with the one that ends it, and then `UNLISTED`.

    It is the part of `Choices` that a stochastic policy needs.

    Args:
        commands: The allowed ones. With none, any reply is.
        is_answer: The reply answers a question.
    """

    def __init__(
        self, model: Pretrained, prompt: str, commands: Sequence[str], is_answer: bool
    ) -> None:
        self.prompt, self._model, self._lead = prompt, model, f"{ANSWER} " * is_answer
        self._tokens = dict(zip(commands, self._spelt(commands), strict=True))
        self._commands: dict[tuple[int, ...], str] = {}
        for command, tokens in self._tokens.items():
            first = self._commands.setdefault(tuple(tokens), command)
            require(
                first.lower().split() == command.lower().split(),
                f"this model cannot tell {first[:80]!r} from {command[:80]!r}: "
                "name one whose tokenizer has their characters",
            )
            fault = f"the admissible command {command[:80]!r} has {len(tokens)} tokens"
            require(len(tokens) <= model.reply, f"{fault}: raise --model.command_generator.reply")
        self.view = pack(token for each in self._tokens.values() for token in (*each, UNLISTED))

    def command(self, choice: Array) -> str:
        tokens = choice[choice != UNLISTED].tolist()
        if self._tokens:
            return self._commands[tuple(tokens)]
        text = self._model.tokenizer.decode(tokens, skip_special_tokens=True)
        return self._lead + " ".join(text.strip().partition("\n")[0].split())

    def choice(self, command: str | None) -> Array:
        tokens = self._tokens.get(command or "", [])
        if command is not None and not self._tokens:
            (tokens,) = self._spelt([command.removeprefix(self._lead)])
        choice = np.full(self._model.reply, UNLISTED)
        if len(tokens) <= len(choice):
            choice[: len(tokens)] = tokens
        return choice

    def _spelt(self, commands: Sequence[str]) -> list[list[int]]:
        end = self._model.end
        return [[*tokens, end] for tokens in self._model.spelt(commands)] if commands else []


class PrefixTree:
    """The allowed replies of a `Replies.view`."""

    def __init__(self, view: bytes) -> None:
        self._next: dict[tuple[int, ...], list[int]] = {}
        prefix: tuple[int, ...] = ()
        for token in unpack([view], 1)[0][:, 0].tolist():
            if token != UNLISTED:
                self._next.setdefault(prefix, []).append(token)
            prefix = () if token == UNLISTED else (*prefix, token)

    def allowed(self, prefix: Sequence[int]) -> list[int] | slice:
        """The tokens that may follow, as an index. After the end, or with no list, it is all."""
        return self._next.get(tuple(prefix), slice(None))
