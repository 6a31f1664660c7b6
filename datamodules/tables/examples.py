"""A question with its table, and all that is worked out from them once."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from lit_rl.core.digests import digest, plain_form
from lit_rl.core.records import Array
from lit_rl.systems.mapo.types import LinkedQuestion, Tokens

from .candidates import Enumeration
from .goals import Goal, rewarded
from .language import BUILTINS, Language
from .linking import link
from .problem import TableProblem
from .search import Enumerator, Operation, program_tokens
from .table import Table

_MOST_PROGRAMS = 300


class TableQuestion(NamedTuple):
    name: str
    text: str
    table_name: str
    table: Table
    goal: Goal
    outline: frozenset[str | int] | None = None
    """Of an everyday one: the functions that a rewarded program must use, and just its columns."""

    @property
    def id_by_name(self) -> str:
        """Enough for a published set, in which a name stands for one table."""
        return digest(self.text, self.table_name)

    @property
    def id_by_content(self) -> str:
        return f"{self.fingerprint}#{digest(self.text, self.table.checksum, *self.goal.texts)}"

    @property
    def fingerprint(self) -> str:
        return digest(plain_form(self.text).casefold(), self.table.fingerprint)


class Example:
    def __init__(self, question: TableQuestion, language: Language) -> None:
        self.question, self._language = question, language

    @cached_property
    def problem(self) -> TableProblem:
        return TableProblem(self.question.text, self.question.table, self._language)

    @cached_property
    def linked(self) -> LinkedQuestion:
        return link(self.problem)

    @cached_property
    def rewarded_programs(self) -> list[Tokens]:
        """The shortest that the search finds."""
        found = islice(self._rewarded(), _MOST_PROGRAMS)
        return [program_tokens(self.problem, steps) for steps in found]

    @cached_property
    def enumeration(self) -> Enumeration:
        return Enumeration(Enumerator(self.problem))

    @cached_property
    def enumerated_rewards(self) -> Array:
        return self.enumeration.marked(self._rewarded())

    def _rewarded(self) -> Iterator[tuple[Operation, ...]]:
        found = rewarded(Enumerator(self.problem), self.question.goal)
        return found if self.question.outline is None else filter(self._fits_outline, found)

    def _fits_outline(self, steps: tuple[Operation, ...]) -> bool:
        problem, outline = self.problem, self.question.outline or frozenset()
        views = range(problem.first_view, problem.first_entity)
        columns = {
            problem.view(token).column for step in steps for token in step[1:3] if token in views
        }
        return columns <= outline <= columns | {BUILTINS[step.function] for step in steps}
