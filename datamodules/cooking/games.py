"""Generated games: by our generator, or by TextWorld's, made once and kept in the cache."""

import importlib.metadata
import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random

from lit_rl.core.errors import UserError, require_extra
from lit_rl.core.records import Task
from lit_rl.io.files import cache_dir, write_text

from ..textgame.env import EngineFailure
from ..textgame.layout import Dialect
from ..textworld.games import COOKING_TEMPLATES, GameEntry, read_game
from ..textworld_bridge.client import Worker
from . import generator
from .options import Foods, GameOptions, Level, level_name
from .recipes import RecipeStyle, rewritten

_CACHE_FORMAT = 1
_MAX_FAILED_SEEDS_IN_A_ROW = 200


def builtin_game(
    level: Level, foods: Foods, seed: int, styles: Sequence[RecipeStyle | None] = ()
) -> GameEntry:
    """Its recipe is in one of the `styles`. None, like no style at all, is TextWorld's list."""
    options = level.draw(seed)
    scenario = generator.generate(options, foods, seed)
    name = f"{level_name(options)}/{foods}/{seed}"
    rng = Random(name)
    if styles and (style := rng.choice(styles)):
        scenario = rewritten(scenario, style, rng)
    task = Task(f"builtin-v{generator.VERSION}/{name}", 0, level_name(level), name)
    kept = [e for e in scenario.layout.entities if e.kind != "food" or e.id == scenario.meal]
    names = frozenset(entity.name.lower() for entity in kept)
    return GameEntry(task, names, COOKING_TEMPLATES, scenario.walkthrough, scenario)


def in_older_dialect(game: GameEntry) -> GameEntry:
    """With the replies and rules of the games of First TextWorld Problems."""
    assert game.scenario is not None
    dialect = Dialect(inventory_is_admissible=False, inventory_in_lines=True)
    return game._replace(scenario=game.scenario._replace(dialect=dialect, competition_rules=True))


def textworld_games(
    worker: Worker, level: Level, foods: Foods, seeds: Iterable[int], count: int
) -> list[GameEntry]:
    """The games of the first `count` seeds on which TextWorld's generator does not fail."""
    require_extra("textworld", "making games with TextWorld's generator")
    foods = "train" if foods == "train-any" else foods  # TextWorld has no such split.
    version = importlib.metadata.version("textworld")
    folder = cache_dir() / f"games-v{_CACHE_FORMAT}" / f"textworld-{version}"
    games: list[GameEntry] = []
    announced, failed = False, 0
    for seed in seeds:
        if len(games) == count:
            break
        options = level.draw(seed)
        path = folder / str(options) / foods / f"{seed}.json"
        if not path.is_file() and not path.with_suffix(".failed").is_file():
            if not announced and count > 1:
                announced = True
                print(f"Making {count} {level} games with TextWorld in {folder}", file=sys.stderr)
            _make(worker, options, foods, seed, path)
        failed = 0 if path.is_file() else failed + 1
        if failed == _MAX_FAILED_SEEDS_IN_A_ROW:
            raise UserError(f"TextWorld cannot make {level} games with the {foods} foods")
        if not failed:
            name = f"{level_name(options)}/{foods}/{seed}"
            games.append(read_game(path, level_name(level), name))
    return games


def _make(worker: Worker, options: GameOptions, foods: Foods, seed: int, path: Path) -> None:
    settings = {**asdict(options), "split": None if foods == "all" else foods}
    try:
        document = worker.call("make_cooking_game", settings, seed)
    except EngineFailure as failure:
        raise UserError(f"cannot make the game {options} of seed {seed}. {failure}") from failure
    if document is None:
        write_text(path.with_suffix(".failed"), "TextWorld's generator fails on this seed.\n")
    else:
        write_text(path, json.dumps(document))
