"""The three splits, and seeds that no two of them share."""

from collections.abc import Sequence
from typing import Literal, TypeVar

from lit_rl.core.errors import require

T = TypeVar("T")
Count = TypeVar("Count", bound=int | None)

Split = Literal["train", "valid", "test"]
SPLITS: tuple[Split, ...] = ("train", "valid", "test")


def split_seed(split: Split, number: int) -> int:
    """The seed of a split's task with that number, counted from 0."""
    return number * len(SPLITS) + SPLITS.index(split)


def split_of(seed: int) -> Split:
    """The reverse of `split_seed`."""
    return SPLITS[seed % len(SPLITS)]


def task_counts(*counts: Count) -> dict[Split, Count]:
    """By split, from the options `train_tasks`, `valid_tasks` and `test_tasks`."""
    by_split = dict(zip(SPLITS, counts, strict=True))
    for split, count in by_split.items():
        require(count is None or count > 0, f"{split}_tasks must be positive, not {count}")
    return by_split


def spread(items: Sequence[T], limit: int | None) -> list[T]:
    """At most `limit` of them, evenly spaced."""
    count = min(limit or len(items), len(items))
    return [items[number * len(items) // count] for number in range(count)]
