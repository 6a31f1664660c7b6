"""A user's folder of games, in any of three layouts."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lit_rl.core.errors import UserError, require
from lit_rl.core.splits import Split

from .game_files import game_files, is_other_json
from .games import STORY_SUFFIXES, GameEntry, read_game

_FOLDER_NAMES: dict[Split, re.Pattern[str]] = {
    "train": re.compile(r"train(ing)?(_\d+|[_-]games)?", re.I),
    "valid": re.compile(r"(val|valid|validation|dev)([_-]games)?", re.I),
    "test": re.compile(r"test(ing)?([_-]games)?", re.I),
}
_HELD_OUT_ONE_IN = 10


class _SplitGames(NamedTuple):
    kept: list[GameEntry]
    left_out: Counter[str]


class GameFolder:
    """Games in train/valid/test folders, in GATA's rl.0.2 layout, or in one flat folder.

    A split without a folder of its own is held out of the training games, by a hash of each
    game's content, so that file names do not matter.

    Args:
        root: The folder.
        train_count: Of folders such as train_20 and train_100, the nearest to this is taken.
        level_of: The level of a game, by its path within the folder. Empty if it has none.
        levels: Those to keep, in a folder that has any of them.
    """

    def __init__(
        self,
        root: Path,
        train_count: int,
        level_of: Callable[[Path], str] = lambda path: "",
        levels: Sequence[str] = (),
    ) -> None:
        require(root.exists(), f"{root}: no such folder")
        self._root, self._levels, self._train_count = root, levels, train_count
        self._level_of = level_of
        self._read: dict[Split, _SplitGames] = {}

    def games(self, split: Split) -> list[GameEntry]:
        """All of a flat folder is its test split: the caller leaves out what an agent has seen."""
        if split != "train" and split in self._folders:
            return self._games_of(split).kept
        require(
            not self._folders or "train" in self._folders,
            f"{self._root}: has a {next(iter(self._folders), '')} folder but no train folder",
        )
        games = self._games_of("train").kept
        if split == "test" and not self._folders:
            return games
        missing = [name for name in ("valid", "test") if name not in self._folders]
        if len(games) <= len(missing):
            warnings.warn(f"{self._place('train')} has too few games to hold any out", stacklevel=2)
            return games
        return _deal(games, missing)[split]

    def left_out(self, split: Split) -> dict[str, int]:
        """What a folder loses is counted with its split, and a flat one's also with the test."""
        if not self._folders:
            return {} if split == "valid" else dict(self._games_of("train").left_out)
        counts = self._games_of(split).left_out if split in self._folders else Counter()
        used = [folder for folders in self._folders.values() for folder in folders]
        for path in self._files if split != "valid" else ():
            if not any(map(path.is_relative_to, used)):
                is_sized = any(map(_split_of, path.relative_to(self._root).parents))
                reason = "in a folder of another size" if is_sized else "outside the split folders"
                if (split == "train" or not is_sized) and _may_be_game(path):
                    counts = counts + Counter([reason])
        return dict(counts)

    def check(self) -> None:
        """Read every split, so that a bad file shows before training and not after it."""
        for split in self._folders:
            self._games_of(split)

    @cached_property
    def _files(self) -> list[Path]:
        return game_files(self._root)

    @cached_property
    def _folders(self) -> dict[Split, list[Path]]:
        """Those in the root, unless none has a game. Deeper ones count if they include training."""
        found: dict[Split, set[Path]] = defaultdict(set)
        for path in self._files:
            parents = reversed(path.relative_to(self._root).parents[:-1])
            named = ((split, parent) for parent in parents if (split := _split_of(parent)))
            if first := next(named, None):
                split, folder = first[0], self._root / first[1]
                if folder not in found.get(split, ()) and _may_be_game(path):
                    found[split].add(folder)
        is_in_root = any(path.parent == self._root for paths in found.values() for path in paths)
        if not is_in_root and "train" not in found:
            return {}
        for path in self._root.iterdir():  # An empty one is a mistake, and no call to hold out.
            if (named_split := _split_of(path)) and path.is_dir() and is_in_root:
                found.setdefault(named_split, {path})
        return {
            split: _nearest_in_size(found[split], self._train_count)
            for split in _FOLDER_NAMES
            if split in found
        }

    def _place(self, split: Split) -> Path:
        return self._folders.get(split, [self._root])[0]

    def _games_of(self, split: Split) -> _SplitGames:
        if split not in self._read:
            folders = self._folders.get(split, [self._root])
            paths = [path for path in self._files if any(map(path.is_relative_to, folders))]
            self._read[split] = self._read_games(paths, self._place(split))
        return self._read[split]

    def _read_games(self, paths: list[Path], place: Path) -> _SplitGames:
        levels = {path: self._level_of(path.relative_to(self._root)) for path in paths}
        has_levels = any(level in self._levels for level in levels.values())
        if any(levels.values()) and not has_levels:
            warnings.warn(f"{place} has none of --data.levels: using all it has", stacklevel=2)
        stems = Counter(path.stem for path in paths)
        games: dict[str, GameEntry] = {}
        left_out: Counter[str] = Counter()
        for path, level in levels.items():
            if has_levels and level not in self._levels:
                left_out["of other levels"] += bool(level) or _may_be_game(path)
            elif path.suffix.lower() in STORY_SUFFIXES and path != self._root:
                left_out["story file without its .json"] += 1
            else:
                name = path.relative_to(self._root).as_posix() if stems[path.stem] > 1 else ""
                try:
                    game = read_game(path, level, name)
                except UserError:
                    if path != self._root and is_other_json(path):
                        continue
                    raise
                if not game.can_be_won:
                    left_out["without a quest to win"] += 1
                elif games.setdefault(game.task.id, game) is not game:
                    left_out["copy of another game"] += 1
        causes = "".join(f"; {reason}: {count}" for reason, count in (+left_out).items())
        require(bool(games), f"{place}: holds no TextWorld games that can be scored{causes}")
        if endless := [game for game in games.values() if not game.has_maximum]:
            warnings.warn(
                f"{len(endless)} of the games in {place}, such as {endless[0].task.name}, have no "
                "finite, positive maximum: each scores 1 if it is won, and else 0",
                stacklevel=2,
            )
        return _SplitGames(list(games.values()), +left_out)


def _split_of(folder: Path) -> Split | None:
    names = _FOLDER_NAMES.items()
    return next((split for split, pattern in names if pattern.fullmatch(folder.name)), None)


def _may_be_game(path: Path) -> bool:
    return path.suffix.lower() in STORY_SUFFIXES or not is_other_json(path)


def _nearest_in_size(folders: Iterable[Path], count: int) -> list[Path]:
    """Of train_1, train_20 and train_100, those whose number is nearest to `count`."""
    sizes = {path: int(re.sub(r"\D", "", path.name) or count) for path in sorted(folders)}
    nearest = min(sizes.values(), key=lambda size: abs(size - count))
    return [path for path, size in sizes.items() if size == nearest]


def _deal(games: list[GameEntry], held_out: list[str]) -> dict[str, list[GameEntry]]:
    """About a tenth of the games to each held-out split, and at least one to every split."""
    names = dict(enumerate(held_out))
    splits: dict[str, list[GameEntry]] = {name: [] for name in ("train", *held_out)}
    for game in sorted(games, key=lambda game: game.task.id):
        splits[names.get(int(game.world_id, 16) % _HELD_OUT_ONE_IN, "train")].append(game)
    for split in splits.values():
        if not split:
            split.append(max(splits.values(), key=len).pop())
    return splits
