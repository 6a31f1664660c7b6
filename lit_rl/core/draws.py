"""Random numbers for rows of a batch, each from its own seed, with no Python for a single row.

`states` [B] are uint64, at first the seeds. Those of `rows` [R] are advanced.
"""

import numpy as np

from lit_rl.core.compiling import compiled, uniform
from lit_rl.core.records import Array


@compiled()
def uniforms(states: Array, rows: Array, count: int) -> Array:
    """[R, count] in [0, 1)."""
    drawn = np.empty((len(rows), count))
    for at, row in enumerate(rows):
        for place in range(count):
            drawn[at, place] = uniform(states, row)
    return drawn


@compiled()
def normals(states: Array, rows: Array, count: int) -> Array:
    """[R, count], by the Box-Muller transform."""
    drawn = np.empty((len(rows), count))
    for at, row in enumerate(rows):
        for place in range(count):
            radius = np.sqrt(-2 * np.log1p(-uniform(states, row)))
            drawn[at, place] = radius * np.cos(2 * np.pi * uniform(states, row))
    return drawn


@compiled()
def choices(states: Array, rows: Array, weights: Array) -> Array:
    """[R], each in proportion to its row of `weights` [R, A]."""
    drawn = np.zeros(len(rows), np.int64)
    for at, row in enumerate(rows):
        left = uniform(states, row) * weights[at].sum()
        for option, weight in enumerate(weights[at]):
            if weight > 0 and left >= 0:
                drawn[at] = option
            left -= weight
    return drawn


@compiled()
def softmax_choices(states: Array, rows: Array, logits: Array) -> Array:
    """[R], each by the softmax of its row of `logits` [R, A]."""
    weights = np.empty_like(logits)
    for at in range(len(rows)):
        weights[at] = np.exp(logits[at] - logits[at].max())
    return choices(states, rows, weights)
