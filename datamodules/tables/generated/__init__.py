"""Everyday questions about invented tables, from a grammar. They are for training.

The wordings are model-written. The answers are worked out here, and not by the interpreter.
"""

from collections.abc import Iterator
from itertools import count, islice

from lit_rl.core.splits import Split, split_seed

from ..examples import TableQuestion
from ..goals import Goal
from .invention import invent
from .kinds import draw_question
from .words import Chooser

_PER_TABLE, _UNANSWERABLE = 5, 0.13


def generated_questions(split: Split, number: int) -> list[TableQuestion]:
    """A smaller number gives the first of a larger one's. No two splits share a table."""
    return [*islice(_questions(split), number)]


def _questions(split: Split) -> Iterator[TableQuestion]:
    for number in count():
        rng, name = Chooser(split_seed(split, number)), f"generated-{split}-{number}"
        world = invent(rng)
        table, texts = world.table(), set()
        for place in range(_PER_TABLE):
            text, answer, outline = draw_question(rng, world, rng.random() >= _UNANSWERABLE)
            if text not in texts:
                texts.add(text)
                yield TableQuestion(f"{name}-{place}", text, name, table, Goal(answer), outline)
