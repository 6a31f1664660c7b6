"""The functions that the `everyday` dialect adds, and those that it offers more freely."""

import operator
from collections.abc import Callable, Sequence
from math import fsum
from statistics import fmean, median
from typing import Any

from .functions import FUNCTIONS, Function, RankedRows, always, number, several_with, some_with
from .quantities import spell
from .table import Table
from .views import Relation, Values, View, has_several, row_numbers

Aggregate = Callable[[Sequence[Any]], float]

_MOST_PLACES = 100


def _free_filter(name: str, relation: Relation) -> Function:
    """It may keep no row, or be given only one: a count may be zero, and an answer no."""

    def is_offered(table: Table, rows: int, values: Values, view: View) -> bool:
        is_known = values.kind != "string" or view.related(relation, values) != 0
        return rows != 0 and values.kind == view.kind and is_known

    return FUNCTIONS[name]._replace(is_offered=is_offered)


def _between(table: Table, rows: int, values: Values, view: View) -> int:
    low, high = (Values(values.kind, (item,)) for item in sorted(values.items))
    return rows & view.related(operator.ge, low) & view.related(operator.le, high)


def _is_range(table: Table, rows: int, values: Values, view: View) -> bool:
    return values.kind == view.kind and len(values.items) == 2


def _by_flag(wanted: bool) -> Function:
    return Function(
        "RC",
        True,
        lambda _, rows, view: rows & view.flags[wanted],
        lambda _, rows, view: rows and view.flags,
    )


def _by_average(relation: Relation) -> Function:
    def run(table: Table, rows: int, view: View) -> int:
        return rows & view.related(relation, Values("number", (fmean(view.at(rows)),)))

    return Function("RN", True, run, several_with)


def _ranked(extreme: Callable[[View, int], int], is_nth: bool) -> Function:
    """Ties share a place: the nth is by distinct values, and the top k may be more than k."""

    def run(table: Table, rows: int, place: Values, view: View) -> int:
        places: list[int] = []
        kept, count = 0, int(place.items[0])
        while len(places) < count and (is_nth or kept.bit_count() < count):
            places.append(extreme(view, rows & ~kept))
            kept |= places[-1]
        return places[-1] if is_nth else RankedRows(places)

    def is_offered(table: Table, rows: int, place: Values, view: View) -> bool:
        count, *others = place.items or (0,)
        most = min((rows & view.present).bit_count(), _MOST_PLACES)
        return place.kind == "number" and not others and count in range(2, most + 1)

    return Function("RVO", True, run, is_offered)


def _groups(rows: int, measure: View, key: View, aggregate: Aggregate) -> dict[Any, float]:
    members: dict[Any, list[Any]] = {}
    for row in row_numbers(rows & measure.present & key.filled):
        members.setdefault(key.values[row], []).append(measure.values[row])
    return {name: round(aggregate(values), 9) for name, values in members.items()}


def _has_groups(table: Table, rows: int, measure: View, key: View) -> bool:
    return key.count_distinct(rows & measure.present & key.filled, 2) > 1


def _best_group(extreme: Callable[..., float], aggregate: Aggregate) -> Function:
    def run(table: Table, rows: int, measure: View, key: View) -> Values:
        groups = _groups(rows, measure, key, aggregate)
        best = extreme(groups.values())
        return Values(key.kind, tuple(name for name in groups if groups[name] == best))

    return Function("RNC", False, run, _has_groups)


def _each_group(aggregate: Aggregate) -> Function:
    def run(table: Table, rows: int, measure: View, key: View) -> Values:
        groups = _groups(rows, measure, key, aggregate).items()
        return Values("num", tuple(f"{spell(name)}: {spell(float(n))}" for name, n in groups))

    return Function("RNC", False, run, _has_groups)


def _by_count(function: Function) -> Function:
    """The same, over one column."""
    return Function(
        "RC",
        False,
        lambda table, rows, key: function.run(table, rows, key, key),
        lambda table, rows, key: function.is_offered(table, rows, key, key),
    )


def _verdict(holds: object) -> Values:
    return Values("num", ("yes" if holds else "no",))


def _is_extreme(extreme: Callable[[View, int], int]) -> Function:
    return Function(
        "RO",
        False,
        lambda table, row, view: _verdict(row & extreme(view, table.all_rows)),
        lambda _, row, view: row & view.present and not has_several(row),
    )


def _total(rows: int, view: View) -> Any:
    """A date is no amount, and only single rows compare by it."""
    return view.at(rows)[0] if view.kind == "date" else round(fsum(view.at(rows)), 9)


def _are_apart(table: Table, first: int, second: int, view: View) -> bool:
    adds_up = view.kind == "number" or not (has_several(first) or has_several(second))
    return adds_up and not first & second and all(rows & view.present for rows in (first, second))


def _comparison(relation: Relation) -> Function:
    def run(table: Table, first: int, second: int, view: View) -> Values:
        return _verdict(relation(_total(first, view), _total(second, view)))

    return Function("RRO", False, run, _are_apart)


def _diff(table: Table, first: int, second: int, view: View) -> Values:
    return number(round(abs(_total(first, view) - _total(second, view)), 9))


def _percentage(table: Table, whole: int, part: int) -> Values:
    return number(100 * part.bit_count() / whole.bit_count())


def _percentage_of_sum(table: Table, rows: int, view: View) -> Values:
    return number(100 * _total(rows, view) / _total(table.all_rows, view))


def _is_part(table: Table, rows: int, view: View) -> bool:
    return rows != table.all_rows and view.distinct[0] >= 0 and view.distinct[-1] > 0


FREER: dict[str, Function] = {
    "filter_eq": _free_filter("filter_eq", operator.eq),
    "filter_str_contain_any": _free_filter("filter_str_contain_any", operator.contains),
    "sum": FUNCTIONS["sum"]._replace(is_offered=always),
    "average": FUNCTIONS["average"]._replace(is_offered=some_with),
    "diff": Function("RRN", False, _diff, _are_apart),
}

EVERYDAY: dict[str, Function] = {
    "filter_between": Function("RVO", True, _between, _is_range),
    "filter_yes": _by_flag(True),
    "filter_no": _by_flag(False),
    "above_average": _by_average(operator.gt),
    "below_average": _by_average(operator.lt),
    "nth_highest": _ranked(View.highest, is_nth=True),
    "nth_lowest": _ranked(View.lowest, is_nth=True),
    "top": _ranked(View.highest, is_nth=False),
    "bottom": _ranked(View.lowest, is_nth=False),
    "median": Function("RN", False, lambda _, r, view: number(median(view.at(r))), some_with),
    "percentage": Function("R", False, lambda t, rows: _percentage(t, t.all_rows, rows), always),
    "percentage_within": Function("RR", False, _percentage, lambda _, a, b: a and not b & ~a),
    "percentage_of_sum": Function("RN", False, _percentage_of_sum, _is_part),
    "diff_count": Function(
        "RR",
        False,
        lambda _, first, second: number(abs(first.bit_count() - second.bit_count())),
        lambda _, first, second: not first & second and has_several(first) | has_several(second),
    ),
    "highest_sum": _best_group(max, fsum),
    "lowest_sum": _best_group(min, fsum),
    "highest_average": _best_group(max, fmean),
    "lowest_average": _best_group(min, fmean),
    "rarest": _by_count(_best_group(min, len)),
    "sum_by": _each_group(fsum),
    "average_by": _each_group(fmean),
    "count_by": _by_count(_each_group(len)),
    "exists": Function("R", False, lambda _, rows: _verdict(rows), always),
    "is_all": Function("R", False, lambda table, rows: _verdict(rows == table.all_rows), always),
    "is_highest": _is_extreme(View.highest),
    "is_lowest": _is_extreme(View.lowest),
    "is_greater": _comparison(operator.gt),
    "is_less": _comparison(operator.lt),
}

BEST_GROUPS = frozenset("highest_sum lowest_sum highest_average lowest_average rarest".split())
EACH_GROUP = frozenset("sum_by average_by count_by".split())
VERDICTS = frozenset("exists is_all is_highest is_lowest is_greater is_less".split())
