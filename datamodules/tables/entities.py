"""What a question names: text of the table's cells, numbers, dates, and lists of those."""

import operator
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import permutations
from typing import Literal, NamedTuple

from .quantities import SCALES, Date, dates_in, numbers_in, spell
from .table import Table
from .views import Values, lowest_row, union
from .wording import STOP_WORDS, are_akin, phrase, tokens, whole

Origin = Literal["phrase", "cell", "akin", "digits", "word", "ordinal", "date"]

_MOST_STRINGS, _MOST_NUMBERS, _MOST_AKIN = 12, 8, 2000
_REACH = 5
"""Words between an item of a list and its `or`."""

_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ORDINAL = {word: number for number, word in enumerate(_ORDINALS.split(), start=1)}
_CARDINAL = (
    {word: number for number, word in enumerate(_UNITS)}
    | {word: 10 * number for number, word in enumerate(_TENS, start=2)}
    | {"once": 1, "twice": 2, "multiple": 1, "no": 0, "none": 0, "any": 0, "dozen": 12}
)
_SOLD_OUT = "out", "of", "stock"
_DECADE = re.compile(r"(1\d|20)?(\d0)s")
_OTHER_NAMES = {
    word: names.split(",")
    for words, names in {
        "win winning victory beat": "w,win",
        "loss losing defeat": "l,loss",
        "tie tied draw drew drawn": "t,d,draw,tie",
        "home": "h",
        "away road": "a,away",
        "gold": "1st",
        "silver": "2nd",
        "bronze": "3rd",
        "american usa america": "united state,usa",
        "british uk": "united kingdom,great britain,gbr",
        "french": "france",
        "spanish": "spain",
        "dutch": "netherland",
        "swiss": "switzerland",
        "greek": "greece",
        "polish": "poland",
        "danish": "denmark",
        "irish": "ireland",
        "woman female": "f",
        "man male": "m",
    }.items()
    for word in words.split()
}


class LinkedEntity(NamedTuple):
    values: Values
    span: int
    """Its words in the question."""
    origin: Origin
    rows: dict[int, int]
    """By the number of each view in which it is found, the rows that equal or contain it."""
    is_list: bool = False
    is_range: bool = False

    @property
    def name(self) -> str:
        """`"text"` is part of a cell and `="text"` a whole one; `|` parts the items of a list."""
        if self.values.kind != "string":
            return (".." if self.is_range else "|").join(map(spell, self.values.items))
        return "|".join(
            f'{"=" * pattern.startswith("^")}"{pattern.strip("^$ ")}"'
            for pattern in self.values.patterns
        )


def find_entities(question: str, words: Sequence[str], table: Table) -> list[LinkedEntity]:
    """`words` are the question's stems."""

    def placed(values: Values, span: int, origin: Origin) -> LinkedEntity:
        relation = operator.contains if values.kind == "string" else operator.eq
        views = ((n, view) for n, view in enumerate(table.views) if view.kind == values.kind)
        rows = {n: found_in for n, view in views if (found_in := view.related(relation, values))}
        return LinkedEntity(values, span, origin, rows)

    strings: list[LinkedEntity] = []
    for patterns, span, origin in _strings(words, table):
        items = tuple(pattern.strip("^$ ") for pattern in patterns)
        entity = placed(Values("string", items, patterns), span, origin)
        if not any(known.span == span and known.rows == entity.rows for known in strings):
            strings.append(entity)
    found = sorted(strings, key=lambda entity: -entity.span.bit_count())[:_MOST_STRINGS]
    for numbers, span, origin in [*_numbers(words)][:_MOST_NUMBERS]:
        found.append(placed(Values("number", numbers), span, origin))
    if any(view.kind == "date" for view in table.views):
        for date, span in [*_dates(question, len(words))][:_MOST_NUMBERS]:
            found.append(placed(Values("date", (date,)), span, "date"))
    found.sort(key=lambda entity: entity.span & -entity.span)
    return [*found, *_lists(words, found)]


def find_ranges(words: Sequence[str], entities: Sequence[LinkedEntity]) -> Iterator[LinkedEntity]:
    """As in `between 5 and 10` and `from May to July`."""
    ends = [e for e in entities if e.values.kind != "string" and len(e.values.items) == 1]
    for low, high in permutations(ends, 2):
        start, stop = low.span.bit_length(), lowest_row(high.span)
        between, before = {*words[start:stop]}, words[: lowest_row(low.span)]
        is_joined = between & {"to", "through", "until"} or (
            "and" in between and "between" in before
        )
        (first,), (last,) = low.values.items, high.values.items
        if (
            low.origin in ("digits", "ordinal")
            and first in range(1, 32)
            and isinstance(last, Date)
            and last.day
        ):
            first = last._replace(day=int(first))  # As in `between 1 and 10 June`.
        if is_joined and stop - start <= 3 and type(first) is type(last):
            values = Values(high.values.kind, (first, last))
            yield LinkedEntity(values, low.span | high.span, low.origin, {}, is_range=True)


def find_zeros(words: Sequence[str]) -> Iterator[LinkedEntity]:
    """As in `without errors` and `out of stock`."""
    for place, word in enumerate(words):
        if (
            word in ("never", "without", "nothing")
            or (word, *words[place + 1 : place + 3]) == _SOLD_OUT
        ):
            yield LinkedEntity(Values("number", (0.0,)), 1 << place, "word", {})


def _span(start: int, end: int) -> int:
    return (1 << end) - (1 << start)


def _strings(words: Sequence[str], table: Table) -> Iterator[tuple[tuple[str, ...], int, Origin]]:
    text, reached, whole_until = table.text, 0, 0
    headers = {word for name in table.header_words for word in name}
    for start, word in enumerate(words):
        end = start
        while end < len(words) and phrase(words[start : end + 1]) in text:
            end += 1
        for stop in range(end, max(start, whole_until), -1):
            if whole(words[start:stop]) in text:
                yield (whole(words[start:stop]),), _span(start, stop), "cell"
                if not STOP_WORDS.issuperset(words[start:stop]):
                    yield (phrase(words[start:stop]),), _span(start, stop), "phrase"
                whole_until = max(whole_until, stop) if stop == end else whole_until
                reached = max(reached, stop)
        while end > start and words[end - 1] in STOP_WORDS:
            end -= 1
        if end > max(start, reached) and word not in STOP_WORDS:
            yield (phrase(words[start:end]),), _span(start, end), "phrase"
            reached = end
        names = [pattern for name in _OTHER_NAMES.get(word, ()) if (pattern := _named(name, text))]
        is_new = start >= reached and word not in STOP_WORDS and word not in headers
        if is_new and not names:
            names = [phrase([other]) for other in _akin(word, table)]
        if names and names != [phrase([word])]:
            yield tuple(names), 1 << start, "akin"


def _named(name: str, text: str) -> str | None:
    """A letter counts only at the start of a cell, as in `W 2-1`."""
    pattern = "^" * (len(name) == 1) + phrase([name])
    return pattern if pattern in text else None


def _akin(word: str, table: Table) -> list[str]:
    """Another form of it, or its right spelling."""
    if len(word) < 5:
        return []
    near = table.vocabulary.get(word[:2], [])[:_MOST_AKIN]
    close = [other for other in near if abs(len(other) - len(word)) < 2 and other[-1] == word[-1]]
    akin = [other for other in near if are_akin(word, other)][:3]
    return akin or (get_close_matches(word, close, 1, 0.8) if close else [])


def _numbers(words: Sequence[str]) -> Iterator[tuple[tuple[float, ...], int, Origin]]:
    end = 0
    origin: Origin
    for start, word in enumerate(words):
        if start < end:
            continue
        end, origin = start + 1, "word"
        if decade := _DECADE.fullmatch(word):
            first = int((decade[1] or "19") + decade[2])
            yield tuple(map(float, range(first, first + 10))), 1 << start, "date"
            continue
        if word in _ORDINAL:
            yield (float(_ORDINAL[word]),), 1 << start, "ordinal"
            continue
        if word in _CARDINAL or word in SCALES:
            number = float(_CARDINAL.get(word) or SCALES.get(word, 0))
            if word in _TENS and words[end : end + 1] and words[end] in _UNITS[1:10]:
                number, end = number + _CARDINAL[words[end]], end + 1
        elif word.lstrip("+-.")[:1].isdigit() and (numbers := numbers_in(word)):
            number = numbers[0]
            origin = "ordinal" if word.endswith(("st", "nd", "rd", "th")) else "digits"
        else:
            continue
        if end < len(words) and words[end] in SCALES:  # A column may count in millions.
            yield (number,), _span(start, end + 1), "word"
            while end < len(words) and words[end] in SCALES:
                number, end = number * SCALES[words[end]], end + 1
        yield (number,), _span(start, end), origin


def _dates(question: str, length: int) -> Iterator[tuple[Date, int]]:
    text = question.lower()
    for date, match in dates_in(text):
        start, end = (len(tokens(text[:place])) for place in match.span())
        if start < end <= length:
            yield date, _span(start, end)


def _lists(words: Sequence[str], entities: list[LinkedEntity]) -> Iterator[LinkedEntity]:
    """As in `A, B or C`, where one view holds them all."""
    found = [entity for entity in entities if entity.rows]
    longest = sorted(found, key=lambda entity: -entity.span.bit_count())
    for place, word in enumerate(words):
        if word not in ("or", "and", "versus", "vs"):
            continue
        left = _span(max(place - _REACH, 0), place)
        right = _span(place + 1, place + 1 + _REACH)
        pairs = [
            (first, second)
            for first in longest
            if first.span & left and first.span < 1 << place
            for second in longest
            if second.span & right and not second.span & _span(0, place + 1)
            if any(
                first.rows[view] != second.rows[view] for view in first.rows.keys() & second.rows
            )
        ]
        if not pairs:
            continue
        items = list(min(pairs, key=_looseness))
        for other in reversed(found):
            touches = other.span << 1 & items[0].span and not other.span & items[0].span
            if touches and other.rows.keys() & items[0].rows.keys() & items[-1].rows.keys():
                items.insert(0, other)
        yield _joined(items)


def _looseness(pair: tuple[LinkedEntity, LinkedEntity]) -> tuple[int, int]:
    """Few rows each, and then close together."""
    first, second = pair
    shared = first.rows.keys() & second.rows.keys()
    rows = min((first.rows[view] | second.rows[view]).bit_count() for view in shared)
    gap = (second.span & -second.span).bit_length() - first.span.bit_length()
    return gap + min(rows, 6) - (first.span | second.span).bit_count(), rows


def _joined(items: list[LinkedEntity]) -> LinkedEntity:
    values = Values(
        items[0].values.kind,
        tuple(item for entity in items for item in entity.values.items),
        tuple(pattern for entity in items for pattern in entity.values.patterns),
    )
    rows: dict[int, int] = {}
    for entity in items:
        for view, held in entity.rows.items():
            rows[view] = rows.get(view, 0) | held
    span = union(entity.span for entity in items)
    return LinkedEntity(values, span, items[0].origin, rows, is_list=True)
