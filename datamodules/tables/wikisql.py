"""WikiSQL (https://arxiv.org/abs/1709.00103). Its queries only serve to give the true answers.

A folder holds train.jsonl, train.tables.jsonl and so on. Answers must match in order. Two
conditions on one column each keep their value, as in SQL. The official engine gives both the last
value, so its answer can differ; the 56,317 training queries behind the recorded results include no
such query.
"""

import operator
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from math import fsum
from pathlib import Path
from typing import Any

from lit_rl.core.errors import UserError, require
from lit_rl.core.splits import Split
from lit_rl.io.files import existing, read_text
from lit_rl.io.json_values import json_records

from .examples import TableQuestion
from .goals import Goal
from .quantities import declared_number, spell
from .table import Table

_NAMES: dict[Split, str] = {"train": "train", "valid": "dev", "test": "test"}
_RELATIONS = operator.eq, operator.gt, operator.lt
_AGGREGATES: dict[int, Callable[[list[Any]], Any]] = {
    1: max,
    2: min,
    4: fsum,
    5: lambda numbers: fsum(numbers) / len(numbers),
}
_COUNT = 3


def is_layout(root: Path) -> bool:
    return any(existing(root / f"{name}.tables.jsonl") for name in _NAMES.values())


def is_split_by_table(root: Path) -> bool:
    """Whether it has only the training files. A tenth of their tables then validate, and test."""
    return not any(existing(root / f"{name}.jsonl") for name in ("dev", "test"))


class WikiSql:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._read = cache(self._questions)

    def questions(self, split: Split) -> list[TableQuestion]:
        if not is_split_by_table(self._root):
            return self._read(_NAMES[split])
        return [q for q in self._read("train") if _split_of(q.table_name) == split]

    def _questions(self, name: str) -> list[TableQuestion]:
        tables, questions = {}, []
        for where, record in self._records(f"{name}.tables.jsonl"):
            with _naming(where):
                tables[record["id"]] = _table(record)
        for number, (where, record) in enumerate(self._records(f"{name}.jsonl")):
            with _naming(where):
                key, text = record["table_id"], record["question"].strip()
                require(key in tables, f"{where}: no table has the id {key}")
                goal = Goal(execute(record["sql"], tables[key]), is_ordered=True)
                questions.append(TableQuestion(f"{name}-{number}", text, key, tables[key], goal))
        return questions

    def _records(self, name: str) -> Iterator[tuple[str, Any]]:
        path = existing(self._root / name) or self._root / name
        for place, record in json_records(read_text(path), path, "record"):
            yield f"{path}, {place}", record


def execute(sql: dict[str, Any], table: Table) -> list[str]:
    """Text is compared in lower case. An aggregate of no rows is empty, but their count is 0."""

    def value(column: int, cell: str) -> Any:
        return declared_number(cell) if table.kinds[column] == "real" else cell.lower()

    rows = table.rows
    for column, relation, given in sql["conds"]:
        holds, wanted = _RELATIONS[relation], value(column, spell(given))
        cells = ((row, value(column, row[column])) for row in rows)
        rows = [row for row, cell in cells if None not in (cell, wanted) and holds(cell, wanted)]
    found: list[Any] = [
        cell_value for row in rows if (cell_value := value(sql["sel"], row[sql["sel"]])) is not None
    ]
    if sql["agg"] == _COUNT:
        return [str(len(found))]
    if sql["agg"] > _COUNT and table.kinds[sql["sel"]] != "real":
        found = [declared_number(text) or 0.0 for text in found]
    return [*map(spell, [_AGGREGATES[sql["agg"]](found)] if sql["agg"] and found else found)]


@contextmanager
def _naming(where: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise UserError(f"{where}: has no field {error}") from error
    except (ValueError, TypeError, IndexError, AttributeError, OverflowError) as error:
        raise UserError(f"{where}: not a record of WikiSQL ({error})") from error


def _table(record: dict[str, Any]) -> Table:
    header, kinds = [*map(str, record["header"])], record["types"]
    rows = [[spell(cell) for cell in row] for row in record["rows"]]
    if not rows or any(len(row) != len(header) for row in (kinds, *rows)):
        raise ValueError("it has no rows, or they differ in length from its header")
    return Table(header, rows, kinds)


def _split_of(table_id: str) -> Split:
    tenth = zlib.crc32(table_id.encode(errors="replace")) % 10
    return "valid" if tenth == 8 else "test" if tenth == 9 else "train"
