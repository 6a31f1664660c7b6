"""A drawn question, and what all kinds of question share."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..quantities import spell
from .columns import Column
from .selections import Needs, Selection

IN_ALL = "[in total|in total|altogether|in all|overall|combined|all together]"


AVERAGE = "[average|average|average|mean|avg|typical]"


LIST = "[list|list|name|show|show me|give me|find]"


WHAT = "[what BE|what BE|what BE|what's|give me|tell me|calculate|find]"


class Asked(NamedTuple):
    """In its grammar, a verb after `+` is in the plural."""

    grammar: str
    answer: Sequence[str]
    needs: Needs


def needs_of(selections: Iterable[Selection], *others: str | Column) -> Needs:
    return frozenset(others).union(*(selection.needs for selection in selections))


def cells(column: Column, rows: Iterable[int]) -> list[str]:
    return [*dict.fromkeys(column.cell(column.values[row]) for row in rows)]


def numeral(value: float) -> list[str]:
    return [spell(round(float(value), 9))]
