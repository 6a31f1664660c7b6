"""The three splits, and seeds that no two of them share."""

from typing import Literal

Split = Literal["train", "valid", "test"]
SPLITS: tuple[Split, ...] = ("train", "valid", "test")


def split_seed(split: Split, number: int) -> int:
    """The seed of a split's task with that number, counted from 0."""
    return number * len(SPLITS) + SPLITS.index(split)
