"""Which words of a world name things, and how its sentences split into a form and mentions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

SLOT = "_"
"""Stands for a mention in a form."""
OPENER = 3
"""The tokens at the start of a form that say what kind of sentence it is."""

_TOKEN = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+(?:['-][^\W\d_]+)*|[^\s_]")
_SENTENCE_END = re.compile(r"(?<=[.!?])[\"')]*\s+|\s*\n\s*")


class Span(NamedTuple):
    """A mention: a run of words that name something."""

    name: str
    place: int
    """The position of its slot in the form."""
    is_argument: bool
    """Whether commands could act on it, as far as its words tell."""
    start: int
    end: int
    """Its characters in the sentence."""


class Parsed(NamedTuple):
    form: tuple[str, ...]
    """The tokens, with `SLOT` for each mention."""
    spans: tuple[Span, ...]
    words: tuple[str, ...]
    """The tokens, with `SLOT` only for the arguments."""

    @property
    def opener(self) -> str:
        return " ".join(self.form[:OPENER])


@dataclass(frozen=True)
class Lexicon:
    """What was learned of a world's language from a sample of play. `induction` makes one.

    A word that it does not list is part of an argument, so new names need no entry.

    Args:
        frame: The words of commands' templates, and the fixed words of the text.
        marks: Words that vary in the text as names do, but are no command's argument.
        joiners: Words of the frame that are part of a name when they stand between two of its
            words, as in "block of cheese".
        place: The opener of the sentence that says where the player is. Empty if none does.
        moves: The forms of the commands that can lead to another place.
        inverses: For a move, the one that leads back. A form stands for moves that undo themselves.
    """

    frame: frozenset[str] = frozenset()
    marks: frozenset[str] = frozenset()
    joiners: frozenset[str] = frozenset()
    place: str = ""
    moves: frozenset[str] = frozenset()
    inverses: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def parse(self) -> Any:
        """`parse(sentence, is_command)` gives a `Parsed`, from a cache."""
        return lru_cache(maxsize=1 << 15)(self._parse)

    @cached_property
    def is_move(self) -> Any:
        """`is_move(command)`, from a cache."""
        return lru_cache(1 << 13)(
            lambda command: " ".join(self.parse(command, True).form) in self.moves
        )

    def way_back(self, command: str) -> str | None:
        form = " ".join(self.parse(command, True).form)
        return self.inverses.get(command) or (command if self.inverses.get(form) == form else None)

    def plain(self) -> dict[str, Any]:
        values = {part.name: getattr(self, part.name) for part in fields(self)}
        return {k: sorted(v) if isinstance(v, frozenset) else v for k, v in values.items()}

    @classmethod
    def of(cls, plain: Mapping[str, Any]) -> "Lexicon":
        return cls(**{k: frozenset(v) if isinstance(v, list) else v for k, v in plain.items()})  # type: ignore[arg-type]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, (self.plain(),)  # Without the cache.

    def _parse(self, sentence: str, is_command: bool) -> Parsed:
        found = [*_TOKEN.finditer(sentence)]

        def kind(match: re.Match[str]) -> str:
            word = match[0].lower()
            if word in self.marks:
                return "mark"
            is_verb = is_command and len(found) > 1 and match is found[0]
            return "" if is_verb or word in self.frame or not word[0].isalnum() else "argument"

        kinds = [*map(kind, found)]
        for at in range(1, len(found) - 1):
            if (
                found[at][0].lower() in self.joiners
                and kinds[at - 1] == kinds[at + 1] == "argument"
            ):
                kinds[at] = "argument"
        form, words, spans = list[str](), list[str](), list[Span]()
        for group, run in groupby(zip(kinds, found, strict=True), itemgetter(0)):
            matches = [match for _, match in run]
            tokens = [match[0].lower() for match in matches]
            if group:
                ends = matches[0].start(), matches[-1].end()
                spans.append(Span(" ".join(tokens), len(form), group == "argument", *ends))
            form += [SLOT] if group else tokens
            words += [SLOT] if group == "argument" else tokens
        return Parsed(tuple(form), tuple(spans), tuple(words))


@lru_cache(maxsize=1 << 12)
def tokens_of(text: str) -> list[str]:
    """In lower case. A number is apart from the letters beside it.

    >>> tokens_of("Take 19ml of Bob's tea!")
    ['take', '19', 'ml', 'of', "bob's", 'tea', '!']
    """
    return _TOKEN.findall(text.lower())


@lru_cache(maxsize=1 << 12)
def sentences_of(text: str) -> tuple[str, ...]:
    return tuple(filter(None, _SENTENCE_END.split(text.strip())))


@lru_cache(maxsize=1 << 14)
def split_name(name: str) -> tuple[tuple[str, ...], float | None]:
    """Its words, and its first number.

    >>> split_name("cabinet 12")
    (('cabinet',), 12.0)
    """
    words = name.split()
    numbers = [float(word) for word in words if word[0].isdecimal()]
    return tuple(w for w in words if not w[0].isdecimal()), numbers[0] if numbers else None
