"""`lit-rl ask --table`: an agent writes a program for the user's own table."""

import re
from argparse import Namespace
from functools import reduce
from typing import Any

from lit_rl.core import display
from lit_rl.core.errors import require
from lit_rl.core.programs import MOST_WORDS
from lit_rl.core.records import Task
from lit_rl.datamodules.tables.env import TableEnv, draft_of
from lit_rl.datamodules.tables.examples import Example, Question
from lit_rl.datamodules.tables.functions import LISTED_ROWS
from lit_rl.datamodules.tables.goals import Goal
from lit_rl.datamodules.tables.interpreter import Draft
from lit_rl.datamodules.tables.language import BUILTINS, Language
from lit_rl.datamodules.tables.own_questions import Reader
from lit_rl.datamodules.tables.problem import FIRST_VIEW, Problem
from lit_rl.datamodules.tables.spec import check_spec
from lit_rl.datamodules.tables.views import row_numbers
from lit_rl.datamodules.tables.wording import STOP_WORDS, stem, stems, tokens

AGENT = "zoo:mapo/wtq-ranker"

_ROWS_PRINTED, _ROWS_RECORDED, _ITEMS_PRINTED, _CELL_WIDTH = 10, 1000, 50, 30
_COMMON_WORDS = 300
_ABOUT_ROWS = frozenset("row entry record line item listed list table there total who".split())
_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+|(?<=\")\w[^\"]*(?=\")")


def answer(options: Namespace) -> dict[str, Any]:
    text = " ".join(options.question.split())
    require(bool(tokens(text)), "the question is empty")
    require(len(tokens(text)) <= MOST_WORDS, f"the question has more than {MOST_WORDS} words")
    table, lines, notes = Reader(options.sheet, options.decimal, options.dates).read(options.table)

    from lit_rl.cli.experiment import load_agent

    agent = load_agent(options.ckpt_path)
    require("language" in agent.spec, f"{options.ckpt_path} does not answer questions about tables")
    check_spec(agent.spec, options.ckpt_path)
    example = Example(Question("", text, "", table, Goal(())), Language(**agent.spec["language"]))
    (episode,) = agent.play(TableEnv(lambda _: example, False), [Task("asked")])
    draft = draft_of(example, episode.actions[0])
    record = {"question": text, "help": agent.declared_help, "notes": notes, "header": table.header}
    if reason := _why_none(draft, agent.spec["words"]):
        return record | {"answer": [], "program": None, "reason": reason, "rows": []}
    used = row_numbers(_rows_used(draft))
    familiar = _familiar(draft.problem, agent.spec["words"])
    if unknown := [token for token in draft.problem.tokens if stem(token) not in familiar]:
        notes.append(f"Neither the table nor the agent has these words: {', '.join(unknown)}.")
    return record | {
        "answer": list(draft.answer),
        "program": [f"({example.reading.spell(call)})" for call in draft.calls],
        "probability": episode.notes["probability"][0],
        "row_count": len(used),
        "rows": [{"line": lines[row], "cells": table.rows[row]} for row in used[:_ROWS_RECORDED]],
    }


def describe(record: dict[str, Any]) -> str:
    if record["program"] is None:
        return "\n".join([f"No program answers this: {record['reason']}.", *record["notes"]])
    items, count = record["answer"], record["row_count"]
    more = f", and {len(items) - _ITEMS_PRINTED:,} more" * (len(items) > _ITEMS_PRINTED)
    shown = [[str(row["line"]), *row["cells"]] for row in record["rows"][:_ROWS_PRINTED]]
    grid = [[*map(_shortened, row)] for row in (["line", *record["header"]], *shown)]
    return "\n".join(
        [
            f"Answer: {' | '.join(items[:_ITEMS_PRINTED])}{more}",
            f"The agent gives it a probability of {record['probability']:.0%}.",
            "",
            *(f"v{number} = {call}" for number, call in enumerate(record["program"])),
            "",
            f"Rows used: {count:,}" + f", of which the first {len(shown)}" * (count > len(shown)),
            *[display.table(grid)] * bool(shown),
            *record["notes"],
        ]
    )


def _why_none(draft: Draft, known: list[str]) -> str:
    """Some program is always valid, so the best one is refused if it cannot be what was asked."""
    problem = draft.problem
    if absent := _absent_name(problem, known):
        return f"the table has no {absent}"
    is_about_rows = draft.covered and not _ABOUT_ROWS.isdisjoint(problem.words)
    if not any(problem.spans[FIRST_VIEW:]) and not is_about_rows:
        return "the question names no column and no cell of the table"
    return ""


def _absent_name(problem: Problem, known: list[str]) -> str:
    """One in capitals or quotes, none of whose words the table or the agent knows."""
    familiar, names = _familiar(problem, known[:_COMMON_WORDS]), _NAME.findall(problem.question)
    return next((name for name in names if familiar.isdisjoint(stems(name))), "")


def _familiar(problem: Problem, known: list[str]) -> frozenset[str]:
    linked = reduce(int.__or__, problem.spans)
    own = (word for place, word in enumerate(problem.words) if linked >> place & 1)
    return STOP_WORDS.union(known, own)


def _rows_used(draft: Draft) -> int:
    """Those that the last expression reads."""
    function, *arguments = draft.calls[-1]
    values: list[Any] = [draft.values[token] for token in arguments]
    if BUILTINS[function] in LISTED_ROWS:
        listed: int = LISTED_ROWS[BUILTINS[function]](values[1], values[0])
        return listed
    return reduce(int.__or__, [own for own in values if isinstance(own, int)], 0)


def _shortened(cell: str) -> str:
    return cell if len(cell) <= _CELL_WIDTH else cell[: _CELL_WIDTH - 3] + "..."
