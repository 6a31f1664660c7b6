"""A column, read as values of one kind. A set of rows is an integer, with bit i for row i."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, reduce
from typing import Any, Literal, NamedTuple

import numpy as np

from lit_rl.core.records import Array

from .quantities import Date, spell
from .wording import BLANKS, phrase, stemmed_lines, stems

Kind = Literal["string", "number", "date", "num"]
Relation = Callable[[Any, Any], bool]

_MOST_KEPT, _FEW_ROWS = 256, 48
_FLAGS = {
    True: frozenset({"yes", "y", "true", "\u2713", "\u2714", "1"}),
    False: frozenset({"no", "n", "false", "\u2717", "\u2718", "0"}),
}


class Values(NamedTuple):
    """A list. No function takes one of the kind `num`, which is worked out and in no cell."""

    kind: Kind
    items: tuple[Any, ...]
    patterns: tuple[str, ...] = ()
    """What a cell's line must hold to contain one of the strings. By default, its words."""

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(map(spell, self.items))


def row_numbers(rows: int) -> list[int]:
    if rows.bit_length() < _FEW_ROWS:
        return [number for number, bit in enumerate(bin(rows)[:1:-1]) if bit == "1"]
    packed = np.frombuffer(rows.to_bytes(rows.bit_length() // 8 + 1, "little"), np.uint8)
    return [*np.unpackbits(packed, bitorder="little").nonzero()[0].tolist()]


def union(sets: Iterable[int]) -> int:
    """Of sets of rows, or of a question's words."""
    return reduce(operator.or_, sets, 0)


def lowest_row(rows: int) -> int:
    return (rows & -rows).bit_length() - 1


def has_several(rows: int) -> bool:
    return rows & (rows - 1) != 0


class View:
    """Values are kept as ranks, and those as bit planes, so that an extreme takes log(rows) steps.

    Args:
        column: Its number in the table.
        part: What tells it from the column's other views: string, number, number2 or date.
        values: Of each row; None where it has none.
    """

    def __init__(self, column: int, part: str, kind: Kind, values: Sequence[Any]) -> None:
        self.column, self.part, self.kind, self.values = column, part, kind, values
        self.distinct: list[Any] = sorted(set(values) - {None})
        ranks = {value: rank for rank, value in enumerate(self.distinct)} | {None: -1}
        self.ranks = np.array([ranks[value] for value in values], np.int32)
        self.present = _bits(self.ranks >= 0)
        self._kept: dict[tuple[Relation, Values], int] = {}

    @cached_property
    def lines(self) -> list[str]:
        """Of each distinct string."""
        return stemmed_lines(self.distinct)

    @cached_property
    def text(self) -> str:
        return "".join(self.lines)

    @cached_property
    def filled(self) -> int:
        """`present`, less the cells that hold a dash or the like."""
        if self.kind != "string":
            return self.present
        return self.where([text.lower() not in BLANKS for text in self.distinct])

    @cached_property
    def flags(self) -> dict[bool, int]:
        """The rows that say yes, and those that say no; or those above 0, and those at it.

        Empty if any cell says something else.
        """
        if self.kind == "number" and self.distinct[0] == 0:
            return {flag: self.where([(n > 0) == flag for n in self.distinct]) for flag in _FLAGS}
        if len(self.distinct) > 8:
            return {}
        texts = [spell(value).lower() for value in self.distinct]
        if {*texts} - BLANKS - _FLAGS[True] - _FLAGS[False]:
            return {}
        return {flag: self.where([text in _FLAGS[flag] for text in texts]) for flag in _FLAGS}

    @property
    def is_time(self) -> bool:
        return self.kind == "date" or self.has_years

    @property
    def has_repeats(self) -> bool:
        return 1 < len(self.distinct) < self.present.bit_count()

    @cached_property
    def trend(self) -> int:
        """1 if it mostly rises down the table, -1 if it mostly falls, or else 0."""
        changes = np.diff(self.ranks[self.ranks >= 0])
        rises, falls = int((changes > 0).sum()), int((changes < 0).sum())
        return (rises > 4 * falls) - (falls > 4 * rises)

    @property
    def has_years(self) -> bool:
        return self.kind == "number" and self.distinct[0] >= 1500 and self.distinct[-1] <= 2100

    @cached_property
    def _planes(self) -> list[int]:
        places = range((len(self.distinct) - 1).bit_length())
        return [_bits(self.ranks >> place & 1) for place in reversed(places)]

    def at(self, rows: int) -> list[Any]:
        """In the order of the rows, with repeats."""
        return [self.values[row] for row in row_numbers(rows & self.present)]

    def highest(self, rows: int) -> int:
        rows &= self.present
        for plane in self._planes:
            rows = rows & plane or rows
        return rows

    def lowest(self, rows: int) -> int:
        rows &= self.present
        for plane in self._planes:
            rows = rows & ~plane or rows
        return rows

    def count_distinct(self, rows: int, most: int) -> int:
        rows, count = rows & self.present, 0
        while rows and count < most:
            rows, count = rows & ~self.highest(rows) if has_several(rows) else 0, count + 1
        return count

    def commonest(self, rows: int) -> int:
        """Those of the rows that hold one of their most frequent values."""
        if len(self.distinct) == self.present.bit_count():
            return rows & self.present
        counts = np.bincount(self.ranks[row_numbers(rows & self.present)], None, len(self.distinct))
        return rows & self.where(counts == counts.max())

    def alike(self, row: int) -> int:
        return _bits(self.ranks == self.ranks[row])

    def where(self, holds: Sequence[bool] | Array) -> int:
        """`holds` is of each distinct value."""
        return _bits(np.append(holds, False)[self.ranks]) if self.distinct else 0

    def related(self, relation: Relation, values: Values) -> int:
        """Rows that equal or contain some item, or that compare so with every item."""
        if (key := (relation, values)) not in self._kept:
            if len(self._kept) == _MOST_KEPT:
                self._kept.clear()
            self._kept[key] = self._related(relation, values)
        return self._kept[key]

    def _related(self, relation: Relation, values: Values) -> int:
        items, distinct = values.items, self.distinct
        if relation is operator.contains:
            sought = values.patterns or [phrase(words) for words in map(stems, items) if words]
            if not (sought := [pattern for pattern in sought if pattern in self.text]):
                return 0
            return self.where([any(map(line.__contains__, sought)) for line in self.lines])
        if self.kind == "date":
            some = any if relation is operator.eq else all
            return self.where([some(_compare(relation, a, b) for b in items) for a in distinct])
        if relation is operator.eq:
            holds = [*map(set(items).__contains__, distinct)]
        else:
            bound = max(items) if relation(1, 0) else min(items)
            holds = [relation(value, bound) for value in distinct]
        return self.where(holds) if any(holds) else 0


def _compare(relation: Relation, cell: Date, given: Date) -> bool:
    """On the parts that `given` has: all of May 2001 is equal to it. A cell may lack the year."""
    first = 0 if cell.year else 1
    parts = [(cell[place], given[place]) for place in range(first, 3) if given[place]]
    return bool(parts) and relation(*zip(*parts, strict=True))


def _bits(flags: Array) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
