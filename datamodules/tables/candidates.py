"""All enumerated programs of a question, as arrays for a ranker."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import accumulate

import numpy as np

from lit_rl.core.records import Array
from lit_rl.systems.mapo.types import NO_TOKEN, EnumeratedPrograms, Tokens

from .features import BIT, RESULT_KINDS, fit_features, result_features
from .interpreter import Draft
from .language import Language
from .problem import TableProblem
from .search import RESULT, Chain, Enumerator, Operation, program_tokens
from .views import union

_SIZES = 8


def trait_offsets(language: Language) -> list[int]:
    """Where each trait's categories start, and last their number."""
    sizes = {
        "first two functions": len(language.builtins) ** 2,
        "last two functions": len(language.builtins) ** 2,
        "rows before and after the last step on rows": _SIZES**2,
        "has the first row; the last row; two steps on one column": 8,
        "result": RESULT_KINDS,
        "the result's column is that of the first step; of the last": 4,
    }
    return [*accumulate(sizes.values(), initial=0)]


class Enumeration:
    """`candidates` holds nothing that depends on the true answer.

    In the `everyday` dialect the last has no steps, and stands for declining to answer.
    """

    def __init__(self, search: Enumerator) -> None:
        self._problem = search.problem
        self._numbers: dict[Operation, int] = {}
        steps, traits = self._arrays(search)
        if self._problem.language.is_everyday:
            steps, traits = (np.pad(array, ((0, 1), (0, 0))) for array in (steps, traits))
        traits += np.array(trait_offsets(self._problem.language)[:-1], traits.dtype)
        self._steps = list(self._numbers)
        operations = np.array([_operation(self._problem, step) for step in self._steps], np.int64)
        self.candidates = EnumeratedPrograms(operations, steps, traits, self._tokens, self._answer)

    def marked(self, programs: Iterable[tuple[Operation, ...]]) -> Array:
        """[P] whether each is one of `programs`. With none, it is right to decline."""
        steps = self.candidates.steps
        numbered = [[*self._numbered(chain), self._numbers[last]] for *chain, last in programs]
        as_bytes = f"V{steps.shape[1] * steps.itemsize}"
        wanted = np.array(numbered or [[0] * steps.shape[1]], steps.dtype)
        return np.isin(steps.view(as_bytes)[:, 0], wanted.view(as_bytes)[:, 0])

    def _arrays(self, search: Enumerator) -> tuple[Array, Array]:
        shared: dict[tuple[int, int], Array] = {}
        chains, endings = [], []
        for group, steps in ((search.chains, search.endings), (search.pairs, search.differences)):
            for chain in group:
                key = chain.rows, chain.earlier * (group is search.pairs)
                if key not in shared:
                    shared[key] = self._endings(search, chain, steps)
                chains.append([*self._numbered(chain.steps), *self._chain_traits(chain)])
                endings.append(shared[key])
        number, function, column, result = np.concatenate(endings).T
        *numbers, opening, last, sizes, edges, first_column, last_column = np.repeat(
            np.array(chains), [*map(len, endings)], axis=0
        ).T
        reuse = (column >= 0) * ((column == first_column) + 2 * (column == last_column))
        traits = [opening, last * self._problem.first_view + function, sizes, edges, result, reuse]
        return (
            np.stack([*numbers, number], axis=1).astype(np.int32),
            np.stack(traits, axis=1).astype(np.int16),
        )

    def _endings(self, search: Enumerator, chain: Chain, steps: list[Operation]) -> Array:
        """[E, 4] of those that are offered: number, function, column, result's features."""
        found = [
            (
                self._number(step),
                step.function,
                self._column(step),
                result_features(self._problem, step.function, arguments),
            )
            for step in steps
            if (arguments := search.arguments(chain, step))
        ]
        return np.array(found, np.int32).reshape(-1, 4)

    def _chain_traits(self, chain: Chain) -> tuple[int, ...]:
        steps, rows, everything = chain.steps, chain.rows, self._problem.table.all_rows
        first, second, *_ = *(step.function for step in steps), 0, 0
        columns = [self._column(step) for step in steps] or [-1]
        repeats = len(columns) > 1 and columns[0] == columns[-1] != -1
        return (
            first * self._problem.first_view + second,
            steps[-1].function if steps else 0,
            _size(chain.earlier, everything) * _SIZES + _size(rows, everything),
            (rows & 1) + 2 * (2 * rows > everything) + 4 * repeats,
            columns[0],
            columns[-1],
        )

    def _numbered(self, steps: Sequence[Operation]) -> list[int]:
        padding = self._problem.language.expressions - 1 - len(steps)
        return [*map(self._number, steps), *[0] * padding]

    def _number(self, step: Operation) -> int:
        return self._numbers.setdefault(step, len(self._numbers) + 1)

    def _column(self, step: Operation) -> int:
        return -1 if step.column == NO_TOKEN else self._problem.view(step.column).column

    def _tokens(self, program: int) -> Tokens:
        numbers = self.candidates.steps[program].tolist()
        steps = tuple(self._steps[n - 1] for n in numbers if n)
        return program_tokens(self._problem, steps) if steps else ()

    def _answer(self, program: int) -> tuple[str, ...]:
        return reduce(Draft.then, self._tokens(program), Draft(self._problem)).answer


def _operation(problem: TableProblem, step: Operation) -> tuple[int, ...]:
    function, argument, column, restarts = step
    features = fit_features(problem, function, argument, column)
    features |= BIT["all_rows"] * restarts | BIT["computed"] * (argument == RESULT)
    covered = union(problem.spans[token] for token in (function, argument, column) if token >= 0)
    return function, max(argument, NO_TOKEN), column, features, covered


def _size(rows: int, everything: int) -> int:
    count = rows.bit_count()
    if rows == everything:
        return 7
    return min(count, 4) if count < 6 else 5 + (2 * count > everything.bit_length())
