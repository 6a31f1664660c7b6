"""Reads a user's own examples of inputs and outputs."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lit_rl.core.errors import UserError, require
from lit_rl.io import limits
from lit_rl.io.delimited import delimited_rows, delimiter_of
from lit_rl.io.files import parse_json, read_text
from lit_rl.io.json_values import json_values

from .language import Case, Values

MOST_EXAMPLES, MOST_CHARACTERS = 10_000, 10_000_000

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_ARROW_LINE = re.compile(rf'(?>((?:{_QUOTED}|[^"#])*?)(?:->|=>|→))((?:{_QUOTED}|[^"#])*+)(?:#.*)?')
_HEADER = re.compile(r'(?i)(^|[,;\t|])[ "]*input[ "]*([,;\t|]|$)')
_OUTPUT_NAMES = ("output", "target")

_Example = tuple[str, Any, Any]
"""Where it stands, and its input and output: each a list, a number or a text."""


def read_examples(path: Path, base: int) -> list[Case]:
    """In the file's order, less repeats. The content tells the format, whatever the file's name."""
    return read_with_repeats(path, base)[0]


def read_with_repeats(path: Path, base: int) -> tuple[list[Case], int]:
    """The same, and the number of repeats."""
    text = read_text(path, limits.DOCUMENT_BYTES)
    require(len(text) <= MOST_CHARACTERS, f"{path}: is longer than {MOST_CHARACTERS:,} characters")
    found: dict[Values, tuple[str, Case]] = {}
    count = 0
    try:
        for place, given, wanted in _examples(text, path):
            count += 1
            case = Case(_values(given, base, place), _values(wanted, base, place))
            earlier, same = found.setdefault(_as_read(case.input), (place, case))
            require(
                same.target == case.target,
                f"{place}: has the input of {earlier}, but not its output",
            )
            require(len(found) <= MOST_EXAMPLES, f"has more than {MOST_EXAMPLES:,} examples")
        require(bool(found), "has no examples; write one a line, such as 1 2 3 -> 3 2 1")
        require(any(case.target for _, case in found.values()), "every output is empty")
    except UserError as error:
        is_placed = str(error).startswith((f"{path}, ", f"{path}: "))
        raise UserError(str(error) if is_placed else f"{path}: {error}") from None
    return [case for _, case in found.values()], count - len(found)


def _examples(text: str, path: Path) -> Iterator[_Example]:
    rows = ["" if row.lstrip().startswith("#") else row for row in text.split("\n")]
    lines = [(f"line {number}", row.strip()) for number, row in enumerate(rows, 1) if row.strip()]
    first = lines[0][1] if lines else "->"
    if _ARROW_LINE.fullmatch(first):
        return (_arrow_example(*line) for line in lines)
    if first[0] in "[{":
        return _json_examples("\n".join(rows), path)
    start = next((number for number, row in enumerate(rows) if _HEADER.search(row)), None)
    if start is None:
        raise UserError(
            f"{lines[0][0]}: expected INPUT -> OUTPUT, JSON, or a header with input and output"
        )
    return _table_examples("\n".join([""] * start + rows[start:]), path)


def _arrow_example(place: str, line: str) -> _Example:
    sides = _ARROW_LINE.fullmatch(line)
    if sides is None:
        raise UserError(f"{place}: expected INPUT -> OUTPUT, such as 1 2 3 -> 3 2 1")
    given, wanted = (
        _json(side, place) if side.startswith('"') else _numbers(side, place)
        for side in map(str.strip, sides.groups())
    )
    return place, given, wanted


def _json_examples(text: str, path: Path) -> Iterator[_Example]:
    records = [*json_values(text, path)]
    if len(records) == 1:
        whole = records[0][1]
        listed = whole.get("cases", [whole]) if isinstance(whole, dict) else whole
        require(isinstance(listed, list), "`cases` must be a list")
        records = [(f"example {number}", record) for number, record in enumerate(listed, 1)]
    for place, record in records:
        if isinstance(record, dict):
            names = "input", next((name for name in _OUTPUT_NAMES if name in record), "output")
            record = [record[name] for name in names if name in record]
        is_pair = isinstance(record, list) and len(record) == 2
        require(is_pair, f'{place}: expected {{"input": ..., "output": ...}} or [input, output]')
        yield place, record[0], record[1]


def _table_examples(text: str, path: Path) -> Iterator[_Example]:
    rows = delimited_rows(text, path, delimiter_of(text))
    names = [name.strip().lower() for name in next(rows, (0, list[str]()))[1]]
    output = next((name for name in _OUTPUT_NAMES if name in names), "output")
    for name in ("input", output):
        require(names.count(name) == 1, f"the header needs one column named {name}")
    for number, row in rows:
        place = f"line {number}"
        require(len(row) == len(names), f"{place}: has {len(row)} cells, not {len(names)}")
        given, wanted = (_numbers(row[names.index(name)], place) for name in ("input", output))
        yield place, given, wanted


def _json(text: str, place: str) -> Any:
    try:
        return parse_json(text, place)
    except ValueError as error:
        raise UserError(f"{place}: not valid JSON, or cut off ({error})") from None


def _numbers(text: str, place: str) -> list[int]:
    words = text.strip().removeprefix("[").removesuffix("]").replace(",", " ").split()
    for word in words:
        if not re.fullmatch(r"-?[0-9]{1,18}(\.0)?", word):
            raise UserError(f"{place}: {word[:20]!r} is no whole number")
    return [int(word.removesuffix(".0")) for word in words]


def _values(given: Any, base: int, place: str) -> Values:
    if isinstance(given, str):
        given = list(given.encode("utf-8", errors="surrogatepass"))
    values = given if isinstance(given, list) else [given]
    values = [int(v) if isinstance(v, float) and v.is_integer() else v for v in values]
    for value in values:
        if type(value) is not int:
            raise UserError(f"{place}: {json.dumps(value)[:20]} is no whole number")
        if not 0 <= value < base:
            hint = "; raise --data.base" * (value > 0)
            raise UserError(f"{place}: {value} is not from 0 to {base - 1}{hint}")
    return tuple(values)


def _as_read(values: Values) -> Values:
    """A program cannot tell zeros at the end from the end."""
    return values[: max((place for place, value in enumerate(values, 1) if value), default=0)]
