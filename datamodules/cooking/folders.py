"""A user's folder of games, in any of three layouts."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path

from lit_rl.core.errors import require

from .games import GameEntry, read_game
from .options import RL_LEVELS, GameOptions, level_name
from .seeds import Split

_FOLDER_NAMES = {
    "train": re.compile(r"train(?:ing)?(?:_(\d+))?", re.I),
    "valid": re.compile(r"val|valid|validation|dev", re.I),
    "test": re.compile(r"test|testing", re.I),
}
_LEVEL_FOLDER = re.compile(r"difficulty_level_(\d+)")
_HELD_OUT_ONE_IN = 10


class GameFolder:
    """Games in train/valid/test folders, in GATA's rl.0.2 layout, or in one flat folder.

    A split without a folder of its own is held out of the training games, by a hash of each
    game's content, so that neither file names nor further games move a game between splits.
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
        """For "test" with no folder, every game: the caller leaves out those an agent has seen."""
        if split != "train" and split in self._folders:
            return self._games_in(self._folders[split])
        pool = self._folders.get("train", self._root)
        if self._folders and "train" not in self._folders:
            require(False, f"{self._root}: has no {split} folder, and no train folder")
        games = self._games_in(pool)
        if split == "test":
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
    """One file a game, its JSON if it has one. Hidden files and archive litter are skipped."""
    if folder.is_file():
        return [folder]
    found: dict[Path, Path] = {}
    for suffix in (".ulx", ".z8", ".json"):
        for path in folder.rglob(f"*{suffix}"):
            parts = path.relative_to(folder).parts
            if path.is_file() and not any(part.startswith((".", "__MACOSX")) for part in parts):
                found[path.with_suffix("")] = path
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
