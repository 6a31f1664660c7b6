"""CSV, TSV and their like, read alike."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lit_rl.core.errors import UserError

DELIMITERS = ",;\t|"

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 100, 10_000
_NAMED = re.compile(r'sep=([^\n"])\n')
"""Excel's first line."""


def delimiter_of(text: str) -> str:
    """A comma, semicolon, tab or bar. A text of one column has the tab."""
    import clevercsv

    if named := _NAMED.match(text):
        return named[1]
    sample = "\n".join(text.lstrip("\n")[:_SAMPLE_CHARACTERS].split("\n")[:_SAMPLE_LINES])
    dialect = clevercsv.Detector().detect(sample, delimiters=[*DELIMITERS])
    return (dialect and dialect.delimiter) or "\t"


def delimited_rows(
    text: str, path: Path, delimiter: str, quoted: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, after the line that it starts on."""
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    lines, start = io.StringIO(text), 1
    if skipped := int(bool(_NAMED.match(text))):
        next(lines)
    rows = csv.reader(
        lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True
    )
    try:
        for row in rows:
            if any(map(str.strip, row)):
                yield start + skipped, row
            start = rows.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{path}, line {start + skipped}: not valid CSV, or cut off ({error}); "
            "is a quote left open, or not doubled?"
        ) from error
