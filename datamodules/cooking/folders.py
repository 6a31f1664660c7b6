"""A user's folder of games, in any of three layouts."""

import os
import re
import warnings
from collections.abc import Sequence
from pathlib import Path

from lit_rl.core.errors import require
from lit_rl.core.splits import Split

from .games import GameEntry, read_game
from .options import RL_LEVELS, GameOptions, level_name

_FOLDER_NAMES = {
    "train": re.compile(r"train(?:ing)?(?:_(\d+))?", re.I),
    "valid": re.compile(r"val|valid|validation|dev", re.I),
    "test": re.compile(r"test|testing", re.I),
}
_LEVEL_FOLDER = re.compile(r"difficulty_level_(\d+)")
_HELD_OUT_ONE_IN = 10
_LITTER = (".", "__MACOSX")


class GameFolder:
    """Games in train/valid/test folders, in GATA's rl.0.2 layout, or in one flat folder.

    A split without a folder of its own is held out of the training games, by a hash of each
    game's content, so that file names do not matter.
    """

    def __init__(self, root: Path, levels: Sequence[GameOptions], train_count: int) -> None:
        require(root.exists(), f"{root}: no such folder")
        self._root, self._levels = root, levels
        subfolders = (
            sorted(path for path in root.iterdir() if path.is_dir()) if root.is_dir() else []
        )
        self._folders: dict[str, Path] = {}
        for split, pattern in _FOLDER_NAMES.items():
            if matching := [path for path in subfolders if pattern.fullmatch(path.name)]:
                self._folders[split] = _nearest_in_size(matching, train_count)
        self._read: dict[Path, list[GameEntry]] = {}

    def games(self, split: Split) -> list[GameEntry]:
        """All of a flat folder is its test split: the caller leaves out what an agent has seen."""
        if split != "train" and split in self._folders:
            return self._games_in(self._folders[split])
        require(
            not self._folders or "train" in self._folders,
            f"{self._root}: has a {next(iter(self._folders), '')} folder but no train folder",
        )
        pool = self._folders.get("train", self._root)
        games = self._games_in(pool)
        if split == "test" and not self._folders:
            return games
        missing = [name for name in ("valid", "test") if name not in self._folders]
        if len(games) <= len(missing):
            warnings.warn(f"{pool} has too few games to hold any out", stacklevel=2)
            return games
        return _deal(games, missing)[split]

    def check(self) -> None:
        """Read every split, so that a bad file shows before training and not after it."""
        for folder in self._folders.values():
            self._games_in(folder)

    def _games_in(self, folder: Path) -> list[GameEntry]:
        if folder not in self._read:
            paths = _game_files(folder)
            require(bool(paths), f"{folder}: holds no TextWorld games (.json or .z8 files)")
            levels = {path: _level(path.relative_to(self._root)) for path in paths}
            if any(level in self._levels for level in levels.values()):
                paths = [path for path in paths if levels[path] in self._levels]
            elif any(levels.values()):
                warnings.warn(f"{folder} has none of --data.levels: using all it has", stacklevel=2)
            games: dict[str, GameEntry] = {}
            for path in paths:
                level = levels[path]
                game = read_game(path, level_name(level) if level else "")
                games.setdefault(game.task.id, game)  # Copies count once.
            self._read[folder] = list(games.values())
        return self._read[folder]


def _nearest_in_size(folders: list[Path], count: int) -> Path:
    """Of train_1, train_20 and train_100, the one whose number is nearest to `count`."""
    return min(folders, key=lambda path: abs(int(re.sub(r"\D", "", path.name) or count) - count))


def _game_files(folder: Path) -> list[Path]:
    """One file a game, its JSON if it has one. Hidden files and lit-rl's own runs are skipped."""
    if folder.is_file():
        return [folder]
    found: dict[Path, Path] = {}
    visited = set()
    for parent, subfolders, names in os.walk(folder, followlinks=True):
        here = Path(parent)
        if here.resolve() in visited or (here != folder and "config.yaml" in names):
            subfolders.clear()
            continue
        visited.add(here.resolve())
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(_LITTER))
        for suffix in (".ulx", ".z8", ".json"):
            for name in names:
                if name.lower().endswith(suffix) and not name.startswith(_LITTER):
                    found[(here / name).with_suffix("")] = here / name
    return sorted(found.values())


def _level(path: Path) -> GameOptions | None:
    matches = filter(None, map(_LEVEL_FOLDER.fullmatch, path.parts))
    return next((RL_LEVELS.get(int(match[1])) for match in matches), None)


def _deal(games: list[GameEntry], held_out: list[str]) -> dict[str, list[GameEntry]]:
    """About a tenth of the games to each held-out split, and at least one to every split."""
    names = dict(enumerate(held_out))
    splits: dict[str, list[GameEntry]] = {name: [] for name in ("train", *held_out)}
    for game in sorted(games, key=lambda game: game.task.id):
        splits[names.get(int(game.task.id, 16) % _HELD_OUT_ONE_IN, "train")].append(game)
    for split in splits.values():
        if not split:
            split.append(max(splits.values(), key=len).pop())
    return splits
