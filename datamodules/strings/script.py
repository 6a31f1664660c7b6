"""The simple baseline of string editing: exhaustive search of the family of rules."""

from lit_rl.core.protocols import RowGenerators
from lit_rl.core.records import Array, Decision
from lit_rl.systems.l3.actor import PuzzleActor, Shown
from lit_rl.systems.l3.edit_rules import fitting_rules
from lit_rl.systems.l3.types import Puzzle, Solution


class RuleSearch(PuzzleActor):
    """Applies the first rule that fits the examples, shortest match first, or else copies."""

    aids = frozenset({"rule_engine"})

    def act(self, state: Shown, rows: Array, rngs: RowGenerators) -> Decision[Solution]:
        return Decision([_solve(puzzle) for puzzle in state[0].observations])


def _solve(puzzle: Puzzle) -> Solution:
    rule = next(fitting_rules([*zip(puzzle.inputs, puzzle.outputs, strict=True)]), None)
    if rule is None:
        return Solution(tuple(puzzle.queries))
    return Solution(tuple(map(rule.apply, puzzle.queries)), str(rule))
