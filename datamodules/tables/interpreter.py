"""A program as it is written, a token at a time, with the tokens that may come next."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from lit_rl.systems.mapo.types import CLOSE, END, NO_TOKEN, OPEN, Tokens

from .features import BIT, PAPER_FEATURES, TIME_ORDERS, fit_features, result_features
from .functions import ACCEPTED, Function
from .language import ALL_ROWS
from .problem import TableProblem, Value
from .views import Values, has_several, union

Call = Tokens
"""A function and its arguments."""


class Draft:
    """Never changes: `then` gives another. Code assistance looks ahead, so none is a dead end.

    Attributes:
        calls: The expressions that have been run.
        values: By token, their results included.
        call: The open expression, if there is one.
    """

    def __init__(
        self,
        problem: TableProblem,
        tokens: Tokens = (),
        calls: tuple[Call, ...] = (),
        values: list[Value] | None = None,
        call: Call | None = None,
    ) -> None:
        self.problem, self.tokens, self.calls, self.call = problem, tokens, calls, call
        self.values = values or problem.values

    def then(self, token: int) -> "Draft":
        """`token` must be one of `valid`."""
        problem, calls, values, call = self.problem, self.calls, self.values, self.call
        if call is None:
            call = () if token == OPEN else None
        elif token == CLOSE:
            arguments = map(values.__getitem__, call[1:])
            result = problem.language.functions[call[0]].run(problem.table, *arguments)
            calls, values, call = (*calls, call), [*values, result], None
        else:
            call = (*call, token)
        following = Draft(problem, (*self.tokens, token), calls, values, call)
        if values is self.values:
            following._typed = self._typed
        return following

    @property
    def has_ended(self) -> bool:
        return self.tokens[-1:] == (END,)

    @property
    def answer(self) -> tuple[str, ...]:
        result = self.values[-1]
        return result.texts if self.calls and isinstance(result, Values) else ()

    @property
    def unused(self) -> list[int]:
        """The results that no expression has taken."""
        taken = {token for call in (*self.calls, self.call or ()) for token in call}
        return [t for t in range(len(self.problem.values), len(self.values)) if t not in taken]

    @property
    def has_extra_work(self) -> bool:
        return len(self.unused) > 1

    @cached_property
    def covered(self) -> int:
        """The question's words that its tokens stand for."""
        spans = self.problem.spans
        return union(spans[token] for token in self.tokens if token < len(spans))

    @cached_property
    def valid(self) -> Tokens:
        language, call = self.problem.language, self.call
        left = language.expressions - len(self.calls)
        if call is None:
            may_end = bool(self.calls) and isinstance(self.values[-1], Values)
            return () if self.has_ended else (OPEN,) * (left > 0) + (END,) * may_end
        if not call:
            return tuple(
                token
                for token, function in language.functions.items()
                if (left > 1 or not function.gives_rows) and any(self._arguments(function, ()))
            )
        function = language.functions[call[0]]
        if len(call) > len(function.parameters):
            return (CLOSE,)
        return tuple(self._arguments(function, tuple(map(self.values.__getitem__, call[1:]))))

    @cached_property
    def features(self) -> tuple[int, ...]:
        """Of each valid token."""
        if len(self.valid) < 2:
            return (0,) * len(self.valid)
        features = self._argument_features() if self.call else self._opening_features()
        if self.problem.language.features == "paper":
            return tuple(bits & PAPER_FEATURES for bits in features)
        return tuple(features)

    def _arguments(self, function: Function, given: tuple[Any, ...]) -> Iterator[int]:
        """The tokens for the next parameter, after which the expression can be completed."""
        is_last = len(given) + 1 == len(function.parameters)
        table, values = self.problem.table, self.values
        for token in self._typed[function.parameters[len(given)]]:
            arguments = (*given, values[token])
            if (
                function.is_offered(table, *arguments)
                if is_last
                else any(self._arguments(function, arguments))
            ):
                yield token

    @cached_property
    def _typed(self) -> dict[str, list[int]]:
        """By each kind of parameter, the tokens that fit it."""
        typed = dict(self.problem.typed)
        for token in range(len(self.problem.values), len(self.values)):
            value = self.values[token]
            for letter in "R" if isinstance(value, int) else "VS":
                if isinstance(value, int) or value.kind in ACCEPTED[letter]:
                    typed[letter] = [*typed[letter], token]
        return typed

    def _opening_features(self) -> Iterator[int]:
        """Of functions, or of going on and of ending."""
        problem, covered, last = self.problem, self.covered, self.values[-1]
        state = BIT["entity_left"] * any(e.rows and not e.span & covered for e in problem.entities)
        state |= BIT["column_left"] * any(
            m.words and not m.words & covered for m in problem.mentions
        )
        state |= TIME_ORDERS[problem.table.time_order]
        if self.calls and isinstance(last, int):
            state |= BIT["latest"] | BIT["one_row"] * (not has_several(last))
        elif self.calls:
            state |= BIT["after_value"]
        for token in self.valid:
            trigger = problem.spans[token]
            bits = BIT["triggered"] | BIT["covered"] * (not trigger & ~covered) if trigger else 0
            yield bits | state

    def _argument_features(self) -> Iterator[int]:
        assert self.call
        problem, values, unused = self.problem, self.values, self.unused
        function, *given = self.call
        is_last = len(self.call) == len(problem.language.functions[function].parameters)
        columns = {
            problem.view(call[-1]).column
            for call in self.calls
            if problem.first_view <= call[-1] < problem.first_entity
        }
        for token in self.valid:
            value = values[token]
            if token == ALL_ROWS:
                bits = BIT["all_rows"]
            elif token >= len(problem.values):
                bits = BIT["computed"] | BIT["latest"] * (token == len(values) - 1)
                bits |= BIT["unused"] * (token in unused)
                bits |= BIT["one_row"] * (isinstance(value, int) and not has_several(value))
            else:
                if isinstance(value, Values):
                    bits = fit_features(problem, function, token, NO_TOKEN)
                else:
                    bits = fit_features(problem, function, given[-1], token)
                    bits |= BIT["reused"] * (problem.view(token).column in columns)
                bits |= BIT["covered"] * (problem.spans[token] & self.covered != 0)
            if is_last:
                bits |= result_features(problem, function, [*(values[t] for t in given), value])
            yield bits
