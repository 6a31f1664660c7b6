"""Numbers and dates in English text, found by rule."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .wording import MONTHS

MONTH_NUMBERS = {
    name: number for number, month in enumerate(MONTHS, start=1) for name in (month, month[:3])
} | {"sept": 9}
SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9}

_LARGEST = 1e100
_DIGITS = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|(?<![\w.])\.\d+"
_NUMBER = re.compile(
    rf"(?P<clock>\d+(?::[0-5]\d){{1,2}}(?:\.\d+)?)(?!\d)"
    r"|(?P<feet>\d)\s?(?:ft|'|\u2032)\s?(?P<inches>\d\d?)(?!\d)"
    rf"|(?P<digits>{_DIGITS})(?:\s(?P<scale>million|billion))?"
)
_PLAIN = re.compile(r"[-+\u2212]?(?:[1-9]\d{0,2}(?:,\d{3}){1,4}|[1-9]\d{0,14}|0)(?:\.\d+)?")
_SPACED = re.compile(r"\d{1,3}(?:\s\d{3})+")
_WITH_UNIT = re.compile(rf"[-$#\u00a3\u20ac]?(?:{_DIGITS})(?:st|nd|rd|th|%|\s?[a-z/]+\.?)?")
_MONTH = rf"(?P<month>{'|'.join(MONTH_NUMBERS)})\b\.?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>[12]\d{3})\b"
_HAS_MONTH = re.compile(r"jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec")
_NAMED_DATES = [
    re.compile(rf"\b{_DAY}(?:\sof\s|[\s-]|\.\s?){_MONTH}(?:(?:,?\s|,|-){_YEAR})?"),
    re.compile(rf"\b{_MONTH}(?:\s{_DAY}\b)?(?:(?:\s?,\s?|\sof\s|\s){_YEAR})?"),
]
_NUMERIC_DATES = [
    re.compile(r"\b(?P<year>[12]\d{3})[-/.](?P<month>[01]?\d)[-/.](?P<day>[0-3]?\d)(?!\d)"),
    re.compile(rf"\b(?P<month>[0-3]?\d)(?P<mark>[-/.])(?P<day>[0-3]?\d)(?P=mark){_YEAR}"),
]


class Date(NamedTuple):
    """A part that is not known is 0."""

    year: int
    month: int = 0
    day: int = 0
    seconds: float = 0.0
    """The time of day. It orders dates, and no filter reads it."""

    def __str__(self) -> str:
        parts = zip(self[:3], (4, 2, 2), strict=True)
        text = "-".join(f"{part:0{width}}" if part else "x" * width for part, width in parts)
        minutes, second = divmod(int(self.seconds), 60)
        time = f" {minutes // 60:02}:{minutes % 60:02}" + f":{second:02}" * bool(second)
        return text + time * bool(self.seconds)


def spell(value: str | float | Date) -> str:
    """As it stands in an answer."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.14g}"
    return str(value)


def plain_number(text: str) -> float | None:
    """Of a text that is nothing else. Leading zeros, or over 15 digits, make a code of it."""
    if not _PLAIN.fullmatch(text):
        return None
    return float(text.replace(",", "").replace("\u2212", "-"))


def numbers_in(text: str) -> list[float]:
    """The first two. A time counts in seconds, and feet with inches in feet.

    >>> numbers_in("W 2-1"), numbers_in("-1,200 m"), numbers_in("1:03.5")
    ([2.0, 1.0], [-1200.0], [63.5])
    """
    if _SPACED.fullmatch(text):
        text = "".join(text.split())
    found: list[float] = []
    for match in _NUMBER.finditer(text):
        if match["clock"]:
            parts = reversed(match["clock"].split(":"))
            number = sum(float(part) * 60**place for place, part in enumerate(parts))
        elif match["feet"]:
            number = int(match["feet"]) + int(match["inches"]) / 12
        else:
            number = float(match["digits"].replace(",", "")) * SCALES.get(match["scale"], 1)
        if number > _LARGEST:
            break
        is_negative = text[: match.start()].rstrip("$ ") in ("-", "\u2212", "\u2013")
        found.append(-number if is_negative else number)
        if len(found) == 2:
            break
    return found


def declared_number(text: str) -> float | None:
    """Of a cell that WikiSQL declares to be one. No comma is a decimal mark there."""
    return next(iter(numbers_in(text.replace(",", ""))), None)


def dates_in(text: str, day_first: bool = False) -> Iterator[tuple[Date, re.Match[str]]]:
    """Those with a month, in lower-case text. `day_first` settles how 3/4/2001 is read."""
    taken: list[tuple[int, int]] = []
    for pattern in _NUMERIC_DATES + _NAMED_DATES * bool(_HAS_MONTH.search(text)):
        for match in pattern.finditer(text):
            if any(start < match.end() and match.start() < end for start, end in taken):
                continue
            month, day = MONTH_NUMBERS.get(match["month"]), int(match["day"] or 0)
            if month is None:
                month = int(match["month"])
                mark = match.groupdict().get("mark")
                if mark and (month > 12 or (day <= 12 and (day_first or mark == "."))):
                    month, day = day, month
            if 1 <= month <= 12 and day <= 31:
                taken.append(match.span())
                yield Date(int(match["year"] or 0), month, day), match


def canonical(answer: str) -> str:
    """A true answer as a plain number or date, where it is one, for want of the official form."""
    text = answer.strip().lower()
    for date, match in dates_in(text):
        if match[0] == text:
            return str(date)
    return spell(numbers[0]) if _WITH_UNIT.fullmatch(text) and (numbers := numbers_in(text)) else ""
