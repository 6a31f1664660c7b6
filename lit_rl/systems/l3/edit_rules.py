r"""The rules of string editing: `(^)(Cs)()@a\2` puts an "a" before a leading consonant and "s"."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from string import ascii_lowercase
from typing import NamedTuple

VOWELS = "aeiou"
MATCHED = r"\2"
"""In a replacement, the text that was matched."""
CLASSES = {"V": f"[{VOWELS}]", "C": f"[^{VOWELS}]", ".": "."}

_RULE = re.compile(r"\((\^?)\)\(([a-zVC.]+)\)\((\$?)\)@((?:[a-z]|\\2)*)")


class EditRule(NamedTuple):
    """Replaces every match that does not overlap an earlier one."""

    at_start: bool
    match: str
    """Letters, and the keys of `CLASSES`."""
    at_end: bool
    replacement: tuple[str, ...]
    """Letters, and `MATCHED`."""

    @classmethod
    def parse(cls, text: str) -> "EditRule | None":
        if (found := _RULE.fullmatch(text)) is None:
            return None
        start, match, end, replacement = found.groups()
        return cls(bool(start), match, bool(end), tuple(re.findall(r"\\2|.", replacement)))

    def __str__(self) -> str:
        start, end = "^" * self.at_start, "$" * self.at_end
        return f"({start})({self.match})({end})@{''.join(self.replacement)}"

    @property
    def pattern(self) -> str:
        match = "".join(CLASSES.get(item, item) for item in self.match)
        return f"({'^' * self.at_start})({match})({'$' * self.at_end})"

    def apply(self, word: str) -> str:
        return re.sub(self.pattern, "".join(self.replacement), word)


def fitting_rules(pairs: Sequence[tuple[str, str]]) -> Iterator[EditRule]:
    """Those that turn each word into its result. None if no word changes."""
    changed = [(word, result) for word, result in pairs if word != result]
    if not changed:
        return
    letters = set(ascii_lowercase).intersection(*(result for _, result in changed))
    replacements = [*_sequences([MATCHED, *sorted(letters)], lengths=(0, 1, 2))]
    for rule, pattern in _patterns():
        if all(pattern.search(word) for word, _ in changed):
            for replacement in replacements:
                if all(pattern.sub("".join(replacement), word) == result for word, result in pairs):
                    yield rule._replace(replacement=replacement)


@cache
def _patterns() -> list[tuple[EditRule, re.Pattern[str]]]:
    rules = [
        EditRule(at_start, "".join(match), at_end, ())
        for match in _sequences([*reversed(CLASSES), *ascii_lowercase], lengths=(1, 2))
        for at_start, at_end in ((True, False), (False, True), (False, False))
    ]
    return [(rule, re.compile(rule.pattern)) for rule in rules]


def _sequences(items: Sequence[str], lengths: Sequence[int]) -> Iterator[tuple[str, ...]]:
    for length in lengths:
        yield from product(items, repeat=length)
