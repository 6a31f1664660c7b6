"""The functions of the language, and when code assistance offers each.

Parameters: R rows, V a list of numbers or dates, S a list of strings; and a column that is
C of any kind, O of numbers or dates, N of numbers, T of strings.
"""

import operator
from collections.abc import Callable, Sequence
from math import fsum
from typing import Any, NamedTuple

from .table import Table
from .views import Relation, Values, View, has_several, lowest_row, union


class Function(NamedTuple):
    """`run` and `is_offered` take the table, and then the arguments."""

    parameters: str
    gives_rows: bool
    run: Callable[..., Any]
    is_offered: Callable[..., Any]


class RankedRows(int):
    """A set of rows that `hop` lists in the order of its `places`, each a set of rows."""

    places: Sequence[int]

    def __new__(cls, places: Sequence[int]) -> "RankedRows":
        rows = super().__new__(cls, union(places))
        rows.places = places
        return rows


ACCEPTED = {
    "V": ("number", "date"),
    "S": ("string",),
    "C": ("string", "number", "date"),
    "O": ("number", "date"),
    "N": ("number",),
    "T": ("string",),
}
"""The kinds of each parameter."""


def always(*_: Any) -> bool:
    return True


def _several(table: Table, rows: int) -> bool:
    return has_several(rows)


def several_with(table: Table, rows: int, view: View) -> bool:
    return has_several(rows) and rows & view.present != 0


def some_with(table: Table, rows: int, view: View) -> bool:
    return rows & view.present != 0


def _one_with(table: Table, rows: int, view: View) -> bool:
    return not has_several(rows) and rows & view.present != 0


def _filter(relation: Relation, keeps: bool = True) -> Function:
    is_comparison = relation not in (operator.eq, operator.contains)

    def run(table: Table, rows: int, values: Values, view: View) -> int:
        related = view.related(relation, values)
        return rows & related if keeps else rows & ~related

    def is_offered(table: Table, rows: int, values: Values, view: View) -> bool:
        if values.kind != view.kind or is_comparison:
            return values.kind == view.kind
        return has_several(rows) and rows & view.related(relation, values) != 0

    return Function("RST" if relation is operator.contains else "RVO", True, run, is_offered)


def _listing(choose: Callable[[View, int], int], parameters: str) -> Function:
    def run(table: Table, rows: int, view: View) -> Values:
        return _hop(table, choose(view, rows), view)

    return Function(parameters, False, run, several_with)


def _hop(table: Table, rows: int, view: View) -> Values:
    places = rows.places if isinstance(rows, RankedRows) else (rows,)
    return Values(view.kind, tuple(dict.fromkeys(v for place in places for v in view.at(place))))


def _next(table: Table, rows: int) -> int:
    return rows << 1 & table.all_rows


def _previous(table: Table, rows: int) -> int:
    return rows >> 1


def _shift(run: Callable[[Table, int], int]) -> Function:
    return Function("R", True, run, lambda table, rows: rows != table.all_rows and run(table, rows))


def number(value: float) -> Values:
    return Values("num", (float(value),))


def _average(table: Table, rows: int, view: View) -> Values:
    numbers = view.at(rows)
    return number(fsum(numbers) / len(numbers))


def _diff(table: Table, first: int, second: int, view: View) -> Values:
    return number(round(abs(view.values[lowest_row(first)] - view.values[lowest_row(second)]), 9))


def _can_diff(table: Table, first: int, second: int, view: View) -> bool:
    return first != second and _one_with(table, first, view) and _one_with(table, second, view)


LISTED_ROWS: dict[str, Callable[[View, int], int]] = {
    "hop": lambda view, rows: rows & view.present,
    "maximum": View.highest,
    "minimum": View.lowest,
    "mode": View.commonest,
}
"""Of the functions whose result is in cells: the rows of those cells."""

FUNCTIONS: dict[str, Function] = {
    "hop": Function("RC", False, _hop, some_with),
    "filter_eq": _filter(operator.eq),
    "filter_not_eq": _filter(operator.eq, keeps=False),
    "filter_greater": _filter(operator.gt),
    "filter_ge": _filter(operator.ge),
    "filter_less": _filter(operator.lt),
    "filter_le": _filter(operator.le),
    "filter_str_contain_any": _filter(operator.contains),
    "filter_str_contain_not_any": _filter(operator.contains, keeps=False),
    "argmax": Function("RO", True, lambda _, rows, view: view.highest(rows), several_with),
    "argmin": Function("RO", True, lambda _, rows, view: view.lowest(rows), several_with),
    "first": Function("R", True, lambda _, rows: rows & -rows, _several),
    "last": Function("R", True, lambda _, rows: 1 << rows.bit_length() - 1, _several),
    "next": _shift(_next),
    "previous": _shift(_previous),
    "same": Function("RC", True, lambda _, row, c: c.alike(lowest_row(row)) & ~row, _one_with),
    "count": Function("R", False, lambda _, rows: number(rows.bit_count()), always),
    "maximum": _listing(View.highest, "RO"),
    "minimum": _listing(View.lowest, "RO"),
    "mode": _listing(View.commonest, "RC"),
    "sum": Function("RN", False, lambda _, rows, view: number(fsum(view.at(rows))), several_with),
    "average": Function("RN", False, _average, several_with),
    "diff": Function("RRN", False, _diff, _can_diff),
}


def _by_gaps(keeps_filled: bool) -> Function:
    def run(table: Table, rows: int, view: View) -> int:
        return rows & view.filled if keeps_filled else rows & ~view.filled

    return Function("RC", True, run, lambda _, rows, view: rows & view.filled not in (0, rows))


def _count_distinct(table: Table, rows: int, view: View) -> Values:
    return number(len(set(view.at(rows & view.filled))))


EXTENSIONS: dict[str, Function] = {
    "filter_filled": _by_gaps(keeps_filled=True),
    "filter_blank": _by_gaps(keeps_filled=False),
    "count_distinct": Function("RC", False, _count_distinct, several_with),
}
"""Ours. The paper has none of them."""

HOP_WITH_REPEATS = FUNCTIONS["hop"]._replace(
    run=lambda _, rows, view: Values(view.kind, tuple(view.at(rows)))
)
