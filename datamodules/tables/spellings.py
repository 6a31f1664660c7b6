"""Gives the numbers and dates of a user's table one spelling: 1234.5 and 2001-04-03.

A year of two digits is from 1969 to 2068, and 1:00 PM becomes 13:00. A time of day orders dates,
whatever its zone.
"""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from lit_rl.core.errors import UserError

from .quantities import MONTH_NUMBERS, Date
from .sheets import Sheet
from .trimming import Typed
from .wording import BLANKS

DecimalMark = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy"]

Readings = dict[str, str]
"""A cell's clean text, by each convention that it fits."""

_SAMPLE = 200
_FULL_WIDTH = {0xFEE0 + code: code for code in range(0x21, 0x7F)}
_CLEAN = re.compile(r"[0-9]+|[0-9]{4}-[0-9]{2}-[0-9]{2}")
CURRENCY = "[$\u00a3\u0141\u00a5\u20ac]"
"""The third is the pound's byte, if a short file of Windows-1252 is taken for Windows-1250."""
_AMOUNT = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+\u2212\u2013])?(?:{CURRENCY} ?)?(?P<inner>-)?"
    r"(?P<digits>[.,]?\d(?:[\d.,' \u2019]*\d)?)(?P<power>(?:[eE][-+]|E)\d\d?)?(?:,-|(?P<minus>-))?"
    rf"(?: ?{CURRENCY}|(?P<unit> ?%| [^\W\d]{{1,6}}\d?))?(?(open)\))"
)
_WITHIN = re.compile(
    rf"(?P<before>\D{{0,4}}(?: |{CURRENCY}))?" r"(?P<digits>\d[\d.,' ]*\d)(?P<after>\D{0,8}\d?)"
)
_NO_AMOUNT = re.compile(
    r"\(?(?:1[5-9]|20)\d\d[-)]|\+\d+(?: \d+)+|(?:(?:[01]?\d?\d|2[0-5]\d)\.){3}\d+"
)
"""A year in brackets or in an open range, a telephone number, or a network address."""
_CLOCK = re.compile(r"(\d\d?)(:\d\d(?::\d\d)?) ?([ap])\.?m\.?")
_IN_TEXT = re.compile(r"(?<![\w.,/-])\d+(?:[-/.,']\d+)+(?![\w/-])")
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
    least_share: float
    """Of a column's cells, for any to be respelled."""


def respell(
    sheet: Sheet, source: str, decimal: DecimalMark | None = None, dates: DateOrder | None = None
) -> set[str]:
    """In place; returns the conventions that it followed.

    What a cell leaves open, its column settles, or else the other columns.

    Failing those, a file without semicolons has a decimal point, unless that would reorder a column
    such as 980 and 12.500; and 3.4.2001 has the day first.
    """
    columns = [[*dict.fromkeys(cells)] for cells in zip(*sheet.rows, strict=True)]
    followed: set[str] = {given for given in (decimal, dates) if given}
    for kind in (_Kind(_date, "--dates", dates, 0.6), _Kind(_number, "--decimal", decimal, 0.2)):
        found = {n: some for n, cells in enumerate(columns) if (some := _readings(cells, kind))}
        shown = {column: _settled(by_cell) for column, by_cell in found.items()}
        for column, by_cell in found.items():
            known = {kind.given} if kind.given else shown[column] or set().union(*shown.values())
            clean = {}
            for cell, readings in by_cell.items():
                if len(set(readings.values())) > 1 and len(known) != 1:
                    known = {_assumed(sheet, source, column, cell, kind, bool(known))}
                clean[cell] = readings[min(known & readings.keys() or readings)]
            for row in sheet.rows:
                row[column] = clean.get(row[column], row[column])
            columns[column] = []
            followed |= known
    return followed


def respell_text(text: str, followed: set[str]) -> str:
    """The numbers and dates in a question or an answer, as those of its table were."""

    def clean(match: re.Match[str]) -> str:
        readings = _date(match[0]) or _number(match[0])
        fitting = {readings[name] for name in followed & readings.keys() or readings}
        return fitting.pop() if len(fitting) == 1 else match[0]

    return _IN_TEXT.sub(clean, text)


def _readings(cells: Sequence[str], kind: _Kind) -> dict[str, Readings]:
    """Of the cells that have any, if enough do."""
    read = kind.read
    filled = [cell for cell in cells if cell.lower() not in BLANKS]
    sample = filled[:: len(filled) // _SAMPLE + 1]
    if sum(bool(read(cell)) for cell in sample) < kind.least_share * len(sample):
        return {}
    unsettled = (cell for cell in filled if not (isinstance(cell, Typed) or _CLEAN.fullmatch(cell)))
    return {cell: readings for cell in unsettled if (readings := read(cell))}


def _settled(by_cell: dict[str, Readings]) -> set[str]:
    """The conventions of the cells that fit only one."""
    return {next(iter(readings)) for readings in by_cell.values() if len(readings) == 1}


def _assumed(sheet: Sheet, source: str, column: int, cell: str, kind: _Kind, is_mixed: bool) -> str:
    readings, option = kind.read(cell), kind.option
    line = next(n for n, row in zip(sheet.lines, sheet.rows, strict=True) if row[column] == cell)
    usual = "point" if "point" in readings and sheet.delimiter != ";" else "dmy" * ("." in cell[:3])
    is_open = readings.get("point") == cell and any(row[column].isdigit() for row in sheet.rows)
    if usual in readings and not (is_mixed or is_open):
        note = f"Read {cell} in {sheet.header[column]} as {readings[usual]}"
        sheet.notes.append(f"{note}: {option} changes that.")
        return usual
    raise UserError(
        f"{source}, line {line}: {cell} in {sheet.header[column]} is ambiguous: it may be "
        + ", or ".join(f"{text} ({option} {name})" for name, text in readings.items())
    )


def _number(cell: str) -> Readings:
    cell = cell.translate(_FULL_WIDTH)
    if cell.isdigit():
        return {"point": cell, "comma": cell}
    if _NO_AMOUNT.fullmatch(cell):
        return {}
    if amount := _AMOUNT.fullmatch(cell):
        signs = (amount[part] for part in ("open", "sign", "inner", "minus"))
        before = "-" * any(sign not in (None, "+") for sign in signs)
        power, after = amount["power"], (amount["unit"] or "").replace(" %", "%")
    elif amount := _WITHIN.fullmatch(cell):
        before, power, after = amount["before"] or "", None, amount["after"]
    else:
        return {}
    readings = {}
    for name, pattern in _DIGITS.items():
        if match := pattern.fullmatch(amount["digits"]):
            text = match["whole"].replace(match["gap"] or " ", "") or "0"
            text += f".{match['part']}" if match["part"] else ""
            readings[name] = before + (f"{Decimal(text + power):f}" if power else text) + after
    return readings


def _clock(text: str) -> str:
    """With 24 hours."""
    clock = _CLOCK.fullmatch(text)
    return f"{int(clock[1]) % 12 + 12 * (clock[3] == 'p'):02}{clock[2]}" if clock else text


def _date(cell: str) -> Readings:
    text = cell.translate(_FULL_WIDTH).lower()
    if _CLOCK.fullmatch(text):
        return dict.fromkeys(("dmy", "mdy"), _clock(text))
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
    time = "" if re.fullmatch("[0:.]*", time := _clock(parts["time"] or "")) else f" {time}"
    return {
        name: f"{Date(year, month, day)}{time}"
        for name, (month, day) in orders.items()
        if 1 <= month <= 12 and 1 <= day <= 31
    }
