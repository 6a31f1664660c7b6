"""The LightningDataModule of birds."""

import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from lit_rl.core.digests import digest
from lit_rl.core.errors import require
from lit_rl.core.records import Task
from lit_rl.core.splits import Split
from lit_rl.io.data_options import optional_path

from ..described.datamodule import ImageData
from ..described.puzzles import LabelledPuzzle, image_puzzle
from .files import Bird, read_birds
from .stand_in import stand_in

ENGINE = "birds-v1"

_EXAMPLES, _FEWEST_CLASSES, _SHUFFLE = 4, 8, 999


class BirdData(ImageData):
    """L3's few-shot birds. Half of the classes train, a quarter validate and a quarter test.

    A training task is a class. An evaluated one is four pictures of a class and a query, which is
    a fifth or one of another class of that split. Its description is a caption of the first.

    The sorted classes are shuffled as in the original, and `cub_missing` is left out. The pickle
    may be of Python 2 or 3, and may hold only arrays of numbers. The stand-in has 200 classes of 60
    birds, each a profile of five parts.

    Args:
        root: The folder of `captions.tsv` and `CUB_feature_dict.pkl`. Without it, a generated
            stand-in is used, whose scores tell nothing about CUB.
        published_split: As in the original, test on the whole second half of the classes, and
            validate on the first tenth of those. Since they overlap, a test needs `allow_seen`.
    """

    usual = 0, 500, 2500

    def __init__(
        self, root: Path | None = None, published_split: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.root, self._is_published = optional_path("root", root), published_split

    @property
    def conditions(self) -> dict[str, Any]:
        return {"games": "builtin" if self.root is None else "cub", "engine": ENGINE}

    @cached_property
    def birds(self) -> dict[str, list[Bird]]:
        birds = stand_in() if self.root is None else read_birds(self.root)
        require(
            len(birds) >= _FEWEST_CLASSES, f"{self.root}: has fewer than {_FEWEST_CLASSES} classes"
        )
        for name, pictures in birds.items():
            require(
                len(pictures) > _EXAMPLES, f"{self.root}: {name} has under {_EXAMPLES + 1} pictures"
            )
        return birds

    @cached_property
    def classes(self) -> dict[Split, list[str]]:
        names = sorted(self.birds)
        np.random.RandomState(_SHUFFLE).shuffle(names)
        half, most = len(names) // 2, len(names) * 3 // 4
        if self._is_published:
            valid = names[half : half + max(half // 10, 2)]
            return {"train": names[:half], "valid": valid, "test": names[half:]}
        return {"train": names[:half], "valid": names[half:most], "test": names[most:]}

    def all_tasks(self, split: Split) -> list[Task]:
        names = self.classes[split]
        if split == "train":
            return [Task(name) for name in names]
        ids = [f"{names[at % len(names)]}-{at}" for at in range(self.count(split))]
        if split == "valid" or self.root is None:
            return [*map(Task, ids)]
        content = digest(*(self._fingerprints[name] for name in names))
        return [Task(f"{name}#{content}", name=name) for name in ids]

    def fingerprints(self, task: Task) -> Collection[str]:
        if self.root is None:
            return super().fingerprints(task)
        return [self._fingerprints[self._class_of(task)]]

    def seen_among(self, tasks: Iterable[Task], seen: Collection[str]) -> set[str]:
        """A checkpoint of format 1 has no fingerprints, and knows a class by its name."""
        if self.root is None or any("#" in str(known) for known in seen):
            return super().seen_among(tasks, seen)
        return {task.id for task in tasks if self._class_of(task) in seen or task.name in seen}

    def _class_of(self, task: Task) -> str:
        split, number, _ = self.locate(task)
        return self.classes[split][number % len(self.classes[split])]

    @cached_property
    def _fingerprints(self) -> dict[str, str]:
        """Of each class's pictures, in any order."""
        return {
            name: digest(*sorted(sha256(bird.features.tobytes()).hexdigest() for bird in birds))
            for name, birds in self.birds.items()
        }

    def descriptions(self) -> Iterator[str]:
        birds = (bird for name in self.classes["train"] for bird in self.birds[name])
        return (text for bird in birds for text in bird.captions)

    def shape(self, judged: bool) -> Sequence[int]:
        return next(iter(self.birds.values()))[0].features.shape

    def problem(self, split: Split, number: int, rng: np.random.Generator | None) -> LabelledPuzzle:
        names = self.classes[split]
        turn, place = divmod(number, len(names))
        label = (turn + place) % 2 if rng is None else int(rng.integers(2))
        rng = rng or np.random.default_rng([zlib.crc32(split.encode()), number])
        pictures = self.birds[names[place]]
        chosen = [pictures[at] for at in rng.choice(len(pictures), _EXAMPLES + 1, replace=False)]
        if not label:
            others = self.birds[names[(place + rng.integers(1, len(names))) % len(names)]]
            chosen[-1] = others[rng.integers(len(others))]
        caption = chosen[0].captions[rng.integers(len(chosen[0].captions))]
        return image_puzzle(np.stack([bird.features for bird in chosen]), label, caption)
