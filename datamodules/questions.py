"""The base of the datamodules whose splits are files of questions."""

import warnings
from collections.abc import Collection, Sequence
from pathlib import Path

from lit_rl.core.errors import require
from lit_rl.core.records import Episode, Task
from lit_rl.core.splits import SPLITS, Split
from lit_rl.io.data_options import optional_path

from .fingerprints import FingerprintedData


class QuestionData(FingerprintedData):
    """A subclass gives `read_tasks`. The arguments are those of its subclasses."""

    def __init__(
        self, dataset: str, root: Path | None, files: Sequence[Path | None], allow_seen: bool
    ) -> None:
        super().__init__(allow_seen)
        self.dataset, self.root = dataset, optional_path("root", root)
        self.files = {
            split: optional_path(split, path) for split, path in zip(SPLITS, files, strict=True)
        }
        self._tasks: dict[Split, Sequence[Task]] = {}
        self._stored: Collection[str] = ()
        self._predicts = False

    def read_tasks(self, split: Split) -> Sequence[Task]:
        raise NotImplementedError

    def tasks(self, split: Split) -> Sequence[Task]:
        if split not in self._tasks:
            self._tasks[split] = self.read_tasks(split)
        return self._tasks[split]

    def check(self, command: str, seen: Collection[str]) -> None:
        is_test = command in ("test", "predict")
        if self._predicts != (command == "predict"):
            self._predicts = not self._predicts
            self._tasks.pop("test", None)
        if seen and not (is_test or self._stored):
            self._stored, self._tasks = frozenset(seen), {}
        if command == "fit" and (test := self.files["test"]):
            require(test.exists(), f"{test}: No such file or directory")
        super().check(command, seen)
        given = self.files["train"] or self.files["valid"]
        if is_test and given and not (self.files["test"] or self.root):
            warnings.warn(
                f"this tests on the {self.dataset} data set, and on no part of {given.name}: "
                "name your own questions with --data.test",
                stacklevel=2,
            )

    def _needs_answers(self, split: Split) -> bool:
        """Only a prediction on the user's own questions can do without."""
        return not (self._predicts and split == "test" and (self.files[split] or self.root))

    def _unscored(self, episode: Episode, truths: Sequence[str]) -> dict[str, None]:
        """For a prediction's record: a question with no true answer has no score."""
        is_open = not (truths or self._needs_answers("test"))
        scores = episode.outcome.keys() - {"steps", "declined"}
        return dict.fromkeys(sorted(scores) if is_open else ())

    def _keeps(self, format_1_id: str, split: Split) -> bool:
        """Whether a task has that id. A resumed run must find it in its replay by the same one."""
        is_published = self.root is None and not self._is_from_file(split)
        return is_published or (split != "test" and format_1_id in self._stored)

    def _is_from_file(self, split: Split) -> bool:
        return bool(self.files[split] or (split == "valid" and self.files["train"]))
