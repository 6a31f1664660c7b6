"""Enumerates programs: a chain of steps on rows, and then one that gives values.

Work is shared between chains that reach the same rows. A step that changes nothing is dropped,
filters come first and in the question's order, and no word of the question is used twice.
The `everyday` dialect also has filters that keep all rows or none, where the question suits them.

A depth stops at 2,000 chains, or fewer in a table of over 10,000 rows. Past 30 columns, it keeps to
the first few and those that the question names.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations, islice, product
from typing import Any, NamedTuple

from lit_rl.systems.mapo.types import CLOSE, END, MOST_WORDS, NO_TOKEN, OPEN, Tokens

from .everyday_functions import BEST_GROUPS, EACH_GROUP, VERDICTS
from .functions import EXTENSIONS
from .language import ALL_ROWS, BUILTINS, TOKEN
from .problem import TableProblem
from .triggers import NEED_NONE
from .views import Values, has_several

RESULT = -2
"""As an argument: the result of the step before."""

_MOST_CHAINS, _MOST_PAIRS, _WIDE = 2000, 200, 30
_MOST_WORK = 20_000_000
"""Chains times rows, at one depth. It keeps a search of a large table to seconds."""
_HOP, _SAME = TOKEN["hop"], TOKEN["same"]
_FILLED, _EXTENSIONS = TOKEN["filter_filled"], frozenset(map(TOKEN.__getitem__, EXTENSIONS))
_SHIFTS = TOKEN["next"], TOKEN["previous"]
_COMPARISONS = TOKEN["filter_greater"], TOKEN["filter_less"]
_EXCLUSIONS = TOKEN["filter_not_eq"], TOKEN["filter_str_contain_not_any"]
_BETWEEN, _FLAGS = TOKEN["filter_between"], (TOKEN["filter_yes"], TOKEN["filter_no"])
_NTH, _TOP = (TOKEN["nth_highest"], TOKEN["nth_lowest"]), (TOKEN["top"], TOKEN["bottom"])
_GROUPINGS = frozenset(map(TOKEN.__getitem__, BEST_GROUPS | EACH_GROUP))
_COMMON = (*_FLAGS, TOKEN["count"], TOKEN["sum"])
_UNSPOKEN = 1 << MOST_WORDS
"""Stands for the words of a filter by a column that the question does not name."""
_MOST_GROUPED = 4
"""Of measures, and of columns to group by."""


class Operation(NamedTuple):
    """An expression. It takes the latest rows, or the two latest if its function takes two."""

    function: int
    argument: int = NO_TOKEN
    column: int = NO_TOKEN
    restarts: bool = False
    """It takes all rows instead."""


class Chain(NamedTuple):
    steps: tuple[Operation, ...]
    rows: int
    used: int = 0
    """The words of its entities; -1 once no filter may follow."""
    earlier: int = 0
    """The rows before the last step."""


class Enumerator:
    def __init__(self, problem: TableProblem) -> None:
        self.problem, self._table, language = problem, problem.table, problem.language
        tried = {*NEED_NONE, _FILLED, *problem.triggers, *_COMMON * language.is_everyday}
        self._functions = {
            token: function
            for token, function in language.functions.items()
            if token in tried or not language.triggers
        }
        self._keeps_empty, self._is_everyday = language.dialect == "wikisql", language.is_everyday
        self._depth = min(language.expressions - 1, 3 if language.dialect == "wikisql" else 2)
        self._most = min(_MOST_CHAINS, _MOST_WORK // max(len(self._table.rows), 1))
        self._moves: dict[int, list[tuple[Operation, int]]] = {}

    @cached_property
    def _typed(self) -> dict[str, list[int]]:
        """The problem's. Of a wide table, only the first columns and those that are named."""
        problem = self.problem
        if len(self._table.header) <= _WIDE:
            return problem.typed
        views = range(problem.first_view, problem.first_entity)
        held = {problem.first_view + view for entity in problem.entities for view in entity.rows}
        shares = [problem.mentions[view.column].share for view in self._table.views]
        named = sorted(
            views, key=lambda token: (-shares[token - problem.first_view], token not in held)
        )
        left_out = set(named[_WIDE // 2 :]) - set(views[:4])
        return {kind: [t for t in ids if t not in left_out] for kind, ids in problem.typed.items()}

    @cached_property
    def chains(self) -> list[Chain]:
        """Shortest first."""
        levels = [[Chain((), self._table.all_rows)]]
        for _ in range(self._depth):
            extended = (child for parent in levels[-1] for child in self._extended(parent))
            levels.append([*islice(extended, self._most)])
        if self.problem.language.expressions > self._depth + 1 and not self._keeps_empty:
            for longer in (self._compared(levels[1]), self._narrowed(levels[2])):
                levels.append([*islice(longer, self._most)])
        return [chain for level in levels for chain in level]

    @cached_property
    def pairs(self) -> list[Chain]:
        """Chains of two sets of rows, for `differences`."""
        if not self.differences or self.problem.language.expressions < 3:
            return []
        singles = [c for c in self.chains if len(c.steps) == 1 and self._is_comparable(c)]
        pairs = (
            Chain((*a.steps, b.steps[0]._replace(restarts=True)), b.rows, earlier=a.rows)
            for a, b in combinations(singles, 2)
            if a.rows != b.rows and self._go_together(a, b)
        )
        neighbours = (
            chain
            for chain in self.chains
            if len(chain.steps) == 2 and chain.steps[1].function in _SHIFTS
            if not has_several(chain.earlier)
        )
        parts = (
            chain
            for chain in (self.chains if TOKEN["percentage_within"] in self._functions else ())
            if len(chain.steps) == 2 and chain.used > 0
        )
        return [c for kind in (pairs, neighbours, parts) for c in islice(kind, _MOST_PAIRS)]

    @cached_property
    def endings(self) -> list[Operation]:
        """All that give values, but `differences`. A date is listed as its cell's text."""
        dates = set(self._typed["O"]) - set(self._typed["N"])
        steps = [
            step
            for step in self._without_argument(gives_rows=False)
            if step.column not in dates or BUILTINS[step.function] in VERDICTS
        ]
        return [*steps, *self._groupings()]

    @cached_property
    def differences(self) -> list[Operation]:
        """The endings that take two sets of rows."""
        return [
            Operation(token, NO_TOKEN, column)
            for token, (parameters, _, _, _) in self._functions.items()
            if parameters.startswith("RR")
            for column in (self._typed[parameters[2]] if parameters[2:] else [NO_TOKEN])
        ]

    def arguments(self, chain: Chain, step: Operation) -> tuple[Any, ...] | None:
        """Of a step after a chain; None if it is not offered there."""
        function, values = self._functions[step.function], self.problem.values
        arguments: tuple[Any, ...] = (chain.rows,)
        if function.parameters[1:2] == "R":
            arguments = (chain.earlier, chain.rows)
        if step.argument != NO_TOKEN:
            arguments += (values[step.argument],)
        if step.column != NO_TOKEN:
            arguments += (values[step.column],)
        return arguments if function.is_offered(self._table, *arguments) else None

    def run(self, step: Operation, arguments: tuple[Any, ...]) -> Any:
        return self._functions[step.function].run(self._table, *arguments)

    def _without_argument(self, gives_rows: bool) -> list[Operation]:
        return [
            Operation(token, NO_TOKEN, column)
            for token, (parameters, result_is_rows, _, _) in self._functions.items()
            if result_is_rows == gives_rows and len(parameters) < 3 and parameters != "RR"
            if token not in _GROUPINGS and token not in _FLAGS
            for column in (self._typed[parameters[1]] if parameters[1:] else [NO_TOKEN])
            if token not in _EXTENSIONS or self._is_named(column)
        ]

    def _groupings(self) -> Iterator[Operation]:
        """Of the few measures and columns with repeats that the question names best."""
        problem, view = self.problem, self.problem.view

        def likeliest(tokens: Iterable[int]) -> list[int]:
            def fit(token: int) -> tuple[bool, float, bool]:
                column = view(token).column
                is_listed = (column, True) in problem.named_rows
                return is_listed, problem.mentions[column].share, self._is_first_view(token)

            return sorted(tokens, key=fit, reverse=True)[:_MOST_GROUPED]

        if not (functions := sorted(_GROUPINGS.intersection(self._functions))):
            return
        keys = likeliest(t for t in self._typed["C"] if view(t).has_repeats and self._is_key(t))
        measures = likeliest(t for t in self._typed["N"] if not view(t).has_years)
        for token, key in product(functions, keys):
            if len(self._functions[token].parameters) == 2:
                yield Operation(token, NO_TOKEN, key)
            else:
                others = (t for t in measures if view(t).column != view(key).column)
                yield from (Operation(token, measure, key) for measure in others)

    def _is_key(self, token: int) -> bool:
        view = self.problem.view(token)
        return view.kind == "string" or view.has_years or self._is_named(token)

    def _is_comparable(self, chain: Chain) -> bool:
        """One row; in the `everyday` dialect also the rows of a name, which are added up."""
        if has_several(chain.rows):
            return self._is_everyday and chain.steps[0].function in NEED_NONE
        return chain.rows != 0

    def _is_named(self, column: int) -> bool:
        """Whether the question mentions that view's column, whose first view it is."""
        return self._is_first_view(column) and self.problem.spans[column] != 0

    def _is_first_view(self, token: int) -> bool:
        views, number = self._table.views, token - self.problem.first_view
        return not number or views[number - 1].column != views[number].column

    @cached_property
    def _selections(self) -> list[Operation]:
        ranks = (
            Operation(token, number, column)
            for number, entity in enumerate(self.problem.entities, self.problem.first_entity)
            for token in (_NTH if entity.origin == "ordinal" else _TOP)
            if token in self._functions and entity.values.kind == "number"
            for column in self._typed["O"]
        )
        return [*self._without_argument(gives_rows=True), *ranks]

    @cached_property
    def _filters(self) -> list[tuple[Operation, int, int]]:
        """Each with its rows and its entity's words."""
        problem, table, found = self.problem, self._table, []
        for token, (parameters, gives_rows, run, is_offered) in self._functions.items():
            for column in self._typed["C"] if token in _FLAGS else ():
                view, span = problem.view(column), problem.spans[column]
                if view.flags and (span or view.kind == "string"):
                    rows = view.flags[token == _FLAGS[0]]
                    found.append((Operation(token, NO_TOKEN, column), rows, span or _UNSPOKEN))
            if not gives_rows or len(parameters) < 3 or token in (*_NTH, *_TOP):
                continue
            for entity, column in product(*map(self._typed.__getitem__, parameters[1:])):
                arguments = table, table.all_rows, problem.values[entity], problem.values[column]
                is_range = problem.entities[entity - problem.first_entity].is_range
                if is_range != (token == _BETWEEN) or not is_offered(*arguments):
                    continue
                step, rows = Operation(token, entity, column), run(*arguments)
                if (rows != table.all_rows and (rows or self._keeps_empty)) or self._suits(step):
                    found.append((step, rows, problem.spans[entity]))
        return found

    def _suits(self, step: Operation) -> bool:
        """Whether a filter is worth trying even where it keeps all rows, or none."""
        if not self._is_everyday or step.function in _EXCLUSIONS:
            return False
        if step.function in _FLAGS:
            return True
        problem, view = self.problem, self.problem.view(step.column)
        entity = problem.entities[step.argument - problem.first_entity]
        if view.kind != "number":
            return view.kind == "date" or entity.origin in ("cell", "phrase")
        is_year = view.has_years and 1500 <= entity.values.items[0] <= 2100
        if view.has_years or entity.origin == "ordinal":
            return is_year
        is_near = view.distinct[0] / 2 <= entity.values.items[0] <= 2 * view.distinct[-1]
        return is_near or problem.spans[step.column] != 0

    def _extended(self, chain: Chain) -> Iterator[Chain]:
        steps, rows, used, _ = chain
        if used >= 0 and (has_several(rows) or (self._is_everyday and rows)):
            for step, kept, span in self._filters:
                if span & -span > used and self._may_keep(step, rows, kept):
                    yield Chain((*steps, step), rows & kept, used | span, rows)
        for step, result in self._selected(chain):
            if step.argument != NO_TOKEN and used & self.problem.spans[step.argument]:
                continue
            if used >= 0 or step.function in (*_SHIFTS, _SAME) or step.column == NO_TOKEN:
                yield Chain((*steps, step), result, -1, rows)

    def _selected(self, chain: Chain) -> list[tuple[Operation, int]]:
        """Each step that is no filter and gives other rows, with those."""
        if (rows := chain.rows) not in self._moves:
            offered = ((step, self.arguments(chain, step)) for step in self._selections)
            results = ((step, self.run(step, given)) for step, given in offered if given)
            self._moves[rows] = [(step, kept) for step, kept in results if kept not in (0, rows)]
        return self._moves[rows]

    def _may_keep(self, step: Operation, rows: int, kept: int) -> bool:
        if rows & kept not in (0, rows):
            return True
        if self._keeps_empty:
            return rows & kept != rows and step.function in _COMPARISONS
        return self._suits(step)

    def _compared(self, chains: list[Chain]) -> Iterator[Chain]:
        """The rows with more, or less, than a named row has."""
        comparisons = [token for token in _COMPARISONS if token in self._functions]
        for (first,), row, used, _ in chains:
            if first.function not in NEED_NONE or has_several(row):
                continue
            for token, column in product(comparisons, self._typed["O"]):
                view: Any = self.problem.values[column]
                if row & view.present and column != first.column:
                    bound, table = Values(view.kind, (*view.at(row),)), self._table
                    if rows := self._functions[token].run(table, table.all_rows, bound, view):
                        steps = (
                            first,
                            Operation(_HOP, NO_TOKEN, column),
                            Operation(token, RESULT, column, True),
                        )
                        yield Chain(steps, rows, used, row)

    def _narrowed(self, chains: list[Chain]) -> Iterator[Chain]:
        """An extreme of what two filters keep, or a neighbour of the rows that an entity names."""
        for chain in chains:
            first, second = chain.steps
            is_edge = second.column == NO_TOKEN and second.function not in _SHIFTS
            are_filters = chain.used > 0 and not {*NEED_NONE, *_FLAGS}.isdisjoint(
                (first[0], second[0])
            )
            if are_filters or (is_edge and first.function in NEED_NONE):
                for step, rows in self._selected(chain):
                    if is_edge == (step.function in _SHIFTS) and step.function != _SAME:
                        yield Chain((*chain.steps, step), rows, -1, chain.rows)

    def _go_together(self, first: Chain, second: Chain) -> bool:
        """Two named rows of one column, or two extremes of one, or a named row and an extreme."""
        (a,), (b,) = first.steps, second.steps
        if first.used > 0 and second.used > 0:
            are_named = {a.function, b.function} <= NEED_NONE
            return are_named and a.column == b.column and not first.used & second.used
        if first.used > 0:
            return a.function in NEED_NONE
        return a.column == b.column


def program_tokens(problem: TableProblem, steps: tuple[Operation, ...]) -> Tokens:
    tokens: list[int] = []
    for result, (function, argument, column, restarts) in enumerate(steps, len(problem.values)):
        rows = ALL_ROWS if restarts or not tokens else result - 1
        takes_two = problem.language.functions[function].parameters.startswith("RR")
        tokens += [OPEN, function, *[result - 2] * takes_two, rows]
        tokens += [result - 1 if t == RESULT else t for t in (argument, column) if t != NO_TOKEN]
        tokens.append(CLOSE)
    return (*tokens, END)
