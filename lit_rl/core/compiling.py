"""Numba, as all hot loops use it, and random numbers that compiled code can draw for each row."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from lit_rl.core.records import Array

F = TypeVar("F", bound=Callable[..., Any])


def compiled(inline: bool = False, fastmath: bool = False) -> Callable[[F], F]:
    """Compiles at the first call, and keeps the result on disk if it can. No bounds are checked."""
    options: Any = {"forceinline": inline, "fastmath": fastmath, "error_model": "numpy"}

    def decorate(function: F) -> F:
        try:
            return cast(F, numba.njit(cache=True, **options)(function))
        except RuntimeError:  # No folder can be written.
            return cast(F, numba.njit(**options)(function))

    return decorate


@compiled(inline=True)
def uniform(states: Array, row: int) -> float:
    """A number in [0, 1), by SplitMix64. `states`: [B] uint64, first the seeds; it is advanced."""
    states[row] += np.uint64(0x9E3779B97F4A7C15)
    bits = states[row]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53


@compiled(inline=True)
def below(states: Array, row: int, limit: int) -> int:
    """An integer from 0 to `limit` - 1."""
    return int(uniform(states, row) * limit)
