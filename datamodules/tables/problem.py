"""A question linked to a table: the constants that its programs may use."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from lit_rl.systems.mapo.types import MOST_WORDS

from .entities import find_entities, find_ranges, find_zeros
from .functions import ACCEPTED
from .language import ALL_ROWS, Language
from .lexicon import CURRENCIES, UNITS, Leaning, asking_words, leaning
from .table import Table
from .triggers import triggered
from .views import Values, View
from .wording import STOP_WORDS, are_akin, root, spelled_out, stem, tokens

Value = int | Values | View

_SHORT_FOR = {"w": "win", "l": "loss", "no": "number", "#": "number", "%": "percentage"}
_HINTS = {
    name: frozenset(words.split())
    for names, words in {
        "height": "tall taller tallest shorter shortest",
        "length distance duration": "long longer longest shorter shortest farthest",
        "speed time": "fast faster fastest slower slowest quicker quickest",
        "weight mass": "weigh heavy heavier heaviest lighter lightest",
        "age born birth": "old older oldest young younger youngest",
        "price cost fare": "expensive cheap cheaper cheapest",
        "population": "populous populated people resident inhabitant",
        "attendance": "people crowd spectator fan",
        "depth": "deep deeper deepest",
        "width": "wide wider widest",
        "size area": "larger largest bigger biggest smaller smallest",
        "nation nationality": "country",
        "country": "nation nationality",
    }.items()
    for name in names.split()
}
"""By a word of a column's name, the words that ask for it."""


class ColumnMention(NamedTuple):
    """Of a column, in the question."""

    words: int
    matched: int
    """How many words of its name."""
    share: float
    is_phrase: bool


class TableProblem:
    """Its tokens: the built-ins, the table's views, the entities, and the results.

    Only the first `MOST_WORDS` words of the question are read.
    """

    def __init__(self, question: str, table: Table, language: Language) -> None:
        self.question, self.table, self.language = question, table, language
        text = (
            spelled_out(question, table.text, table.header_words)
            if language.is_everyday
            else question
        )
        self.tokens = [] if language.features == "blind" else tokens(text)[:MOST_WORDS]
        self.words = tuple(map(stem, self.tokens))
        self.triggers = triggered(self.tokens, language.is_everyday)
        self.entities = find_entities(text, self.words, table)
        if language.is_everyday:
            self.entities += [*find_ranges(self.words, self.entities), *find_zeros(self.words)]
        self.first_view = len(language.builtins)
        self.first_entity = self.first_view + len(table.views)
        self.values: list[Value] = [
            *[table.all_rows] * self.first_view,
            *table.views,
            *(entity.values for entity in self.entities),
        ]
        """By token, up to the results. Of the built-ins, only `all_rows` has one."""

    @cached_property
    def typed(self) -> dict[str, list[int]]:
        """By each kind of parameter, the constants that fit it."""
        views = [*enumerate((view.kind for view in self.table.views), self.first_view)]
        entities = [*enumerate((entity.values.kind for entity in self.entities), self.first_entity)]
        return {"R": [ALL_ROWS]} | {
            letter: [t for t, kind in (entities if letter in "VS" else views) if kind in kinds]
            for letter, kinds in ACCEPTED.items()
        }

    @cached_property
    def mentions(self) -> list[ColumnMention]:
        """Of each column."""
        found = [_mention(name, self.words) for name in self.table.header_words]
        if self.language.is_everyday:
            names = self._column_words
            taken = {word for name in names for word in name}
            found = [_widened(*pair, self.words, taken) for pair in zip(found, names, strict=True)]
        return found

    @cached_property
    def leanings(self) -> dict[int, Leaning]:
        """By the token of each view of numbers or dates."""
        names = self._column_words
        return {
            token: leaning(self.tokens, names[view.column], view.is_time)
            for token, view in enumerate(self.table.views, self.first_view)
            if view.kind != "string"
        }

    @cached_property
    def _column_words(self) -> list[tuple[str, ...]]:
        """With a unit for the sign of a currency."""
        return [
            (*words, *(unit for sign, unit in CURRENCIES.items() if sign in name))
            for name, words in zip(self.table.header, self.table.header_words, strict=True)
        ]

    def view(self, token: int) -> View:
        return self.table.views[token - self.first_view]

    @cached_property
    def spans(self) -> list[int]:
        """By token, up to the results: the words that stand for it."""
        return [
            *(self.triggers.get(token, 0) for token in range(self.first_view)),
            *(self.mentions[view.column].words for view in self.table.views),
            *(entity.span for entity in self.entities),
        ]

    @cached_property
    def named_rows(self) -> dict[tuple[int, bool], int]:
        """By column, and by whether it is a list that names them: the rows of the entities."""
        named: dict[tuple[int, bool], int] = {}
        for entity in self.entities:
            for view, rows in entity.rows.items():
                key = self.table.views[view].column, entity.is_list
                named[key] = named.get(key, 0) | rows
        return named

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of all tokens, each different. A column's first view has just the column's name."""
        views = self.table.views
        columns = [
            f"[{' '.join(self.table.header[view.column].split())}]"
            + f":{view.part}" * (number > 0 and views[number - 1].column == view.column)
            for number, view in enumerate(views)
        ]
        results = (f"v{number}" for number in range(self.language.expressions))
        counts: Counter[str] = Counter()
        names = []
        entities = (entity.name for entity in self.entities)
        for name in (*self.language.builtins, *columns, *entities, *results):
            counts[name] += 1
            names.append(name if counts[name] == 1 else f"{name}#{counts[name]}")
        return tuple(names)


def _mention(name: Sequence[str], words: Sequence[str]) -> ColumnMention:
    size = len(name)
    starts = [start for start, word in enumerate(words) if size and word == name[0]]
    if found := sum((1 << size) - 1 << s for s in starts if words[s : s + size] == name):
        return ColumnMention(found & (1 << len(words)) - 1, size, 1.0, True)
    parts = [_SHORT_FOR.get(part, part) for part in name]
    parts = [part for part in parts if part not in STOP_WORDS]
    matched = 0
    for part in parts:
        start, hints = part[:4], _HINTS.get(part, ())
        places = sum(
            1 << place
            for place, word in enumerate(words)
            if word == part or word in hints or (word[:4] == start and are_akin(word, part))
        )
        found, matched = found | places, matched + bool(places)
    return ColumnMention(found, matched, matched / max(len(parts), 1), False)


def _widened(
    mention: ColumnMention, name: Sequence[str], words: Sequence[str], taken: Collection[str]
) -> ColumnMention:
    """By the lexicon, and other forms of its words. One `taken` by a header is no synonym."""
    if mention.is_phrase:
        return mention
    parts = [part for part in name if part not in STOP_WORDS]
    found, matched = mention.words, 0
    for part in parts:
        asking, base = asking_words(part), root(part)
        places = sum(
            1 << place
            for place, word in enumerate(words)
            if root(word) == base or (word in asking and word not in taken)
        )
        found, matched = found | places, matched + bool(places)
    share = min(matched / max(sum(part not in UNITS for part in parts), 1), 1.0)
    return ColumnMention(found, max(matched, mention.matched), max(share, mention.share), False)
