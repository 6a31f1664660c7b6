"""Which game the options of `lit-rl play` name."""

import re
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lit_rl.core.errors import require
from lit_rl.core.records import Spec, Task
from lit_rl.core.splits import split_seed
from lit_rl.datamodules.cooking.games import Launcher, builtin_game, read_game
from lit_rl.datamodules.cooking.options import level_options
from lit_rl.datamodules.qait import spec as qait_spec
from lit_rl.datamodules.qait.engine import QaitGame
from lit_rl.datamodules.qait.env import MAX_STEPS, QaitEnv
from lit_rl.datamodules.qait.options import KINDS, Setting, question_kind
from lit_rl.datamodules.textgame.env import Game, TextGameEnv

_LEVEL = re.compile(r"(level-|rl-)?\d+|(recipe|take|go)\d+(\+\w+)*")
_QUESTION = re.compile(rf"qait/([\w-]*)|({'|'.join(KINDS)})")
_COOKING_STEPS = 100


class ChosenGame(NamedTuple):
    task: Task
    start: Callable[[], Game]
    make_env: Callable[[], TextGameEnv]
    check_spec: Callable[[Spec, str], None]
    """Refuses an agent that cannot play it."""
    question: str = ""


def choose_game(options: Namespace) -> ChosenGame:
    """A file wins over a generated game of the same name."""
    name, is_file = options.game, Path(options.game).exists()
    if not is_file and (match := _QUESTION.fullmatch(name)):
        return _question(match[2] or match[1], options)
    require(not (options.mode or options.map), "--mode and --map are for questions: qait/location")
    if not is_file and _LEVEL.fullmatch(name):
        entry = builtin_game(level_options(name), "test", options.seed)
    else:
        entry = read_game(Path(name))
    start = partial(Launcher(real=options.engine == "textworld").start, entry)
    make_env = partial(TextGameEnv, lambda task: start(), options.max_steps or _COOKING_STEPS)
    return ChosenGame(entry.task, start, make_env, _refuse_answerers)


def _question(kind: str, options: Namespace) -> ChosenGame:
    """The test split's question of that number."""
    require(options.engine == "auto", "TextWorld cannot play questions: leave out --engine")
    setting = Setting(options.mode or "corrected", options.map or "random")
    task = setting.recipe(question_kind(kind), split_seed("test", options.seed)).task()
    start, make_env = partial(QaitGame.of, task), partial(QaitEnv, options.max_steps or MAX_STEPS)
    return ChosenGame(task, start, make_env, qait_spec.check_spec, start().objective)


def _refuse_answerers(spec: Spec, owner: str) -> None:
    require("verbs" not in spec, f"{owner} was made for questions: try `lit-rl play qait/location`")
