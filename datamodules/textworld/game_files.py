"""Finds the TextWorld games among whatever else lies in a folder."""

import os
import re
from pathlib import Path

from lit_rl.core.errors import UserError
from lit_rl.io import limits
from lit_rl.io.files import read_json

from .games import GAME_KEYS, STORY_SUFFIXES

_LITTER = (".", "__MACOSX")
_HEAD = 4096
_KEY = re.compile(rb'"([ !#-~]+)"\s*:')


def game_files(root: Path) -> list[Path]:
    """A file for each possible game: its JSON if it has one, or else its story file."""
    if not root.is_dir():
        return [root]
    found: dict[Path, Path] = {}
    visited = set()
    for parent, subfolders, names in os.walk(root, onerror=_refuse, followlinks=True):
        here = Path(parent)
        if here.resolve() in visited:
            subfolders.clear()
            continue
        visited.add(here.resolve())
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(_LITTER))
        for suffix in (*STORY_SUFFIXES, ".json"):
            for name in names:
                if name.lower().endswith(suffix) and not name.startswith(_LITTER):
                    found[(here / name).with_suffix("")] = here / name
    return sorted(found.values())


def is_other_json(path: Path) -> bool:
    """Whether a JSON file is plainly something else than a game, whole or damaged."""
    if any(path.with_suffix(suffix).exists() for suffix in (*STORY_SUFFIXES, ".ni")):
        return False
    try:
        document = read_json(path, most=limits.DOCUMENT_BYTES)
    except UserError:  # It may be JSON Lines, or a data set, or a game that was cut off.
        return _has_other_keys(path)
    return not isinstance(document, dict) or len(GAME_KEYS & set(document)) < 2


def _has_other_keys(path: Path) -> bool:
    """Whether its start has keys, and none of a game's. `version` could be anything's."""
    try:
        with path.open("rb") as file:
            keys = {key.decode() for key in _KEY.findall(file.read(_HEAD))} - {"version"}
    except OSError:
        return False
    return bool(keys) and not keys & GAME_KEYS


def _refuse(error: OSError) -> None:
    raise UserError(f"{error.filename}: {error.strerror}")
