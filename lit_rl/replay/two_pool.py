"""Replay with a separate pool for rare rewarding items (https://arxiv.org/abs/1506.08941)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lit_rl.core.errors import require
from lit_rl.core.protocols import Buffer, Sample
from lit_rl.core.records import Columns, joined
from lit_rl.replay.ring import RingBuffer


class TwoPoolBuffer(Buffer):
    """Two ring buffers. While one is empty, the other fills the whole batch.

    Args:
        capacity: The most items kept, in both pools together.
        fraction: The favoured pool's share of the capacity, and of every batch.
        column: An item is favoured if its value in this column is above 0.
        above_mean: The value must be above the mean of all earlier items too.
    """

    def __init__(
        self,
        capacity: int = 100_000,
        fraction: float = 0.25,
        column: str = "reward",
        above_mean: bool = False,
    ) -> None:
        favoured = round(capacity * fraction)
        require(0 < favoured < capacity, f"fraction {fraction} of {capacity} leaves a pool no room")
        self.fraction, self.column = fraction, column
        self._totals = np.zeros(2) if above_mean else None
        """The sum and the count of the values so far."""
        self._favoured, self._other = RingBuffer(favoured), RingBuffer(capacity - favoured)

    def __len__(self) -> int:
        return len(self._favoured) + len(self._other)

    def add(self, items: Columns) -> None:
        require(self.column in items, f"replay items have no column {self.column!r}")
        values, least = items[self.column], 0.0
        if self._totals is not None:
            least = max(self._totals[0] / max(self._totals[1], 1), 0)
            self._totals += values.sum(), values.size
        marks = values > least
        favoured = marks.any(axis=tuple(range(1, marks.ndim)))  # A window has one for each step.
        for pool, chosen in ((self._favoured, favoured), (self._other, ~favoured)):
            pool.add({name: column[chosen] for name, column in items.items()})

    def sample(self, count: int, rng: np.random.Generator) -> Sample:
        share = round(count * self.fraction) if len(self._other) else count
        share = share if len(self._favoured) else 0
        counts = ((self._favoured, share), (self._other, count - share))
        parts = [pool.sample(n, rng).items for pool, n in counts if n]
        items = joined(parts)
        return Sample(items, np.arange(count), np.ones(count, np.float32))

    def state_dict(self) -> dict[str, Any]:
        pools = {"favoured": self._favoured.state_dict(), "other": self._other.state_dict()}
        return pools if self._totals is None else pools | {"totals": self._totals.copy()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._favoured.load_state_dict(state.get("favoured", {}))
        self._other.load_state_dict(state.get("other", {}))
        if self._totals is not None:
            self._totals[:] = state.get("totals", 0)
