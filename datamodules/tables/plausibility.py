"""Checks of a program against a user's question. No score uses them.

Some program is always valid, so the best one is refused if it cannot be what was asked.
"""

import re
from collections.abc import Sequence
from math import floor
from typing import Any

from .entities import LinkedEntity
from .functions import LISTED_ROWS
from .interpreter import Draft
from .language import BUILTINS
from .problem import TableProblem
from .views import View, union
from .wording import STOP_WORDS, stems

LEAST_PROBABILITY = 0.62
"""Of an answer in the `everyday` dialect. Validation questions and the tests' examples chose it."""

_COMMON_WORDS, _NEAR = 300, 4
_ABOUT_ROWS = frozenset("row entry record line item listed list table there total who".split())
_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+(?: [A-Z]\w+)*|(?<=\")\w[^\"]*(?=\")")


def why_declined(draft: Draft, known: Sequence[str], probability: float) -> str:
    """Nothing if its answer is given. `known` is the agent's vocabulary, commonest first."""
    if (reason := _why_unfit(draft, known)) or not draft.problem.language.is_everyday:
        return reason
    if probability < LEAST_PROBABILITY:
        return f"the likeliest answer has a probability of only {floor(100 * probability)}%"
    return ""


def _why_unfit(draft: Draft, known: Sequence[str]) -> str:
    problem, currencies = draft.problem, draft.problem.table.mixed_currencies
    for function, *arguments in draft.calls:
        for view in (draft.values[token] for token in arguments if BUILTINS[function] != "hop"):
            if isinstance(view, View) and view.kind == "number" and view.column in currencies:
                return f"{problem.table.header[view.column]} has amounts in several currencies"
    if problem.language.is_everyday and (asked := _beyond_the_language(draft)):
        return f"none can say {asked}"
    for name in _NAME.findall(problem.question):
        if _is_absent(stems(name), problem, known[:_COMMON_WORDS]):
            return f"the table has no {name}"
    is_about_rows = draft.covered and not _ABOUT_ROWS.isdisjoint(problem.words)
    if not any(problem.spans[problem.first_view :]) and not is_about_rows:
        return "the question names no column and no cell of the table"
    for entity in problem.entities:
        if _is_condition(entity, problem) and not _is_met(entity, draft):
            words = " ".join(_within(entity.span, problem.tokens))
            return f'the best one leaves out "{words}", so perhaps no row meets that condition'
    return ""


def declined(guess: dict[str, Any], reason: str) -> dict[str, Any]:
    """The fields that stand in a record for an answer that is not given."""
    return {"answer": [], "program": None, "reason": reason, "guess": guess}


def unknown_words(problem: TableProblem, known: Sequence[str]) -> list[str]:
    familiar = _linked(problem).union(known)
    pairs = zip(problem.tokens, problem.words, strict=True)
    return [token for token, word in pairs if word not in familiar]


def rows_used(draft: Draft) -> int:
    """Those that the last expression reads."""
    function, *arguments = draft.calls[-1]
    values: list[Any] = [draft.values[token] for token in arguments]
    if BUILTINS[function] in LISTED_ROWS:
        listed: int = LISTED_ROWS[BUILTINS[function]](values[1], values[0])
        return listed
    return union(value for value in values if isinstance(value, int))


def _beyond_the_language(draft: Draft) -> str:
    """What is asked, where a program looks right and means something else."""
    *steps, last = (BUILTINS[call[0]] for call in draft.calls)
    words, result = draft.problem.words, draft.values[draft.calls[-1][-1]]
    if words[:1] == ("why",):
        return "why"
    if last in ("is_all", "percentage_of_sum") and len(steps) > 1:
        return "that of only some of the rows"
    is_excluding = any("_not_" in name for name in steps)
    if "never" in words and is_excluding and isinstance(result, View) and result.has_repeats:
        return "what holds in none of a group's rows"
    return ""


def _is_absent(name: list[str], problem: TableProblem, common: Sequence[str]) -> bool:
    """No word of it is familiar, or only some are, and as a mere part of a cell."""
    linked = _linked(problem)
    if linked.union(common).isdisjoint(name):
        return True
    origins = {e.origin for e in problem.entities if set(name) & {*_within(e.span, problem.words)}}
    return origins == {"phrase"} and not linked.issuperset(name)


def _is_condition(entity: LinkedEntity, problem: TableProblem) -> bool:
    """A date, a whole cell, a year where there are years, or a number beside its column's name."""
    span, views = entity.span, problem.table.views
    words = _within(span, problem.words)
    if any(mention.words & span for mention in problem.mentions) or STOP_WORDS.issuperset(words):
        return False
    if entity.origin != "digits" or entity.values.kind == "date":
        return entity.origin == "cell" or (entity.values.kind == "date" and words != ["may"])
    near = union(span << n | span >> n for n in range(_NEAR + 1))
    is_year = 1500 <= entity.values.items[0] <= 2100
    return any(
        view.kind == "number"
        and (problem.mentions[view.column].words & near or (is_year and view.has_years))
        for view in views
    )


def _is_met(entity: LinkedEntity, draft: Draft) -> bool:
    """The program uses it, or some of the program's rows are all among its own anyway."""
    sets = [value for value in draft.values[len(draft.problem.values) :] if isinstance(value, int)]
    sets.append(draft.problem.table.all_rows)
    is_implied = any(kept and not kept & ~rows for rows in entity.rows.values() for kept in sets)
    return bool(entity.span & draft.covered) or is_implied


def _linked(problem: TableProblem) -> frozenset[str]:
    return STOP_WORDS.union(_within(union(problem.spans), problem.words))


def _within(span: int, words: Sequence[str]) -> list[str]:
    return [word for place, word in enumerate(words) if span >> place & 1]
