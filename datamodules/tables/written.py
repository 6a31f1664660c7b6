"""Everyday questions about invented tables, model-written one by one, and model-labelled.

A line of written.jsonl is a table. Each of its questions is a text, an answer and an outline.
Each was written with a query that gave its answer. A sixth have no answer.
"""

import json
from pathlib import Path

from lit_rl.core.splits import Split

from .examples import TableQuestion
from .goals import Goal
from .table import Table

_HELD_OUT = 10


def written_questions(split: Split) -> list[TableQuestion]:
    """Every tenth table is for validation, and none is for testing."""
    found = []
    lines = Path(__file__).with_suffix(".jsonl").read_text("utf-8").splitlines()
    for number, line in enumerate(map(json.loads, lines)):
        if split == ("train" if number % _HELD_OUT else "valid"):
            name, table = f"written-{line['name']}", Table(line["header"], line["rows"])
            found += [
                TableQuestion(
                    f"{name}-{place}", text, name, table, Goal(answer), frozenset(outline)
                )
                for place, (text, answer, outline) in enumerate(line["questions"])
            ]
    return found
