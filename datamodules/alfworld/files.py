"""ALFWorld's files: one game, a folder of them through a cache, and people's goals."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lit_rl.core.digests import digest
from lit_rl.core.errors import UserError, require
from lit_rl.io import limits
from lit_rl.io.files import cache_dir, existing, expanded, read_json, write_text

from .engine import VERSION, AlfworldGame
from .pddl import read_problem
from .rules import read_rules
from .scene import Scene, TaskType, Wording

GAME, ANNOTATIONS = "game.tw-pddl", "traj_data.json"

_PARTS = "pddl_domain", "grammar", "pddl_problem"
_UNSUPPORTED = "movable", "Sliced"  # ALFWorld passes over trials with these in their paths.


@dataclass(frozen=True)
class GameFile:
    """A game that has been read or generated. The cache holds these fields.

    Args:
        id: A digest of its scene.
        task_type: That of its goal.
        objective: The goal's sentence.
        wording: The file's own.
        data: Its scene as JSON, which is parsed when the game is first played.
    """

    id: str
    task_type: TaskType
    objective: str
    wording: Wording
    data: str

    @classmethod
    def of(cls, scene: Scene, objective: str, wording: Wording = "put") -> "GameFile":
        data = json.dumps(scene.plain(), separators=(",", ":"), sort_keys=True)
        return cls(f"alfworld-{digest(data)}", scene.goal.task_type, objective, wording, data)

    @cached_property
    def scene(self) -> Scene:
        return Scene.of(json.loads(self.data))

    def start(self, wording: Wording | None = None) -> AlfworldGame:
        return AlfworldGame(self.scene, self.objective, wording or self.wording)


def load_game(path: str | Path, wording: Wording | None = None) -> AlfworldGame:
    """Start the game of a `.tw-pddl` file, in its own wording or in the one given."""
    require(wording in (None, "put", "move"), f"wording must be put or move, not {wording!r}")
    return read_game(expanded(path)).start(wording)


def read_game(path: Path) -> GameFile:
    return _parsed(path, _document(path))


def game_paths(folder: Path) -> list[Path]:
    """The games that ALFWorld would look at, in the order in which it finds them."""
    require(folder.is_dir(), f"{folder}: no such folder")
    paths = []
    for parent, _, names in os.walk(folder, topdown=False, onerror=_refuse, followlinks=True):
        inner = parent[len(str(folder)) :]
        if not any(mark in inner for mark in _UNSUPPORTED):
            paths += [Path(parent, name) for name in (GAME, f"{GAME}.gz") if name in names][:1]
    return paths


def read_folder(folder: Path) -> dict[Path, GameFile | None]:
    """In the order of `game_paths`. A game that is not marked as solvable is None."""
    paths = game_paths(folder)
    found = _through_cache(folder, "games", paths, _solvable_fields)
    return {path: fields and GameFile(**fields) for path, fields in zip(paths, found, strict=True)}


def human_goals(folder: Path, games: Sequence[Path]) -> dict[Path, list[str]]:
    """For each game, the goals that ALFRED's crowd workers wrote."""
    paths = []
    for game in games:
        path = existing(game.with_name(ANNOTATIONS))
        require(
            path is not None, f"{game.parent}: has no {ANNOTATIONS}, which holds people's goals"
        )
        paths += [path] if path else []
    return dict(zip(games, _through_cache(folder, "goals", paths, _sentences), strict=True))


def _document(path: Path) -> dict[str, Any]:
    document = read_json(path, most=limits.DOCUMENT_BYTES)
    require(isinstance(document, dict), f"{path}: not an ALFWorld game: it is no JSON object")
    return dict(document)


def _parsed(path: Path, document: dict[str, Any]) -> GameFile:
    missing = [part for part in _PARTS if not isinstance(document.get(part), str)]
    require(not missing, f"{path}: not an ALFWorld game: it has no {', '.join(missing)}")
    domain, grammar, problem = (document[part] for part in _PARTS)
    try:
        objective, wording, sinks = read_rules(domain, grammar)
        return GameFile.of(read_problem(problem, sinks), objective, wording)
    except ValueError as error:
        raise UserError(f"{path}: {error}") from error


def _solvable_fields(path: Path) -> dict[str, Any] | None:
    document = _document(path)
    is_game = all(part in document for part in _PARTS)
    return None if is_game and not document.get("solvable") else vars(_parsed(path, document))


def _sentences(path: Path) -> list[str]:
    document = read_json(path, most=limits.DOCUMENT_BYTES)
    try:
        written = [entry["task_desc"].split() for entry in document["turk_annotations"]["anns"]]
    except (LookupError, TypeError, AttributeError):
        raise UserError(f"{path}: has no turk_annotations with a task_desc each") from None
    return [" ".join(words) for words in written if words]


def _through_cache(
    folder: Path, kind: str, paths: Sequence[Path], read: Callable[[Path], Any]
) -> list[Any]:
    """`read` of each file. Only those that changed since the last time are read again."""
    cache = cache_dir() / f"alfworld-v{VERSION}" / f"{kind}-{digest(str(folder.resolve()))}.json"
    known: dict[str, Any] = {}
    with suppress(UserError):  # It is made again if it is missing or damaged.
        known = read_json(cache)
    keys = [*map(_stamp, paths)]
    found = {
        key: known[key] if key in known else read(p) for key, p in zip(keys, paths, strict=True)
    }
    if found.keys() - known.keys():
        with suppress(OSError):  # A read-only cache costs only time.
            write_text(cache, json.dumps(found))
    return [found[key] for key in keys]


def _stamp(path: Path) -> str:
    try:
        facts = path.stat()
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from error
    return digest(str(path.parts[-3:]), str((facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)))


def _refuse(error: OSError) -> None:
    raise UserError(f"{error.filename}: {error.strerror}")
