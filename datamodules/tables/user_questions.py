"""A user's own tables, and questions about them.

In a sheet of questions, a line that looks like a total or a footnote, and has no cell that ends in
`?`, is left out and counted. A prediction with a true answer is always scored, and has a `reason`
where `ask` would have declined.
"""

import ast
import re
import warnings
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, partial
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

from lit_rl.core.errors import UserError, require
from lit_rl.core.splits import Split
from lit_rl.io import limits
from lit_rl.io.files import as_text, existing, read_bytes
from lit_rl.io.json_values import json_records

from .examples import TableQuestion
from .goals import Goal
from .quantities import spell
from .sheets import MOST_BYTES, as_sheet
from .table import Table, data_rows
from .user_tables import Reader, UserTable
from .wording import tokens

_STEMS = {"train": ["train"], "valid": ["dev", "valid", "validation"], "test": ["test"]}
_ENDINGS = ".csv", ".tsv", ".xlsx", ".jsonl", ".json"
_FIELDS = ("question", "utterance"), ("answer", "answers", "targetvalue"), ("table", "context")
"""The names that each may have."""


class QuestionFile(NamedTuple):
    questions: list[TableQuestion]
    skipped: int
    """The lines of a sheet that were taken for totals or footnotes."""
    uses_table: bool
    """Some question names no table of its own."""


def in_folder(root: Path, split: Split) -> Path | None:
    paths = (existing(root / f"{stem}{ending}") for stem in _STEMS[split] for ending in _ENDINGS)
    return next(filter(None, paths), None)


def read_questions(
    path: Path, table: Path | None, reader: Reader, needs_answers: bool = True
) -> QuestionFile:
    """A question's `table` is a path from the file's own folder. `|` parts an answer's items."""
    read, questions = cache(partial(_noted_table, reader)), []
    (records, skipped), uses_table = _records(path, reader.encoding), False
    for place, record in records:
        require(isinstance(record, dict), f"{path}, {place}: expected an object")
        fields = {str(name).strip().lower(): value for name, value in record.items()}
        text, answer, name = (
            next((fields[key] for key in keys if fields.get(key) not in (None, "", [])), None)
            for keys in _FIELDS
        )
        require(isinstance(text, str) and bool(tokens(text)), f"{path}, {place}: has no question")
        require(answer is not None or not needs_answers, f"{path}, {place}: has no answer")
        require(not isinstance(name, list | dict), f"{path}, {place}: its table must be a path")
        uses_table |= not name
        table_path = path.parent / str(name).replace("\\", "/") if name else table
        if table_path is None:
            raise UserError(f"{path}, {place}: names no table: add that column, or --data.table")
        found, _, _, respelled = read(table_path)
        cells = [] if answer is None else _items(answer, found, f"{path}, {place}")
        goal = Goal([cell if found.holds(cell) else respelled(cell) for cell in cells])
        key, text = str(name or table_path.name), respelled(str(text))
        questions.append(TableQuestion(f"{path.name}, {place}", text, key, found, goal))
    require(bool(questions), f"{path}: has no questions")
    return QuestionFile(questions, skipped, uses_table)


def held_out(questions: list[TableQuestion], is_valid: bool) -> list[TableQuestion]:
    """A tenth validates, and the rest trains: by tables if there are ten, or else by questions."""
    by_table = len({question.table_name for question in questions}) >= 10
    keys = [question.table_name if by_table else question.id_by_name for question in questions]
    ordered = sorted(set(keys), key=lambda key: (zlib.crc32(key.encode(errors="replace")), key))
    valid = set(ordered[: max(len(ordered) // 10, 1)])
    return list(compress(questions, ((key in valid) == is_valid for key in keys)))


def _noted_table(reader: Reader, path: Path) -> UserTable:
    table = reader.read(path)
    for note in table.notes:
        warnings.warn(f"{path}: {note}", stacklevel=1)
    return table


def _items(answer: Any, table: Table, where: str) -> list[str]:
    """A data frame saves a list in a sheet as the text `['a', 'b']`."""
    if isinstance(answer, str) and answer[0] + answer[-1] == "[]" and not table.holds(answer):
        no_list = suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError)
        with no_list, warnings.catch_warnings(action="ignore"):
            answer = ast.literal_eval(answer)
    if isinstance(answer, str):
        answer = answer.split("|")
    items = answer if isinstance(answer, list) else [answer]
    is_plain = all(isinstance(item, str | int | float) for item in items)
    require(is_plain, f"{where}: an answer must be a text, a number or a list of those")
    cells = [spell(item).strip() for item in items]
    require(any(cells), f"{where}: has no answer")
    return cells


def _records(path: Path, encoding: str | None) -> tuple[Iterable[tuple[str, Any]], int]:
    """With the count of skipped lines. JSON is known by its content too."""
    is_json = not {".json", ".jsonl"}.isdisjoint(map(str.lower, path.suffixes))
    most = None if is_json else MOST_BYTES
    data = read_bytes(path, most)
    if not data.startswith((b"PK\x03\x04", b"\xd0\xcf", b"%PDF-")):
        text = as_text(path, data, most, encoding)
        if is_json or re.match(r"\s*(?:\{|\[\s*[][{\"])", text):
            return json_records(text, path, "question"), 0
    limits.check_size(path, len(data), MOST_BYTES)
    sheet = as_sheet(path, data, None, encoding, lambda row: any(c.endswith("?") for c in row))
    records = [
        (f"line {sheet.lines[row]}", dict(zip(sheet.header, sheet.rows[row], strict=True)))
        for row in data_rows(sheet.header, sheet.rows)
    ]
    return records, sheet.skipped
