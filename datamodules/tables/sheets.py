"""A user's CSV, TSV or xlsx file, as a header and rows of text.

Cells may be separated by commas, semicolons, tabs or `|`. Cells that are merged downwards give
their value to each row.
"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lit_rl.core.errors import UserError, require
from lit_rl.io.delimited import delimited_rows, delimiter_of
from lit_rl.io.files import as_text, read_bytes

from .trimming import Line, trim_table

MOST_ROWS, MOST_COLUMNS, MOST_CELLS, MOST_BYTES = 200_000, 100, 2_000_000, 100 * 2**20


class Sheet(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    """Where each row starts in the file."""
    delimiter: str
    notes: list[str]
    """What was left out, or taken for granted."""
    skipped: int = 0
    """The filled lines below the header that were taken for totals or footnotes."""


def read_sheet(path: Path, name: str | None = None, encoding: str | None = None) -> Sheet:
    """Without titles, totals, notes, and empty rows and columns. `name` picks a sheet."""
    return as_sheet(path, read_bytes(path, MOST_BYTES), name, encoding)


def as_sheet(
    path: Path,
    data: bytes,
    name: str | None = None,
    encoding: str | None = None,
    is_row: Callable[[list[str]], bool] = lambda cells: False,
) -> Sheet:
    """`read_sheet` of bytes that were read already. `is_row` saves a line from trimming."""
    require(
        not data.startswith(b"\xd0\xcf"), f"{path}: is an old or locked workbook: save it as xlsx"
    )
    require(not data.startswith(b"%PDF-"), f"{path}: is a PDF: save the table as CSV or xlsx")
    notes, is_declared = list[str](), False
    if data.startswith(b"PK\x03\x04"):
        from .workbooks import Workbook  # openpyxl is slow to import.

        book = Workbook(path, data, name, 2 * MOST_BYTES)
        delimiter, lines = "", _filled(path, book.lines())
        notes, is_declared = book.notes, book.table is not None
        width = max((len(row) for _, row in lines), default=0)
        lines = [(number, row + [""] * (width - len(row))) for number, row in lines]
    else:
        require(name is None, f"{path}: is no workbook, and has no sheet {name}")
        text = as_text(path, data, MOST_BYTES, encoding, notes.append)
        delimiter = delimiter_of(text)
        try:
            lines = _filled(path, _text_lines(path, text, delimiter))
        except UserError:
            if delimiter != "\t":
                raise
            lines = _filled(path, _text_lines(path, text, delimiter, quoted=False))
    require(bool(lines), f"{path}: is empty")
    (start, header), *body = lines if is_declared else trim_table(str(path), lines, notes)
    numbers, below = {number for number, _ in body}, [line for line in lines if line[0] > start]
    lines = [(number, row) for number, row in below if number in numbers or is_row(row)]
    require(bool(lines), f"{path}: has a header, but no rows")
    _check_lengths(path, header, lines)
    width = max(len(row) for _, row in lines)
    rows = [row + [""] * (max(width, len(header)) - len(row)) for _, row in lines]
    header += [""] * (width - len(header))
    kept = [n for n, title in enumerate(header) if title or any(row[n] for row in rows)]
    if len(kept) < len(header):
        rows = [[row[column] for column in kept] for row in rows]
    names = [header[column] or f"column {column + 1}" for column in kept]
    return Sheet(
        names, rows, [number for number, _ in lines], delimiter, notes, len(below) - len(lines)
    )


def _text_lines(path: Path, text: str, delimiter: str, quoted: bool = True) -> Iterator[Line]:
    """Many writers of TSV know no quoting."""
    for number, row in delimited_rows(text, path, delimiter, quoted):
        yield number, [" ".join(cell.split()) for cell in row]


def _too_long(path: Path) -> str:
    return f"{path}: is past the limit of {MOST_ROWS:,} rows or {MOST_CELLS:,} cells"


def _filled(path: Path, lines: Iterable[Line]) -> list[Line]:
    kept, cells = [], 0
    for number, row in lines:
        while len(row) > MOST_COLUMNS and not row[-1]:
            row.pop()
        if len(row) > MOST_COLUMNS:
            raise UserError(f"{path}, line {number}: is past the limit of {MOST_COLUMNS} columns")
        if any(row):
            kept.append((number, row))
            cells += len(row)
            if len(kept) > MOST_ROWS + 1 or cells > MOST_CELLS + MOST_COLUMNS:
                raise UserError(_too_long(path))
    return kept


def _check_lengths(path: Path, header: list[str], lines: list[Line]) -> None:
    for number, row in lines:
        if len(row) > len(header) and any(row[len(header) :]):
            raise UserError(
                f"{path}, line {number}: has {len(row)} cells, and the header {len(header)}: "
                "is a delimiter in a cell that is not in quotes?"
            )
