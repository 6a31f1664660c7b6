"""Answers that are a stretch of a text."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any, Self

from lit_rl.text.commands import NO_ANSWER
from lit_rl.text.prose import words

LONGEST = 20
"""Tokens of an answer."""


class Quote(str):
    """A stretch of a text that knows where in that text it starts."""

    start: int

    @classmethod
    def of(cls, text: str, start: int, end: int) -> Self:
        quote = cls(text[start:end])
        quote.start = start
        return quote


class Spans(Sequence[str]):
    """Number `first * LONGEST + extra` runs from the token `first` over `extra` more tokens."""

    def __init__(self, text: str) -> None:
        self._text, self._words = text, words(text)

    def __len__(self) -> int:
        return len(self._words.starts) * LONGEST

    def __getitem__(self, number: Any) -> Any:
        first, extra = divmod(number, LONGEST)
        _, starts, ends = self._words
        return Quote.of(self._text, starts[first], ends[min(first + extra, len(ends) - 1)])

    def index(self, value: Any, *_: Any, **__: Any) -> int:
        """The shortest span that covers a `Quote`, or the first occurrence of other text."""
        start = value.start if isinstance(value, Quote) else self._text.index(value)
        first = bisect_right(self._words.ends, start)
        last = bisect_left(self._words.starts, start + len(value)) - 1
        if not 0 <= last - first < LONGEST or "\n" in value:
            raise ValueError(f"no span is {value!r}")
        return first * LONGEST + last - first


class SpansOrNone(Spans):
    """Number 0 is `NO_ANSWER`, and the spans follow."""

    def __len__(self) -> int:
        return super().__len__() + 1

    def __getitem__(self, number: Any) -> Any:
        return super().__getitem__(number - 1) if number else NO_ANSWER

    def index(self, value: Any, *_: Any, **__: Any) -> int:
        return 0 if value == NO_ANSWER else super().index(value) + 1
