"""Our own search: the best few programs of every length breed."""

from typing import Any, ClassVar

import numpy as np

from lit_rl.core.compiling import below, compiled, uniform
from lit_rl.core.errors import require
from lit_rl.core.records import Array, Columns, Spec, joined
from lit_rl.systems.brain_coder.search import UniformCoder

_COLUMNS = "program", "reward", "length"


class ArchiveCoder(UniformCoder):
    """A mutation search over an archive of the best programs of each length. It is not the paper's.

    Long programs, which earn reward by special cases, cannot crowd out the short ones. Of programs
    with one length and one reward only the newest stays. Nothing here knows what a token does.

    Keeping the newest keeps behaviours diverse, and lets code drift. An edit inserts, deletes or
    replaces up to four ops, or splices. Programs may always end early.

    Args:
        spec: The datamodule's spec, with the language's tokens and the programs' length.
        per_length: The number kept of each length. The n-th best breeds 1/n as often as the best.
        another_edit: The probability that an edit of a child is followed by another.
        splice: The probability that an edit copies a stretch of a second program or of the parent.
    """

    collection: ClassVar = {**UniformCoder.collection, "episodes": 1024}

    def __init__(
        self,
        spec: Spec,
        per_length: int = 8,
        another_edit: float = 0.5,
        splice: float = 0.2,
        **kwargs: Any,
    ) -> None:
        super().__init__(spec, variable_length=True, **kwargs)
        require(per_length > 0, f"per_length must be positive, not {per_length}")
        require(
            0 <= another_edit <= 0.99 and 0 <= splice <= 1,
            "another_edit is 0 to 0.99, and splice 0 to 1",
        )
        self.per_length, self.another_edit, self.splice = per_length, another_edit, splice

    def vary(self, states: Array) -> Array:
        kept = self.kept
        sums, rates = (1 / kept["rank"]).cumsum(), (self.another_edit, self.splice)
        return _breed(kept["program"], kept["length"], sums, states, *rates, len(self.tokens))

    def select(self, items: Columns) -> Columns:
        parts = filter(None, (items, self.kept))
        pool = joined([{name: part[name] for name in _COLUMNS} for part in parts])
        rewards = pool["reward"].round(12)
        order = np.argsort(-rewards, kind="stable")
        rows, ranks = _best_of_each_length(order, rewards, pool["length"], self.per_length)
        return {name: column[rows] for name, column in pool.items()} | {"rank": ranks}


@compiled()
def _best_of_each_length(
    order: Array, rewards: Array, lengths: Array, most: int
) -> tuple[Array, Array]:
    """The rows to keep, and their ranks from 1. `order` has the best first."""
    counts, last = np.zeros(lengths.max() + 1, np.int64), np.full(lengths.max() + 1, np.inf)
    ranks = np.zeros(len(order), np.int64)
    for place, row in enumerate(order):
        length = lengths[row]
        if rewards[row] != last[length] and counts[length] < most:
            counts[length] += 1
            ranks[place], last[length] = counts[length], rewards[row]
    return order[ranks > 0], ranks[ranks > 0]


@compiled()
def _breed(
    programs: Array,
    lengths: Array,
    sums: Array,
    states: Array,
    another_edit: float,
    splice: float,
    kinds: int,
) -> Array:
    """[B, L] from `programs` [P, L], drawn by the running `sums` [P] of their weights."""
    limit = programs.shape[1]
    children, child = np.zeros((len(states), limit), np.uint8), np.empty(2 * limit + 4, np.uint8)
    for row in range(len(states)):
        parent = np.searchsorted(sums, uniform(states, row) * sums[-1])
        length = lengths[parent]
        for place in range(length):
            child[place] = programs[parent, place]
        while True:  # An edit cuts some tokens at one place, and adds some there.
            at, donor, start = below(states, row, length + 1), -1, 0
            if uniform(states, row) < splice:
                donor = parent
                if uniform(states, row) < 0.6:
                    donor = np.searchsorted(sums, uniform(states, row) * sums[-1])
                start = below(states, row, lengths[donor] + 1)
                added, cut = _spliced(lengths[donor] - start, length - at, states, row)
            else:
                added, cut = _edited(length - at, states, row)
            _shift(child, at + cut, length, added - cut)
            for place in range(added):
                is_new = donor < 0
                child[at + place] = (
                    1 + below(states, row, kinds) if is_new else programs[donor, start + place]
                )
            length = min(length + added - cut, limit)
            if uniform(states, row) >= another_edit:
                break
        for place in range(length):
            children[row, place] = child[place]
    return children


@compiled(inline=True)
def _spliced(donor_tail: int, tail: int, states: Array, row: int) -> tuple[int, int]:
    """Tokens to add and to cut: a tail for a tail, or a stretch for another or for none."""
    if uniform(states, row) < 0.25:
        return donor_tail, tail
    cut = below(states, row, tail + 1) * below(states, row, 2)
    return below(states, row, donor_tail + 1), cut


@compiled(inline=True)
def _edited(tail: int, states: Array, row: int) -> tuple[int, int]:
    """Random tokens to add, and tokens to cut: half insert, a quarter delete, a quarter replace."""
    kind = below(states, row, 4)
    added = 0 if kind == 2 else _few(states, row)
    return added, min(_few(states, row) if kind >= 2 else 0, tail)


@compiled(inline=True)
def _few(states: Array, row: int) -> int:
    """Mostly 1, and at most 4."""
    return max(below(states, row, 12) - 7, 1)


@compiled(inline=True)
def _shift(tokens: Array, start: int, end: int, by: int) -> None:
    for count in range(end - start):
        place = end - 1 - count if by > 0 else start + count
        tokens[place + by] = tokens[place]
