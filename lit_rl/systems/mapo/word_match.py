"""The simple baseline of table questions: no learning, and the enumerator's programs."""

from typing import Any

import numpy as np

from lit_rl.core.protocols import Actor, RowGenerators
from lit_rl.core.records import Array, Decision, HasValidTokens, Percept, Step
from lit_rl.systems.mapo.ranker import covered_words
from lit_rl.systems.mapo.types import ENUMERATED, NO_TOKEN, Choice, EnumeratedPrograms


class WordMatcher(Actor[Choice, str]):
    """Submits the shortest enumerated program that covers the most words of the question."""

    observation_type = HasValidTokens
    help = frozenset({ENUMERATED})

    def initial_state(self, count: int) -> list[str]:
        return []

    def observe(self, state: Any, rows: Array, step: Step[Choice]) -> Percept:
        if step.observations[0].read == NO_TOKEN:
            for choice, programs in zip(step.observations, step.labels[ENUMERATED], strict=True):
                state.append(choice.linked.spell(programs.tokens(best_program(programs))))
        return Percept()

    def act(self, state: Any, rows: Array, rngs: RowGenerators) -> Decision[str]:
        return Decision([state[row] for row in rows])


def best_program(programs: EnumeratedPrograms) -> int:
    """The first of the shortest of those that account for the most words of the question."""
    covered = covered_words(programs.operations, programs.steps).tolist()
    words = np.array([bits.bit_count() for bits in covered])
    lengths = (programs.steps > 0).sum(axis=1)
    return int(np.lexsort((lengths, -words, lengths == 0))[0])
