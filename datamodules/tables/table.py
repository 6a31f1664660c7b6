"""A table, and the views that each of its columns gets."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property

from lit_rl.core.digests import digest, plain_form

from .quantities import Date, dates_in, declared_number, numbers_in, plain_number, spell
from .views import View
from .wording import BLANKS, stems

Grid = Sequence[Sequence[str]]

_LEAST_FILLED = 0.2
_LONG = 10
"""Words. Such a cell gives no number."""
_DAY_FIRST = re.compile(r"\b(?:1[3-9]|[23]\d)[-/.]\d\d?[-/.]\d{4}")
_STAMP = re.compile(r"\d{4}-\d\d-\d\d[ T](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?")
_DIGIT = re.compile(r"\d")


class Table:
    """Rows of equal length.

    Args:
        kinds: `text` or `real` for each column, which then has that one view. By default a column
            has a view of each kind of value that a fifth of its cells hold.
        mixed_currencies: The columns whose amounts do not compare.
    """

    def __init__(
        self,
        header: Sequence[str],
        rows: Grid,
        kinds: Sequence[str] = (),
        mixed_currencies: Collection[int] = (),
    ) -> None:
        self.header, self.rows, self.kinds = header, rows, kinds
        self.mixed_currencies = mixed_currencies
        self.all_rows = (1 << len(rows)) - 1

    @cached_property
    def checksum(self) -> str:
        return digest(*map("\t".join, (self.header, *self.rows)))

    @cached_property
    def fingerprint(self) -> str:
        """The same for any order of rows and columns, any case, and any spelling of numbers."""
        plain = cache(_plain_cell)
        names = [f"{plain(name)}\t" for name in self.header]
        rows = (sorted(map(str.__add__, names, map(plain, row))) for row in self.rows)
        return digest(*sorted(map("\n".join, rows)))

    @cached_property
    def header_words(self) -> list[tuple[str, ...]]:
        return [tuple(stems(name)) for name in self.header]

    @cached_property
    def views(self) -> list[View]:
        views: list[View] = []
        for column in range(len(self.header)):
            cells = [row[column].strip() for row in self.rows]
            kind = self.kinds[column] if self.kinds else None
            views += [view for view in _views(column, cells, kind) if view.present]
        return views

    def holds(self, text: str) -> bool:
        """Whether it is a cell of a column of texts."""
        return text in self._texts

    @cached_property
    def _texts(self) -> frozenset[object]:
        return frozenset().union(*(view.distinct for view in self.views if view.kind == "string"))

    @cached_property
    def time_order(self) -> int:
        """The `trend` of the first view of years or dates."""
        views = sorted(self.views, key=lambda view: (view.column, view.kind != "date"))
        return next((view.trend for view in views if view.is_time), 0)

    @cached_property
    def text(self) -> str:
        """The lines of all string views."""
        return "".join(view.text for view in self.views if view.kind == "string")

    @cached_property
    def vocabulary(self) -> dict[str, list[str]]:
        """The cells' words, by their first letters."""
        by_start: dict[str, list[str]] = {}
        for word in dict.fromkeys(filter(str.isalpha, self.text.split())):
            by_start.setdefault(word[:2], []).append(word)
        return by_start


def data_rows(header: Sequence[str], rows: Grid) -> list[int]:
    """The numbers of all but empty rows and repeats of the header."""
    names = [name.strip().casefold() for name in header]
    last = names[-1]
    return [
        number
        for number, row in enumerate(rows)
        if any(map(str.strip, row))
        and (row[-1].strip().casefold() != last or not all(map(_repeats, row, names)))
    ]


def _plain_cell(cell: str) -> str:
    text = plain_form(cell).casefold()
    return text if (number := plain_number(text)) is None else spell(number)


def _repeats(cell: str, name: str) -> bool:
    return cell.strip().casefold() in (name, "")


def _views(column: int, cells: list[str], kind: str | None) -> Iterator[View]:
    filled = [cell for cell in dict.fromkeys(cells) if cell.lower() not in BLANKS]
    if kind == "real":
        yield View(column, "number", "number", [*map(declared_number, cells)])
        return
    if kind is None and filled and all(plain_number(cell) is not None for cell in filled):
        plain = {cell: plain_number(cell) for cell in filled}
        yield View(column, "number", "number", [*map(plain.get, cells)])
        return
    yield View(column, "string", "string", [cell or None for cell in cells])
    if kind is None:
        for part, found in _quantities(filled).items():
            values = [*map(found.get, cells)]
            if len(values) - values.count(None) >= _LEAST_FILLED * len(values):
                yield View(column, part, "date" if part == "date" else "number", values)


def _quantities(cells: list[str]) -> dict[str, dict[str, float | Date]]:
    """By each part, the cells that have it. A date's number is its year."""
    found: dict[str, dict[str, float | Date]] = {"number": {}, "number2": {}, "date": {}}
    day_first = any(map(_DAY_FIRST.search, cells[:1000]))
    for cell in cells:
        if len(cell.split()) >= _LONG or not (len(cell) < 10 or _DIGIT.search(cell)):
            continue
        date, _ = next(dates_in(cell.lower(), day_first), (None, None))
        if date and (stamp := _STAMP.match(cell)):
            hours, minutes, seconds = (float(part or 0) for part in stamp.groups())
            date = date._replace(seconds=3600 * hours + 60 * minutes + seconds)
        if date:
            found["date"][cell] = date
        numbers = [float(date.year)] * bool(date.year) if date else numbers_in(cell)
        for part, number in zip(("number", "number2"), numbers, strict=False):
            found[part][cell] = number
    if len(found["date"]) >= _LEAST_FILLED * len(cells):
        years = (cell for cell in cells if len(cell) == 4 and cell.isascii() and cell.isdigit())
        found["date"] |= {cell: Date(int(cell)) for cell in years}
    return found
