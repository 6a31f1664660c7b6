"""Gives the numbers and dates of a user's table one spelling: 1234.5 and 2001-04-03."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from lit_rl.core.errors import UserError

from .quantities import MONTH_NUMBERS, Date
from .sheets import Sheet, Typed
from .wording import BLANKS

DecimalMark = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy"]

Readings = dict[str, str]
"""A cell's clean text, by each convention that it fits."""

_LEAST_SHARE = 0.6
_SAMPLE = 200
_FULL_WIDTH = {0xFEE0 + code: code for code in range(0x21, 0x7F)}
_CLEAN = re.compile(r"[0-9]+|[0-9]{4}-[0-9]{2}-[0-9]{2}")
_CURRENCY = "[$\u00a3\u00a5\u20ac]"
_AMOUNT = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+\u2212\u2013])?(?:{_CURRENCY} ?)?(?P<inner>-)?"
    r"(?P<digits>[.,]?\d(?:[\d.,' \u2019]*\d)?)(?P<power>[eE][-+]\d\d?)?(?P<minus>-)?"
    rf"(?: ?{_CURRENCY}|(?P<unit> ?%| [^\W\d]{{1,6}}\d?))?(?(open)\))"
)
_DIGITS = {
    name: re.compile(
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<gap>[{other}' \u2019])(?:\d{{2,3}}(?P=gap))*\d{{3}})"
        rf"(?:[{mark}](?P<part>\d+))?"
    )
    for name, mark, other in (("point", ".", ","), ("comma", ",", "."))
}
_MONTH = rf"(?P<name>{'|'.join(MONTH_NUMBERS)})\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<year>\d{4}|\d\d)"
_DATES = [
    re.compile(
        rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{spelling}"
        r"(?:(?:t|,? )(?P<time>\d\d?:\d\d[\d:.]*(?: ?[ap]m)?)(?:z|\+00:?00)?)?"
    )
    for spelling in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<one>\d\d?)(?P<mark>[-/.]) ?(?P<other>\d\d?)(?P=mark) ?(?P<year>\d{4})",
        r"(?P<one>\d\d?)(?P<mark>/)(?P<other>\d\d?)/(?P<year>\d\d)",
        r"(?P<one>\d\d)(?P<mark>[-.])(?P<other>\d\d)(?P=mark)(?P<year>\d\d)",
        rf"{_DAY}(?: of |[-/ ])?{_MONTH},?[-/ ]?{_YEAR}",
        rf"{_MONTH}[- ]{_DAY},?[- ]{_YEAR}",
    )
]


class _Kind(NamedTuple):
    read: Callable[[str], Readings]
    option: str
    given: str | None


def respell(
    sheet: Sheet, source: str, decimal: DecimalMark | None = None, dates: DateOrder | None = None
) -> None:
    """In place. What a cell leaves open, its column settles, or else the other columns.

    Failing those, a file without semicolons has a decimal point, and 3.4.2001 has the day first.
    """
    columns = [[*dict.fromkeys(cells)] for cells in zip(*sheet.rows, strict=True)]
    for kind in (_Kind(_date, "--dates", dates), _Kind(_number, "--decimal", decimal)):
        found = {
            n: some for n, cells in enumerate(columns) if (some := _readings(cells, kind.read))
        }
        shown = {
            n: {next(iter(r)) for r in own.values() if len(r) == 1} for n, own in found.items()
        }
        for column, readings in found.items():
            known = {kind.given} if kind.given else shown[column] or set().union(*shown.values())
            clean = {}
            for cell, own in readings.items():
                if len(set(own.values())) > 1 and len(known) != 1:
                    known = {_assumed(sheet, source, column, cell, own, kind.option, bool(known))}
                clean[cell] = own[min(known & own.keys() or own)]
            for row in sheet.rows:
                row[column] = clean.get(row[column], row[column])
            columns[column] = []


def _readings(cells: Sequence[str], read: Callable[[str], Readings]) -> dict[str, Readings]:
    """Of the cells that have any, if most do."""
    filled = [cell for cell in cells if cell.lower() not in BLANKS]
    sample = filled[:: len(filled) // _SAMPLE + 1]
    if sum(bool(read(cell)) for cell in sample) < _LEAST_SHARE * len(sample):
        return {}
    unsettled = (cell for cell in filled if not (isinstance(cell, Typed) or _CLEAN.fullmatch(cell)))
    return {cell: own for cell in unsettled if (own := read(cell))}


def _assumed(
    sheet: Sheet, source: str, column: int, cell: str, own: Readings, option: str, is_mixed: bool
) -> str:
    line = next(n for n, row in zip(sheet.lines, sheet.rows, strict=True) if row[column] == cell)
    usual = "point" if "point" in own and sheet.delimiter != ";" else "dmy" * ("." in cell[:3])
    if usual in own and not is_mixed:
        if own[usual] != cell:
            note = f"Read {cell} in {sheet.header[column]} as {own[usual]}: {option} changes that."
            sheet.notes.append(note)
        return usual
    raise UserError(
        f"{source}, line {line}: {cell} in {sheet.header[column]} is ambiguous: it may be "
        + ", or ".join(f"{text} ({option} {name})" for name, text in own.items())
    )


def _number(cell: str) -> Readings:
    cell = cell.translate(_FULL_WIDTH)
    if cell.isdigit():
        return {"point": cell, "comma": cell}
    if not (amount := _AMOUNT.fullmatch(cell)):
        return {}
    is_negative = any(
        amount[part] not in (None, "+") for part in ("open", "sign", "inner", "minus")
    )
    readings = {}
    for name, pattern in _DIGITS.items():
        if match := pattern.fullmatch(amount["digits"]):
            text = match["whole"].replace(match["gap"] or " ", "") or "0"
            text += f".{match['part']}" if match["part"] else ""
            if amount["power"]:
                text = f"{Decimal(text + amount['power']):f}"
            readings[name] = "-" * is_negative + text + (amount["unit"] or "").replace(" %", "%")
    return readings


def _date(cell: str) -> Readings:
    text = cell.translate(_FULL_WIDTH).lower()
    if not (match := next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None)):
        return {}
    parts = match.groupdict()
    year = int(parts["year"])
    year += 0 if len(parts["year"]) == 4 else 2000 if year < 69 else 1900
    if "one" in parts:
        one, other = int(parts["one"]), int(parts["other"])
        orders = {"dmy": (other, one), "mdy": (one, other)}
    else:
        month = MONTH_NUMBERS[parts["name"]] if "name" in parts else int(parts["month"])
        orders = dict.fromkeys(("dmy", "mdy"), (month, int(parts["day"])))
    time = "" if re.fullmatch("[0:.]*|12:[0:]* ?am", parts["time"] or "") else f" {parts['time']}"
    return {
        name: f"{Date(year, month, day)}{time}"
        for name, (month, day) in orders.items()
        if 1 <= month <= 12 and 1 <= day <= 31
    }
