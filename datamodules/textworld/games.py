"""TextWorld's game files, and what starts a game in our engine or in the real one."""

import hashlib
import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from lit_rl.core.display import printable
from lit_rl.core.errors import UserError, require, require_extra
from lit_rl.core.records import Task
from lit_rl.io import limits
from lit_rl.io.files import cache_dir, expanded, read_bytes, read_json
from lit_rl.text.commands import split_command

from ..cooking_engine.engine import CookingGame
from ..cooking_engine.reader import (
    OtherRulesError,
    is_cooking_game,
    read_scenario,
    read_walkthrough,
)
from ..cooking_engine.scenario import Scenario
from ..textgame.env import EngineFailure, Game
from ..textworld_bridge.client import RealGame, Worker

GAME_KEYS = frozenset({"world", "infos", "quests", "KB"})
STORY_SUFFIXES = ".ulx", ".z8"

COOKING_TEMPLATES = frozenset(
    {"look", "inventory", "take _ from _", "put _ on _", "insert _ into _"}
    | {f"{verb} _" for verb in ("go", "examine", "open", "close", "take", "drop", "eat", "drink")}
    | {f"{verb} _ with _" for verb in ("slice", "dice", "chop", "cook")}
    | {"prepare _"}
)
_COMMAND_IN_RULES = re.compile(r'^\s*[\w/]+\s*::\s*"([^"]+)"\s*::', re.M)
_DAMAGE = LookupError, ValueError, TypeError, AttributeError, OverflowError, StopIteration
_EVENTS = "win_events", "fail_events"
_STORY_VERSION, _STORY_LENGTH = 0, slice(0x1A, 0x1C)  # In a Z-machine file's header.


class GameEntry(NamedTuple):
    task: Task
    names: frozenset[str]
    """Of its rooms and things, in lower case. Not of its foods: test games have other ones."""
    templates: frozenset[str]
    """Of its commands, such as "take _ from _"."""
    walkthrough: tuple[str, ...]
    scenario: Scenario | None
    """None for a game that only real TextWorld can play."""
    path: Path | None = None
    """Its TextWorld JSON; None for a game of our generator."""
    world_id: str = ""
    """A hash of that file's world and objective. Games that differ only in quests share it."""
    can_be_won: bool = True
    has_maximum: bool = True
    """Whether its highest score is finite and positive."""


def read_game(path: str | Path, group: str = "", name: str = "") -> GameEntry:
    """Read a TextWorld game by its .json, or by a story file beside that."""
    path = expanded(path)
    require(path.exists(), f"{path}: no such file")
    if path.suffix.lower() in STORY_SUFFIXES:
        story, path = path, path.with_suffix(".json")
        require(path.is_file(), f"{story}: its TextWorld description {path.name} is not beside it")
    document = read_json(path, most=limits.DOCUMENT_BYTES)
    missing = sorted(GAME_KEYS - set(document if isinstance(document, dict) else ()))
    require(not missing, f"{path}: not a TextWorld game: it has no {', '.join(missing)}")
    with refusing_damage(f"{path}: cannot read this TextWorld game"):
        return _entry(document, path, group, name or path.stem)


@contextmanager
def refusing_damage(refusal: str) -> Iterator[None]:
    """Turns what JSON of the wrong shape raises into one line."""
    try:
        yield
    except _DAMAGE as error:
        cause = str(error) if type(error) is ValueError else f"missing or malformed data: {error!r}"
        raise UserError(f"{refusal}: {cause}") from error


def _entry(document: dict[str, Any], path: Path, group: str, name: str) -> GameEntry:
    world_id = _hash([document[key] for key in ("world", "infos", "objective")])
    task = Task(world_id, 0, group, name)
    kept = [info for _, info in document["infos"] if info["name"] and info["type"] != "f"]
    names = frozenset(info["name"].lower() for info in kept)
    entry = GameEntry(
        task, names, COOKING_TEMPLATES, read_walkthrough(document), None, path, world_id
    )
    story = path.with_suffix(".z8")
    if is_cooking_game(document):
        try:
            scenario = read_scenario(document)
        except ValueError as error:  # Real TextWorld plays it, if it can.
            if not isinstance(error, OtherRulesError) and not story.is_file():
                raise
        else:
            has_maximum = sum(quest.reward for quest in scenario.quests) > 0
            return entry._replace(scenario=scenario, has_maximum=has_maximum)
    if story.is_file():
        _check_story(story)
    require_extra("textworld", f"{path} is not a standard cooking game, so it")
    rules, quests = _COMMAND_IN_RULES.findall(document["KB"]["logic"]), document["quests"]
    return entry._replace(
        task=task._replace(id=world_id + _quests_suffix(document)),
        templates=frozenset(split_command(rule)[0] for rule in rules),
        can_be_won=any(quest["win_events"] for quest in quests),
        has_maximum=_has_maximum(quests),
    )


def _hash(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def _quests_suffix(document: dict[str, Any]) -> str:
    """Nothing for a generated game with one quest, which its objective states."""
    quests = document["quests"]
    if len(quests) == 1 and document["objective"] and "seeds" in (document.get("metadata") or ()):
        return ""
    return "-" + _hash(
        [
            [
                [[event["condition"]["preconditions"] for event in quest[key]] for key in _EVENTS],
                [quest["reward"], bool(quest.get("optional")), bool(quest.get("repeatable"))],
            ]
            for quest in quests
        ]
    )


def _has_maximum(quests: list[dict[str, Any]]) -> bool:
    paying = [quest for quest in quests if quest["reward"] > 0]
    penalties = [quest for quest in quests if quest["reward"] < 0 and not quest.get("optional")]
    is_endless = any(quest.get("repeatable") for quest in paying)
    return not is_endless and sum(quest["reward"] for quest in paying + penalties) > 0


def _check_story(story: Path) -> None:
    data = read_bytes(story, limits.DOCUMENT_BYTES)
    require(len(data) > 64 and data[_STORY_VERSION] == 8, f"{story}: not a Z-machine story file")
    require(len(data) >= 8 * int.from_bytes(data[_STORY_LENGTH]), f"{story}: the file is cut off")


class Launcher:
    """Starts games: in this process where it can, unless `real` asks for TextWorld."""

    def __init__(self, real: bool = False) -> None:
        self.real = real
        self.worker = Worker()
        self._compiled: dict[Path, Path] = {}

    def start(self, entry: GameEntry) -> Game:
        if entry.scenario is not None and not self.real:
            return CookingGame(entry.scenario)
        return RealGame(self.worker, self.story(entry), entry.walkthrough)

    def story(self, entry: GameEntry) -> Path:
        """The game's own story file, or else one compiled into the cache."""
        if entry.path is None:
            raise UserError("real TextWorld plays only TextWorld's files, not built-in games")
        if (story := entry.path.with_suffix(".z8")).is_file():
            _check_story(story)
            return story
        if entry.path not in self._compiled:
            self._compiled[entry.path] = self._compile(entry.path)
        return self._compiled[entry.path]

    def prepare(self, entries: Iterable[GameEntry]) -> None:
        """Compile now what `start` would, so that a failure shows before any game is played."""
        for entry in entries:
            if entry.path is not None and (self.real or entry.scenario is None):
                self.story(entry)

    def _compile(self, path: Path) -> Path:
        document = read_json(path)
        story = cache_dir() / "stories-v1" / f"{_hash(document)}.z8"
        if not story.is_file():
            if sys.stderr.isatty():
                print(printable(f"Compiling {path}"), file=sys.stderr)
            try:
                self.worker.call("compile", document, str(story.resolve()))
            except EngineFailure as failure:
                raise UserError(f"{path}: cannot be compiled. {failure}") from failure
        return story
