"""WikiTableQuestions (https://arxiv.org/abs/1508.00305), in its official layout.

Answers are matched as its evaluator does, with `targetCanon` from `tagged/data/`. Without that
file, canonical forms are found by rule. On `pristine-seen-tables` the rules differ from the
official forms for 12 of 3,537 answers.
"""

import csv
import io
import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from lit_rl.core.errors import UserError, require
from lit_rl.core.splits import Split
from lit_rl.io.files import existing, read_text

from .examples import TableQuestion
from .goals import Goal
from .table import Table, data_rows

FILES: dict[Split, str] = {
    "train": "random-split-1-train",
    "valid": "random-split-1-dev",
    "test": "pristine-unseen-tables",
}

_TOTALS = re.compile(r"(?:(?:\w+ )?totals?|sum)\b:?(?: \(.*\))?\*?", re.IGNORECASE)
_ESCAPE = re.compile(r"\\([np\\])")
_ESCAPED = {"n": "\n", "p": "|", "\\": "\\"}


def is_layout(root: Path) -> bool:
    return (root / "data").is_dir() and (root / "csv").is_dir()


def canonical_file(root: Path, name: str) -> Path | None:
    """It has the official forms of the answers. None of its tags is read."""
    is_training = name.startswith(("random-split-", "training-"))
    names = name, *["training"] * is_training  # The random splits are parts of `training`.
    files = (existing(root / "tagged" / "data" / f"{stem}.tagged") for stem in names)
    return next(filter(None, files), None)


def read_questions(root: Path, name: str) -> list[TableQuestion]:
    path = existing(root / "data" / f"{name}.tsv") or root / "data" / f"{name}.tsv"
    tagged = canonical_file(root, name)
    official = dict(_records(tagged, "id", "targetCanon")) if tagged else {}
    table = cache(partial(_table, root))
    questions = []
    for key, text, context, answer in _records(path, "id", "utterance", "context", "targetValue"):
        is_inside = ".." not in Path(context).parts and not Path(context).is_absolute()
        require(is_inside, f"{path}: {key} names a table outside of {root}")
        goal = Goal(split_list(answer), split_list(official[key]) if key in official else None)
        questions.append(TableQuestion(key, _unescaped(text), context, table(context), goal))
    return questions


def split_list(field: str) -> list[str]:
    return [*map(_unescaped, field.split("|"))]


def _records(path: Path, *names: str) -> Iterator[list[str]]:
    header, *lines = (line.split("\t") for line in read_text(path).split("\n"))
    for name in names:
        require(name in header, f"{path}: has no column named {name}")
    for number, line in enumerate(lines, start=2):
        if line != [""]:
            if len(line) != len(header):
                raise UserError(f"{path}, line {number}: {len(line)} fields, not {len(header)}")
            yield [line[header.index(name)] for name in names]


def _table(root: Path, context: str) -> Table:
    path = existing(root / context) or root / context
    try:
        lines = csv.reader(io.StringIO(read_text(path)), escapechar="\\", doublequote=False)
        header, *rows = [line for line in lines if line] or [[]]
    except csv.Error as error:
        raise UserError(f"{path}: {error}") from error
    require(bool(rows), f"{path}: has no rows")
    require(all(len(row) == len(header) for row in rows), f"{path}: its rows differ in length")
    rows = [rows[row] for row in data_rows(header, rows)]
    has_totals = len(rows) > 2 and any(_TOTALS.fullmatch(cell.strip()) for cell in rows[-1][:3])
    return Table(header, rows[:-1] if has_totals else rows)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPED[match[1]], text)
