"""A user's table, as read from its file."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from lit_rl.core.errors import require

from .sheets import Sheet, read_sheet
from .spellings import DateOrder, DecimalMark, respell, respell_text
from .table import Table, data_rows
from .totals import total_rows
from .units import mixed_currencies, unify_units


class UserTable(NamedTuple):
    table: Table
    lines: list[int]
    """Of each row, in the file."""
    notes: list[str]
    """What was left out, or taken for granted."""
    respelled: Callable[[str], str]
    """Of a question or an answer."""


class Reader(NamedTuple):
    """How tables are read. Each field is an option of `lit-rl ask`."""

    sheet: str | None = None
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None
    encoding: str | None = None

    def read(self, path: Path) -> UserTable:
        sheet = read_sheet(path, self.sheet, self.encoding)
        kept = data_rows(sheet.header, sheet.rows)
        require(bool(kept), f"{path}: has a header, but no rows")
        sheet = _only(sheet, kept)
        currencies = mixed_currencies(sheet)
        followed = respell(sheet, str(path), self.decimal, self.dates)
        in_units = unify_units(sheet)
        if totals := total_rows(sheet.rows):
            first = sheet.lines[totals[0]]
            sheet.notes.append(
                f"Left out {len(totals)} line(s) that add up others, from line {first}."
            )
            sheet = _only(sheet, sorted({*range(len(sheet.rows))}.difference(totals)))
        return UserTable(
            Table(sheet.header, sheet.rows, mixed_currencies=currencies),
            sheet.lines,
            sheet.notes,
            lambda text: in_units(respell_text(text, followed)),
        )


def _only(sheet: Sheet, kept: list[int]) -> Sheet:
    rows, lines = ([part[row] for row in kept] for part in (sheet.rows, sheet.lines))
    return sheet._replace(rows=rows, lines=lines)  # type: ignore[arg-type]
