"""Commands that are chosen a word at a time."""

from collections.abc import Iterable, Sequence

import numpy as np

from lit_rl.core.records import Array
from lit_rl.modules.command_generator import Choices
from lit_rl.text.commands import STOP
from lit_rl.text.graph_commands import END

Masks = tuple[tuple[str, ...], ...]
"""The words that each slot may take, the verbs first. `END` leaves a slot empty."""


class Slots(Choices):
    """A subclass says in `command` how the words join up.

    Args:
        empty: In a random command, the extra chance that a slot which may be empty is left so.
    """

    def __init__(self, masks: Masks, empty: float = 0.0) -> None:
        self.masks, self._empty = masks, empty

    def command(self, choice: Sequence[int]) -> str:
        raise NotImplementedError

    def words(self, choice: Sequence[int]) -> list[str]:
        return [mask[at] for mask, at in zip(self.masks, choice, strict=True)]

    def stopping(self) -> list[int]:
        return [self.masks[0].index(STOP), *[0] * (len(self.masks) - 1)]

    def draw(self, rng: np.random.Generator) -> tuple[list[int], str]:
        choice = [
            0 if mask[0] == END and rng.random() < self._empty else int(rng.integers(len(mask)))
            for mask in self.masks
        ]
        return choice, self.command(choice)

    def ranked(self, values: Array) -> list[tuple[str, float]]:
        """The best words, with each verb in turn."""
        _, *rest = values.argmax(axis=1)
        choices = [(verb, *rest) for verb in range(len(self.masks[0]))]
        valued = [(self.command(choice), self.value(choice, values)) for choice in choices]
        return sorted(valued, key=lambda pair: -pair[1])

    def value(self, choice: Sequence[int], values: Array) -> float:
        return float(values[range(len(choice)), choice].mean())


def name_words(names: Iterable[str]) -> Masks:
    """The modifiers of those names, which may be left out, and their nouns."""
    split = [name.lower().split() for name in names if name.strip()]
    modifiers = sorted({word for words in split for word in words[:-1]})
    return (END, *modifiers), tuple(sorted({words[-1] for words in split}))
