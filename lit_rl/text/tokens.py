"""Text to words and back."""

import re
from collections.abc import Iterable
from functools import lru_cache

NEW_LINE = "\n"

_TOKEN = re.compile(r"\w+(?=n't\b)|n't\b|'(?:s|re|ve|ll|m|d)\b|\w+|\n|\S")
_BLANK_LINES = re.compile(r"\s*\n\s*")


@lru_cache(maxsize=1 << 13)
def tokenise(text: str, lines: bool = False) -> tuple[str, ...]:
    """Lower-case words and marks. Text that was split before, as in GATA's data, splits alike.

    With `lines`, a run of line breaks is the token `NEW_LINE`.

    >>> tokenise("Don't open the frosted-glass door!")
    ('do', "n't", 'open', 'the', 'frosted', '-', 'glass', 'door', '!')
    """
    return tuple(_TOKEN.findall(_BLANK_LINES.sub(NEW_LINE if lines else " ", text.strip().lower())))


def join(tokens: Iterable[str]) -> str:
    """The name that the tokens spell.

    >>> join(tokenise("the cook's frosted-glass door"))
    "the cook's frosted-glass door"
    """
    return " ".join(tokens).replace(" - ", "-").replace(" '", "'")
