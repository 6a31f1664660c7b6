"""Finds a table among the titles, units, totals and footnotes of its file."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from lit_rl.core.errors import UserError

from .wording import BLANKS

Line = tuple[int, list[str]]
"""Its number in the file, and its cells, of which some are filled."""


class Typed(str):
    """A cell that a workbook holds as a number or a date, so that its spelling is ours."""


_SAMPLE, _MOST_TITLES = 200, 10
_NUMBER = re.compile(r"[-+(]?\W? ?\d[\d.,' ]*\W{0,2}")
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(r"\d{1,4}([-/])\d\d?\1\d{1,4}(?:[ T][\d:.]+)?")
_SIGNS = frozenset("%$\u00a3\u00a5\u20ac")
_UNIT = re.compile(r"\D{1,12}")
_SUMMARY = re.compile(r"(?:grand )?(?:totals?|sum|average|mean)(?: \(.*\))?[:*]?", re.IGNORECASE)
_SUBTOTAL = re.compile(r"sub[- ]?total\b", re.IGNORECASE)
_FOOTNOTE = re.compile(
    r"(?:sources?|notes?|generated|printed|exported)\b.{0,4}:|[*\u2020\u00a9] ?\w+ ", re.IGNORECASE
)


def trim_table(source: str, lines: list[Line], notes: list[str]) -> list[Line]:
    """The header, and then the rows. `notes` gains what was left out."""
    start = _header(source, lines)
    titles, (header, *body) = [row for _, row in lines[:start]], lines[start:]
    end = _end(header[1], body)
    rows = [line for line in body[:end] if line[1] not in titles]
    _check_header(source, header, rows)
    _check_alone(source, header, rows)
    kept = [line for line in rows if not _SUBTOTAL.match(_first(line[1]))]
    units = kept[:1] if len(kept) > 1 and _are_units(kept) else []
    for what, left_out in (
        ("above the header", lines[:start]),
        ("of units", units),
        ("of subtotals", [line for line in rows if _SUBTOTAL.match(_first(line[1]))]),
        ("of totals or footnotes", body[end:]),
    ):
        if left_out:
            notes.append(f"Left out {len(left_out)} line(s) {what}, from line {left_out[0][0]}.")
    return [header, *kept[len(units) :]]


def _header(source: str, lines: list[Line]) -> int:
    """A title fills fewer cells than a row, from the left, or stands above a likelier header."""
    sample = [row for _, row in lines[:_SAMPLE]]
    counts = Counter(map(_filled, sample))
    most = max([count for count, rows in counts.items() if rows > 1 and count > 1] or counts)
    usual = Counter(map(len, sample[::-1])).most_common(1)[0][0]
    left = min(row.index(_first(row)) for row in sample)

    def is_sparse(row: list[str]) -> bool:
        return _filled(row) < most and (row[left] != "" or _filled(row) < most - 1)

    def heads_numbers(place: int) -> bool:
        return sample[place] not in sample[:place] and _words_over_numbers(lines[place:]) > 0

    gaps = [n for n in range(1, min(len(lines), _MOST_TITLES)) if _follows_gap(lines, n)]
    titled = [n for n in gaps if all(map(is_sparse, sample[:n])) or (n < 3 and heads_numbers(n))]
    start = max(titled, default=0)
    while start + 1 < len(sample) and is_sparse(row := sample[start]):
        if not (2 * _filled(row) <= most or len(row) < usual or heads_numbers(start + 1)):
            break
        start += 1
    number, header = lines[start]
    numbers = sum(bool(_NUMBER.fullmatch(cell) and not _YEAR.fullmatch(cell)) for cell in header)
    if numbers == _filled(header) or (numbers and start and _filled(sample[start - 1]) > 1):
        above = f"line {lines[start - 1][0]} has too few cells, and " if start else ""
        raise UserError(f"{source}: which line is the header? {above}line {number} holds numbers")
    return start


def _check_header(source: str, header: Line, body: list[Line]) -> None:
    """It may hold years over other numbers, or a series. Other such cells make it a row."""
    (number, names), alike = header, []
    for column, name in enumerate(names):
        cells = [row[column] for _, row in body[:_SAMPLE] if column < len(row) and row[column]]
        kinds = Counter(map(_kind, cells)).most_common(1)
        if kinds and kinds[0][0]:
            alike.append(_kind(name) == kinds[0][0])
    whole = [int(name) for name in names if name.isascii() and name.isdigit() and len(name) < 9]
    steps = {after - before for before, after in pairwise(whole)}
    is_series = len(steps) == 1 and (len(whole) > 2 or steps == {1})
    if alike and all(alike) and not is_series:
        raise UserError(
            f"{source}: has no header: line {number} holds numbers or dates as the rows do; "
            "add a line that names the columns"
        )


def _kind(cell: str) -> re.Pattern[str] | None:
    return next((kind for kind in (_YEAR, _DATE, _NUMBER) if kind.fullmatch(cell)), None)


def _check_alone(source: str, header: Line, body: list[Line]) -> None:
    """Another table begins after an empty line, with words over numbers, or beside a gap."""
    names = [name.casefold() for name in header[1]]
    gaps = [n for n in range(1, len(body) - 1) if _follows_gap(body, n)]
    for gap in gaps if len(gaps) < len(body) - 2 else ():  # Or all rows are spaced out.
        start = gap + (_filled(body[gap][1]) == 1)  # It may have a title.
        number, row = body[start]
        is_new = [*map(str.casefold, row)] != names
        is_worded = _filled(row) > 1 and not any(map(_kind, row))
        is_cased = any(map(str.islower, row)) <= any(map(str.islower, header[1]))  # Not "absent".
        if is_new and is_worded and is_cased and _words_over_numbers(body[start : start + 8]):
            raise UserError(_two_tables(source, f"line {number}"))
    if "" not in names[2:-2]:
        return
    columns = [[n for n, row in body if any(row[at : at + 1])] for at in range(len(names))]
    for at in range(2, len(names) - 2):
        sides = {*chain(*columns[:at])}, {*chain(*columns[at:])}
        is_apart = (
            not (names[at] or columns[at]) and min(map(_filled, (names[:at], names[at:]))) > 1
        )
        if is_apart and (sides[0] != sides[1] or {*names[:at]} & {*names[at:]} - {""}):
            raise UserError(_two_tables(source, f"column {at + 2}"))


def _two_tables(source: str, where: str) -> str:
    return f"{source}: a second table begins at {where}: save each in a file of its own"


def _end(header: list[str], body: list[Line]) -> int:
    """A lone cell is a footnote after an empty line, or if it is unlike those above it."""
    end = lone = len(body)
    while lone > 1 and (_filled(row := body[lone - 1][1]) == 1 < len(header) or _is_note(row)):
        lone -= 1
        if (
            _follows_gap(body, lone)
            or (len(row) == 1 and not _is_like(row[0], body[:lone]))
            or _is_note(row)
        ):
            end = lone
    while end > 2 and _SUMMARY.fullmatch(_first(body[end - 1][1])):
        end -= 1
    return end


def _is_like(cell: str, above: list[Line]) -> bool:
    """Whether some first cell above has as many words, and like it has a digit or has none."""

    def shape(text: str) -> tuple[int, bool]:
        return len(text.split()), any(map(str.isdigit, text))

    return any(shape(row[0]) == shape(cell) for _, row in above[-_SAMPLE:] if _filled(row) > 1)


def _are_units(rows: list[Line]) -> bool:
    """Whether the first holds nothing but a short word or mark over each of some numbers."""
    first = rows[0][1]
    words = [cell for cell in first if cell.lower() not in BLANKS]
    is_bare = not first[0] or len(words) > 1
    return is_bare and all(map(_UNIT.fullmatch, words)) and _words_over_numbers(rows) == len(words)


def _words_over_numbers(lines: Sequence[Line]) -> int:
    """Of the columns that hold only numbers below the first line; 0 unless each has a word."""
    first, *rest = (row for _, row in lines[:8])
    count = 0
    for column, cell in enumerate(first):
        below = [row[column] for row in rest if column < len(row) and row[column]]
        if below and all(map(_NUMBER.fullmatch, below)):
            if _NUMBER.fullmatch(cell) and not _YEAR.fullmatch(cell):
                return 0
            count += (any(map(str.isalpha, cell)) and cell.lower() not in BLANKS) or cell in _SIGNS
    return count


def _is_note(row: list[str]) -> bool:
    return bool(_FOOTNOTE.match(_first(row)))


def _follows_gap(lines: list[Line], place: int) -> bool:
    return lines[place][0] > lines[place - 1][0] + 1


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _first(row: list[str]) -> str:
    return next(filter(None, row))
