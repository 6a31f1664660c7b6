"""One question about a user's own table, as an environment and as a record of its answer."""

from pathlib import Path
from typing import Any

from lit_rl.core.errors import require
from lit_rl.core.records import Episode, Spec
from lit_rl.systems.mapo.types import MOST_WORDS

from .env import TableEnv, draft_of
from .examples import Example, TableQuestion
from .goals import Goal
from .language import Language
from .plausibility import declined, rows_used, unknown_words, why_declined
from .spec import checked_spec
from .user_tables import Reader
from .views import row_numbers
from .wording import tokens

_ROWS_RECORDED = 1000


class AskedTable:
    """Reads the table at once, so that a bad file is refused before an agent is loaded."""

    def __init__(self, question: str, path: Path, reader: Reader) -> None:
        self._text = text = " ".join(question.split())
        require(bool(tokens(text)), "the question is empty")
        require(len(tokens(text)) <= MOST_WORDS, f"the question has more than {MOST_WORDS} words")
        self._table, self._lines, self._notes, respelled = reader.read(path)
        self._question = TableQuestion("", respelled(text), "", self._table, Goal(()))

    def make_env(self, spec: Spec, ckpt_path: str) -> TableEnv:
        """For the agent of that checkpoint, in the language that it was trained on."""
        self._spec = checked_spec(spec, ckpt_path)
        self._example = Example(self._question, Language(**self._spec.language))
        return TableEnv(lambda _: self._example, False)

    def record(self, episode: Episode) -> dict[str, Any]:
        """The answer with its program and rows, or the reason why there is none."""
        table, notes = self._table, [*self._notes]
        draft = draft_of(self._example, episode.actions[0])
        record = {"question": self._text, "notes": notes, "header": table.header}
        found = {
            "answer": list(draft.answer),
            "program": [f"({self._example.linked.spell(call)})" for call in draft.calls],
            "probability": episode.notes["probability"][0],
        }
        if unknown := unknown_words(draft.problem, self._spec.words):
            notes.append(f"Neither the table nor the agent has these words: {', '.join(unknown)}.")
        if reason := why_declined(draft, self._spec.words, found["probability"]):
            return record | declined(found, reason) | {"rows": []}
        used = row_numbers(rows_used(draft))
        rows = [
            {"line": self._lines[row], "cells": table.rows[row]} for row in used[:_ROWS_RECORDED]
        ]
        return record | found | {"row_count": len(used), "rows": rows}
