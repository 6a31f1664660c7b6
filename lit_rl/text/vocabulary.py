"""Tokens to integers."""

from collections.abc import Iterable

UNKNOWN = 0


class Vocabulary(dict[str, int]):
    """Numbers the tokens from 1. Any other token is `UNKNOWN`."""

    def __init__(self, tokens: Iterable[str]) -> None:
        super().__init__((token, number) for number, token in enumerate(tokens, start=1))

    def __missing__(self, token: str) -> int:
        return UNKNOWN

    @property
    def size(self) -> int:
        """The rows that an embedding table needs."""
        return len(self) + 1
