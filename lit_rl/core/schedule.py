"""Values that change with a saved counter."""

from dataclasses import dataclass

from lit_rl.core.errors import require
from lit_rl.core.records import Progress


@dataclass(frozen=True)
class Schedule:
    """Holds `start` for `delay` updates, moves linearly to `end` over `updates`, and stays there.

    Args:
        start: The first value.
        end: The last value.
        updates: How long the change takes.
        delay: Updates before it begins.
        episodes: If given, the change takes this many episodes, and `delay` counts episodes too.
    """

    start: float
    end: float
    updates: int = 1
    delay: int = 0
    episodes: int = 0

    def __post_init__(self) -> None:
        require(self.updates > 0, f"a schedule's updates must be positive, not {self.updates}")
        require(
            min(self.start, self.end, self.delay, self.episodes) >= 0, f"negative value in {self}"
        )

    @classmethod
    def of(cls, value: "Schedule | float") -> "Schedule":
        """A number stands for a constant."""
        return value if isinstance(value, Schedule) else cls(value, value)

    def at(self, progress: Progress) -> float:
        count = progress.episodes if self.episodes else progress.updates
        done = min(max((count - self.delay) / (self.episodes or self.updates), 0.0), 1.0)
        return self.start + done * (self.end - self.start)
