"""The three splits, and seeds that no two of them share."""

from collections.abc import Sequence
from typing import Literal, TypeVar

from lit_rl.core.errors import require

T = TypeVar("T")

Split = Literal["train", "valid", "test"]
SPLITS: tuple[Split, ...] = ("train", "valid", "test")


def split_seed(split: Split, number: int) -> int:
    """The seed of a split's task with that number, counted from 0."""
    return number * len(SPLITS) + SPLITS.index(split)


def question_limits(*limits: int | None) -> dict[Split, int | None]:
    """By split, from the options `train_questions`, `valid_questions` and `test_questions`."""
    by_split = dict(zip(SPLITS, limits, strict=True))
    for split, limit in by_split.items():
        require(limit is None or limit > 0, f"{split}_questions must be positive, not {limit}")
    return by_split


def spread(items: Sequence[T], limit: int | None) -> list[T]:
    """At most `limit` of them, evenly spaced."""
    count = min(limit or len(items), len(items))
    return [items[number * len(items) // count] for number in range(count)]
