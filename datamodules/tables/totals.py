"""Finds the rows that sum up others, by their labels and their arithmetic."""

import re
from collections.abc import Sequence

import numpy as np

from lit_rl.core.records import Array

from .quantities import numbers_in

_LABEL = re.compile(
    r"\b(?:(?P<total>(?:sub-?)?totals?|sum|summe|gesamt\w*|totaal|totale)"
    r"|all|overall|altogether|combined|(?P<mean>average|avg|mean))\b",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r"-?\d+(?:\.(\d+))?(?:%| ?[^\W\d]{1,6})?")
_SAMPLE = 200


def total_rows(rows: Sequence[Sequence[str]]) -> list[int]:
    """Those whose numbers are the sums or means of the rows since the last such, or of all.

    The cells must have been respelled. A row with no label must add up in every column, and one
    with a label such as "North Total" in some column. "Total Recall" is a film.
    """
    sample = rows[:: len(rows) // _SAMPLE + 1]
    filled = ([*filter(None, cells)] for cells in zip(*sample, strict=True))
    is_number = [2 * sum(map(bool, map(_AMOUNT.fullmatch, c))) > len(c) for c in filled]
    numbers, texts = ([n for n, flag in enumerate(is_number) if flag == k] for k in (True, False))
    labels = {}
    for at, row in enumerate(rows if numbers else ()):
        match = _LABEL.search(" ".join(row))
        if match or (texts and not any(row[column] for column in texts)):
            labels[at] = match
    if not labels:
        return []

    values = np.array([[_value(row[column]) for column in numbers] for row in rows])
    is_data = np.ones(len(rows), bool)
    is_data[[*labels]] = False
    parts = np.stack([np.nan_to_num(values), ~np.isnan(values)], 1)  # [rows, sum and count, .]
    before = np.cumsum(parts * is_data[:, None, None], axis=0)
    found, start, kept = list[int](), np.zeros_like(before[0]), np.zeros_like(before[0])
    for at, match in labels.items():
        groups = before[at] + kept - start, before[at] + kept, before[-1] + kept
        cells = [rows[at][column] for column in numbers]
        if any(_adds_up(cells, values[at], group, match) for group in groups):
            found.append(at)
            start = before[at] + kept
        else:
            kept = kept + parts[at]
    return found


def _value(cell: str) -> float:
    return next(iter(numbers_in(cell)), np.nan) if _AMOUNT.fullmatch(cell) else np.nan


def _adds_up(cells: list[str], values: Array, group: Array, label: re.Match[str] | None) -> bool:
    """To within the rounding of its last digit. `group` is [2, columns]: sums and counts."""
    fits = []
    for cell, value, (total, count) in zip(cells, values, group.T, strict=True):
        if (amount := _AMOUNT.fullmatch(cell)) is None:
            continue
        step = 10.0 ** -len(amount[1] or "")
        slack = min(step * count / 2, abs(value) / 200) + abs(value) * 1e-12
        is_sum = value != 0 and abs(value - total) <= slack
        if label and label["mean"]:
            fits.append(count > 1 and abs(value - total / count) <= step / 2 + 1e-9)
        else:
            fits.append(is_sum and count > (0 if label and label["total"] else 1))
    return any(fits) if label else bool(fits) and all(fits)
