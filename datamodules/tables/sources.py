"""Where each split's questions come from."""

import warnings
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Literal

from lit_rl.core.errors import require
from lit_rl.core.splits import SPLITS, Split
from lit_rl.io.downloads import fetch_folder
from lit_rl.io.files import cache_dir

from . import builtin, user_questions, wikisql, wtq
from .examples import TableQuestion
from .user_tables import Reader

Dataset = Literal["wtq", "wikisql", "builtin"]

ARCHIVES = {
    "wtq": "https://github.com/ppasupat/WikiTableQuestions/releases/download/v1.0.2/"
    "WikiTableQuestions-1.0.2-compact.zip",
    "wikisql": "https://github.com/salesforce/WikiSQL/raw/master/data.tar.bz2",
}
SHA256 = {
    "WikiTableQuestions-1.0.2-compact.zip": (
        "7c9ca7cc1ccd75fe4be0255b44be63f7b566761005f4ee6ce67e51c129d8b085"
    ),
    "data.tar.bz2": "755c728ab188e364575705c8641f3fafd86fb089cb8b08e8c03f01832aae0881",
}
"""As other projects record them for the same addresses. The makers state none."""


class Sources:
    """The arguments are `TableData`'s. A folder's layout says what it holds."""

    def __init__(
        self,
        dataset: Dataset,
        root: Path | None,
        files: Mapping[Split, Path | None],
        table: Path | None,
        reader: Reader,
    ) -> None:
        self._reader = reader
        self._dataset, self._given_root, self._files, self._table = dataset, root, files, table
        self.left_out: dict[Split, dict[str, int]] = {}
        """Of the files that were read. One that also validates counts under training."""

    def questions(self, split: Split, needs_answers: bool) -> list[TableQuestion]:
        path = self._file(split)
        if not (path and _is_users(path)):
            self._refuse_unused_options()
        if path:
            if _is_users(path):
                found = self._read_users(path, split, needs_answers)
            else:
                found = wtq.read_questions(path.parent.parent, _stem(path))
            if split == "test" or self._file("train") != self._file("valid"):
                return found
            require(len(found) > 1, f"{path}: one question cannot be split: add --data.valid")
            return user_questions.held_out(found, split == "valid")
        if self._root is None:
            return builtin.questions(split)
        if wtq.is_layout(self._root):
            return wtq.read_questions(self._root, wtq.FILES[split])
        return self._wikisql.questions(split)

    def users_training_questions(self) -> Iterator[TableQuestion]:
        for path in dict.fromkeys(map(self._file, SPLITS[:2])):
            if path and path.is_file() and _is_users(path):
                yield from user_questions.read_questions(path, self._table, self._reader).questions

    def name(self, split: Split) -> str:
        if path := self._file(split):
            return path.name
        if self._root is None:
            return "builtin"
        if wtq.is_layout(self._root):
            is_official = wtq.canonical_file(self._root, wtq.FILES[split])
            return wtq.FILES[split] + ", with canonical answers by rule" * (not is_official)
        is_split = wikisql.is_split_by_table(self._root)
        return "wikisql" + ", its training set split by table" * is_split

    def _read_users(self, path: Path, split: Split, needs_answers: bool) -> list[TableQuestion]:
        found, skipped, uses_table = user_questions.read_questions(
            path, self._table, self._reader, needs_answers
        )
        if skipped and not (split == "valid" and path == self._file("train")):
            self.left_out[split] = {"line taken for a total or a footnote": skipped}
        if self._table and not uses_table:
            cause = f"{path}: every question names its table, so --data.table is not used"
            is_for_others = self._given_root or {*self._files.values()} - {path, None}
            require(bool(is_for_others), cause)
            warnings.warn(cause, stacklevel=1)
        return found

    def _refuse_unused_options(self) -> None:
        root = self._given_root
        is_read = any(path and _is_users(path) for path in self._files.values()) or (
            root and not (wtq.is_layout(root) or wikisql.is_layout(root))
        )
        for name, value in ({"table": self._table} | self._reader._asdict()).items():
            require(
                value is None or bool(is_read),
                f"--data.{name} is for a file of your own questions: add --data.train or "
                f"--data.test, or set it to null",
            )

    def _file(self, split: Split) -> Path | None:
        """Of the user's own questions."""
        root = self._given_root
        if path := self._files[split]:
            return path
        if split == "valid" and self._files["train"] and root is None:
            return self._files["train"]
        if root is None or wtq.is_layout(root) or wikisql.is_layout(root):
            return None
        require(root.is_dir(), f"{root}: is no folder")
        if path := user_questions.in_folder(root, split):
            return path
        require(
            split == "valid",
            f"{root}: holds neither data/ and csv/, nor {split}.tables.jsonl, "
            f"nor a file of questions named {split}",
        )
        return self._file("train")

    @cached_property
    def _root(self) -> Path | None:
        if self._given_root is not None or self._dataset == "builtin":
            return self._given_root
        return _downloaded(self._dataset)

    @cached_property
    def _wikisql(self) -> wikisql.WikiSql:
        assert self._root is not None
        return wikisql.WikiSql(self._root)


def _is_users(path: Path) -> bool:
    """Whether it is no file of WikiTableQuestions."""
    is_official = wtq.is_layout(path.parent.parent) and path.parent.name == "data"
    return not (is_official and path.name.removesuffix(".gz").endswith(".tsv"))


def _stem(path: Path) -> str:
    return path.name.removesuffix(".gz").removesuffix(".tsv")


def _downloaded(dataset: str) -> Path:
    folder, url = cache_dir() / dataset, ARCHIVES[dataset]
    is_layout = wtq.is_layout if dataset == "wtq" else wikisql.is_layout
    if not folder.exists():
        fetch_folder({url: SHA256.get(url.rpartition("/")[2])}, folder)
    found = next(filter(is_layout, (folder, *sorted(folder.glob("*/")))), None)
    require(found is not None, f"{folder}: does not hold {dataset}: delete it, to download anew")
    return found or folder
