"""The cells of an xlsx workbook's sheet, or of the table that it declares, as text."""

import datetime
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from defusedxml.ElementTree import XMLParser, fromstring
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.table import Table

from lit_rl.core.errors import UserError, did_you_mean, require
from lit_rl.io import limits

from .trimming import Line, Typed

_LAST_ROW = 2**20
"""Excel's. openpyxl makes up every empty row before a row of any number."""
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
"""What a number format prints as it stands."""


class Workbook:
    """One sheet of it, read as a stream.

    Args:
        name: Of a sheet or a declared table. By default, the first visible sheet.
        most_bytes: The limit on its unpacked size.

    Attributes:
        table: The one that was named, or that the sheet declares. Other cells are left out.
    """

    def __init__(self, path: Path, data: bytes, name: str | None, most_bytes: int) -> None:
        self._path, self._data, self._name, self._most_bytes = path, data, name, most_bytes
        self.table: Any = None
        self.notes: list[str] = []

    def lines(self) -> Iterator[Line]:
        try:
            with warnings.catch_warnings(action="ignore"):
                yield from self._within_table(self._lines())
        except UserError:
            raise
        except Exception as error:  # Zip, XML and openpyxl raise many kinds.
            raise UserError(f"{self._path}: not an xlsx workbook, or damaged") from error

    def _lines(self) -> Iterator[Line]:
        path, file = self._path, io.BytesIO(self._data)
        limits.check_zip(path, archive := zipfile.ZipFile(file), len(self._data), self._most_bytes)
        reader: Any = ExcelReader(file, read_only=True, data_only=True)
        reader.read()
        parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        sheet = self._choose({s.title: s for s in reader.wb.worksheets}, parts, archive)
        layout = _Layout(path)
        parser = XMLParser(target=layout)
        with archive.open(parts[sheet.title]) as xml:
            while piece := xml.read(limits.MB):
                parser.feed(piece)
        sheet.reset_dimensions()
        merged: dict[int, tuple[int, str]] = {}
        for number, row in enumerate(sheet.iter_rows(), start=1):
            if number > _LAST_ROW:
                raise UserError(f"{path}: is past the limit of {_LAST_ROW:,} lines")
            cells = [*map(_cell_text, row)]
            merged = {column: merge for column, merge in merged.items() if number <= merge[0]}
            for column, (_, text) in merged.items() if any(cells) else ():
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
            for column, last in layout.merges.get(number, ()):
                merged[column] = last, cells[column] if column < len(cells) else ""
            yield number, cells

    def _choose(
        self, sheets: dict[str, Any], parts: dict[str, str], archive: zipfile.ZipFile
    ) -> Any:
        path, name = self._path, self._name
        if name is not None and name not in sheets:
            tables = {t.displayName: (s, t) for s in sheets for t in _tables(archive, parts[s])}
            names = [*sheets, *tables]
            hint = did_you_mean(name, names) or f"; it has {', '.join(names)}"
            require(name in tables, f"{path}: has no sheet {name}{hint}")
            title, self.table = tables[name]
            return sheets[title]
        title = name or next(t for t in sheets if sheets[t].sheet_state == "visible")
        if name is None and len(sheets) > 1:
            self.notes.append(f"Read the sheet {title}, of {len(sheets)}: --sheet picks another.")
        declared = _tables(archive, parts[title])
        listed = ", ".join(table.displayName for table in declared)
        require(len(declared) < 2, f"{path}: {title} holds the tables {listed}: --sheet picks one")
        self.table = declared[0] if declared else None
        return sheets[title]

    def _within_table(self, lines: Iterator[Line]) -> Iterator[Line]:
        outside: list[int] = []
        bounds: Any = None
        for number, cells in lines:
            if (table := self.table) is None:
                yield number, cells
                continue
            if bounds is None:
                bounds = range_boundaries(table.ref)
                if table.headerRowCount == 0:
                    yield 0, [unescape(name) for name in table.column_names]
            left, top, right, bottom = bounds
            if top <= number <= bottom - (table.totalsRowCount or 0):
                yield number, cells[left - 1 : right]
                del cells[left - 1 : right]
            outside += [number] * any(cells)
        if outside:
            self.notes.append(
                f"Read the table {table.displayName} ({table.ref}). Left out its totals or other "
                f"cells on {len(outside)} line(s), from line {outside[0]}."
            )


@dataclass
class _Layout:
    """The target of an XML parser, for what openpyxl's stream of values does not tell.

    Attributes:
        merges: By its first line, the column and the last line of each merged range.
    """

    path: Path
    merges: dict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    _may_be_empty: bool = False
    _awaits_value: bool = False
    _is_value: bool = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._is_value = tag.endswith("}v")
        if tag.endswith("}c"):
            self._may_be_empty = attributes.get("t") in ("str", "inlineStr")
            self._awaits_value = False
        elif tag.endswith("}f"):
            self._awaits_value = not self._may_be_empty
        elif tag.endswith("}mergeCell"):
            left, top, _, bottom = map(int, range_boundaries(attributes["ref"]))  # type: ignore[arg-type]
            self.merges[top].append((left - 1, bottom))

    def data(self, text: str) -> None:
        self._awaits_value &= not self._is_value

    def end(self, tag: str) -> None:
        if self._awaits_value and tag.endswith("}c"):
            raise UserError(
                f"{self.path}: has formulas that were never calculated: open it, and save it again"
            )


def _tables(archive: zipfile.ZipFile, part: str) -> list[Any]:
    links = get_rels_path(part)  # type: ignore[no-untyped-call]
    if links not in archive.namelist():
        return []
    targets = [
        link.target for link in get_dependents(archive, links) if link.Type.endswith("/table")
    ]
    return [Table.from_tree(fromstring(archive.read(target))) for target in targets]


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str | bool):
        return "" if value is None else " ".join(unescape(str(value)).split())
    if isinstance(value, int | float):
        is_percent = "%" in (shown := cell.number_format or "")
        is_share = is_percent and "%" in _LITERAL.sub("", shown)
        number = Decimal(f"{value * (100 if is_share else 1):.15g}")
        return Typed(f"{number:f}" + "%" * is_percent)
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return Typed(f"{minutes // 60}:{minutes % 60:02}:{seconds:02}")
    return Typed(str(value).removesuffix(" 00:00:00" * isinstance(value, datetime.datetime)))
