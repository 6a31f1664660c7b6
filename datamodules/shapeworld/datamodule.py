"""The LightningDataModule of ShapeWorld."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from lit_rl.core.errors import require
from lit_rl.core.records import Task
from lit_rl.core.splits import Split
from lit_rl.io.data_options import optional_path, require_choice

from ..described.datamodule import ImageData
from ..described.puzzles import LabelledPuzzle, image_puzzle
from .captions import captions
from .folds import Fold, GeneratedFold, StoredFold

ENGINE = "shapeworld-v1"

Captions = Literal["unseen", "same"]
Negatives = Literal["any", "near"]

_FOLDERS: dict[Split, str] = {"train": "train", "valid": "val", "test": "test"}


class ShapeData(ImageData):
    """L3's ShapeWorld. A task is a caption, four scenes in which it is true, and a query.

    Generated shapes are of eight kinds in seven colours, and no two captions mean the same.
    Training has 9,000 fixed tasks. A relation holds for a pair whose centres differ by 4 pixels or
    more in its direction, and by no more across it. It fails if no pair lies even slightly that
    way. No scene in between is used.

    Args:
        root: The folder of `train`, `val` and `test`. Without it, the tasks are generated.
        stored_features: Whether to read the files of features there, in place of the pixels.
        captions: Evaluation is on unseen captions, or on training's (`val_same` and `test_same`).
        negatives: A generated false query is any scene, or one that has both things named where
            that can be. A `root` rules this option out.
    """

    usual = 9000, 500, 4000

    def __init__(
        self,
        root: Path | None = None,
        stored_features: bool = False,
        captions: Captions = "unseen",
        negatives: Negatives = "any",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        require(
            root is not None or not stored_features,
            "generated scenes have no features: give a root",
        )
        require_choice("captions", captions, Captions)
        require_choice("negatives", negatives, Negatives)
        require(root is None or negatives == "any", "negatives is for generated scenes: not a root")
        self.root, self.stored_features = optional_path("root", root), stored_features
        self.captions, self.negatives = captions, negatives
        self._folds: dict[Split, Fold] = {}

    @property
    def conditions(self) -> dict[str, Any]:
        setting = {"captions": self.captions, "stored_features": self.stored_features}
        if self.root is None:
            return {"games": "builtin", "engine": ENGINE, **setting, "negatives": self.negatives}
        return {"games": "arrays", "engine": ENGINE, **setting}

    def fold(self, split: Split) -> Fold:
        if split not in self._folds:
            is_same = self.captions == "same" and split != "train"
            name = _FOLDERS[split] + "_same" * is_same
            if self.root is None:
                texts, near = captions()["train" if is_same else split], self.negatives == "near"
                self._folds[split] = GeneratedFold(name, texts, self.count(split), near)
            else:
                self._folds[split] = StoredFold(self.root / name, self.stored_features)
        return self._folds[split]

    def all_tasks(self, split: Split) -> list[Task]:
        fold = self.fold(split)
        ids = fold.ids
        if split == "test" and self.root is not None:
            ids = [f"{scenes}#{label}" for scenes, label in zip(ids, fold.labels, strict=True)]
        return [Task(task_id, name=hint) for task_id, hint in zip(ids, fold.hints, strict=True)]

    def descriptions(self) -> list[str]:
        return self.fold("train").hints

    def shape(self, judged: bool) -> Sequence[int]:
        return self.fold(self.judged if judged else "train").inputs(0).shape[1:]

    def problem(self, split: Split, number: int, rng: np.random.Generator | None) -> LabelledPuzzle:
        fold = self.fold(split)
        inputs, label = fold.inputs(number), fold.labels[number]
        if rng is not None and label:  # A true query trades places with the examples.
            inputs = rng.permutation(inputs)
        return image_puzzle(inputs, label, fold.hints[number])
