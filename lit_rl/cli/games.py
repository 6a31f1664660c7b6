"""Which game the options of `lit-rl play` name."""

import re
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, Protocol, get_args

from lit_rl.core.errors import require
from lit_rl.core.records import Spec, Task
from lit_rl.core.splits import split_seed
from lit_rl.datamodules.alfworld.env import MAX_STEPS as ALFWORLD_STEPS
from lit_rl.datamodules.alfworld.env import AlfworldEnv
from lit_rl.datamodules.alfworld.files import read_game as read_alfworld_game
from lit_rl.datamodules.alfworld.games import builtin_game as builtin_room
from lit_rl.datamodules.alfworld.scene import TaskType
from lit_rl.datamodules.cooking.games import builtin_game
from lit_rl.datamodules.cooking.options import level_options
from lit_rl.datamodules.imrc import builtin, engine
from lit_rl.datamodules.imrc.corpus import checked, read_corpus
from lit_rl.datamodules.imrc.documents import read_question
from lit_rl.datamodules.imrc.env import SearchEnv
from lit_rl.datamodules.imrc.records import PassageQuestion
from lit_rl.datamodules.java.env import JavaEnv
from lit_rl.datamodules.java.express import ExpressGames
from lit_rl.datamodules.java.science import ScienceGames
from lit_rl.datamodules.qait import spec as qait_spec
from lit_rl.datamodules.qait.engine import QaitGame
from lit_rl.datamodules.qait.env import MAX_STEPS, QaitEnv
from lit_rl.datamodules.qait.options import KINDS, Mode, Setting, question_kind
from lit_rl.datamodules.qait.wordings import named_wordings, usual_wordings
from lit_rl.datamodules.textgame.env import TextGameEnv
from lit_rl.datamodules.textworld.games import Launcher, read_game
from lit_rl.io.data_options import comma_list, require_choice
from lit_rl.io.files import expanded
from lit_rl.systems.imrc.idf import DocumentSpec
from lit_rl.text.specs import NameSpec, QuestionSpec, TopicSpec

_LEVEL = re.compile(r"(level-|rl-)?\d+|(recipe|take|go)\d+(\+\w+)*")
_QUESTION = re.compile(rf"qait/([\w-]*)|({'|'.join(KINDS)})")
_ROOM = re.compile(r"alfworld(?:/(\w*))?")
_JAVA = re.compile(r"(express|scienceworld)(?:/([\w-]*))?")
_ENVIRONMENT = re.compile(r"\w+(\.\w+)*(\.[A-Z]\w*|:\w[\w/.-]*)")
_COOKING_STEPS, _JAVA_STEPS = 100, {"express": 50, "scienceworld": 100}
_RULES = "mode", "map", "memory", "questions", "engine", "wording", "parameters"
"""The options that only some games take."""


class Playable(Protocol):
    opening: str
    score: float
    won: bool
    lost: bool

    def send(self, line: str) -> str: ...
    def admissible(self) -> tuple[str, ...]: ...


class ChosenGame(NamedTuple):
    task: Task
    start: Callable[[], Playable]
    make_env: Callable[[], Any]
    question: str = ""


def choose_game(options: Namespace, spec: Spec) -> ChosenGame:
    """A file wins over a generated game of the same name.

    Args:
        spec: Of the agent that plays, which is refused if it cannot. Empty for a person.
    """
    plays_text = not spec or NameSpec.fits(spec) or QuestionSpec.fits(spec)
    require(plays_text, f"{options.ckpt_path} plays no text game: use `lit-rl test`")
    require(options.seed >= 0, "--seed cannot be negative")
    name, path = options.game, expanded(options.game)
    is_file = path.exists()
    if options.question is not None or (name == "imrc" and not path.is_file()):
        _allow(options, "a document", "mode", "memory", "questions")
        return search_game(_document_question(options), options, spec)
    if not is_file and (match := _QUESTION.fullmatch(name)):
        _allow(options, "a question about a house", "mode", "map")
        return _house_question(match[2] or match[1], options, spec)
    if not is_file and _ENVIRONMENT.fullmatch(name):
        _allow(options, "an environment of yours")
        return _users_game(options)
    require(
        not QuestionSpec.fits(spec),
        f"{options.ckpt_path} was made for questions: try `lit-rl play qait/location` or `imrc`",
    )
    if ".tw-pddl" in path.name or (_ROOM.fullmatch(name) and not path.is_file()):
        _allow(options, "an ALFWorld game", "wording")
        return _alfworld_game(options)
    if not path.is_file() and (match := _JAVA.fullmatch(name)):
        _allow(options, f"a game of {match[1]}", "parameters")
        return _java_game(match[1], match[2] or "", options)
    _allow(options, "a TextWorld game", "engine")
    if not is_file and _LEVEL.fullmatch(name):
        entry = builtin_game(level_options(name), "test", split_seed("test", options.seed))
    else:
        entry = read_game(path)
    start = partial(Launcher(real=options.engine == "textworld").start, entry)
    make_env = partial(TextGameEnv, lambda task: start(), options.max_steps or _COOKING_STEPS)
    return ChosenGame(entry.task, start, make_env)


def search_game(question: PassageQuestion, options: Namespace, spec: Spec) -> ChosenGame:
    """Under the rules that the agent was trained with, unless the options change them."""
    engine.check_spec(spec, options.ckpt_path)
    rules = {"mode": options.mode, "memory": options.memory}
    given = {name: rule for name, rule in rules.items() if rule is not None}
    trained = (DocumentSpec.of(spec).rules if spec else None) or {}
    start = partial(engine.Search, question, engine.Rules(**trained | given))
    make_env = partial(SearchEnv, lambda task: start(), options.max_steps or engine.MAX_STEPS)
    return ChosenGame(Task(question.name, name=question.name), start, make_env, question.text)


def _document_question(options: Namespace) -> PassageQuestion:
    if options.question is not None:
        _allow(options, "a question of your own", "mode", "memory")
        return read_question(options.question, expanded(options.game))
    file = options.questions
    corpus = read_corpus(expanded(file)) if file else checked(builtin.entries("test"))
    questions: list[PassageQuestion] = list(chain.from_iterable(corpus.articles))
    require(0 <= options.seed < len(questions), f"--seed must be 0 to {len(questions) - 1}")
    return questions[options.seed]


def _house_question(kind: str, options: Namespace, spec: Spec) -> ChosenGame:
    """The test split's question of that number."""
    require(options.mode in (None, *get_args(Mode)), "a house's --mode is corrected or faithful")
    qait_spec.check_spec(spec, options.ckpt_path)
    setting = Setting(options.mode or "corrected", options.map or "random")
    task = setting.recipe(question_kind(kind), split_seed("test", options.seed)).task()
    is_plain = spec and not TopicSpec.fits(spec) and setting.mode == "corrected"
    wordings = named_wordings("plain" if is_plain else usual_wordings(setting.mode))
    start = partial(QaitGame.of, task, wordings)
    make_env = partial(QaitEnv, options.max_steps or MAX_STEPS, wordings)
    return ChosenGame(task, start, make_env, start().objective)


def _alfworld_game(options: Namespace) -> ChosenGame:
    """A file, or the built-in test room of that number."""
    if match := _ROOM.fullmatch(options.game):
        types = get_args(TaskType)
        task_type: Any = match[1] or types[options.seed % len(types)]
        require_choice("an ALFWorld task type", task_type, TaskType)
        name, game, _ = builtin_room("test", options.seed, task_type)
    else:
        path = expanded(options.game)
        name, game = path.absolute().parent.name, read_alfworld_game(path)
    start = partial(game.start, options.wording)
    make_env = partial(AlfworldEnv, lambda task: start(), None, options.max_steps or ALFWORLD_STEPS)
    return ChosenGame(Task(game.id, name=name), start, make_env)


def _java_game(world: str, name: Any, options: Namespace) -> ChosenGame:
    """The test split's game of that number."""
    given = comma_list(options.parameters or "")
    games: ExpressGames | ScienceGames
    if world == "express":
        pairs = [re.fullmatch(r"(\w+)\s*=\s*(-?\d+)", pair) for pair in given]
        require(all(pairs), "--parameters must be like numLocations=5,includeDoors=0")
        games = ExpressGames(name, {pair[1]: int(pair[2]) for pair in pairs if pair})
        task = games.task("test", options.seed)
    else:
        require(bool(name), "name a task, as in scienceworld/boil")
        games = ScienceGames([name], given, jvms=1)
        tasks = games.tasks("test", None)
        require(options.seed < len(tasks), f"--seed must be 0 to {len(tasks) - 1}")
        task = tasks[options.seed]
    start: Any = partial(games.start, games.pool.seat(0), task)
    make_env = partial(JavaEnv, lambda task: start(), options.max_steps or _JAVA_STEPS[world])
    return ChosenGame(task, start, make_env)


def _users_game(options: Namespace) -> ChosenGame:
    """The test split's task of that number."""
    from lit_rl.cli.users_world import UsersGame, users_data  # Only now, as it imports torch.

    data = users_data(options.game, options.ckpt_path, options.max_steps, options.seed + 1)
    task = data.tasks("test")[-1]
    return ChosenGame(task, lambda: UsersGame(data.adapter(), task), data.adapter)


def _allow(options: Namespace, game: str, *names: str) -> None:
    for name in _RULES:
        is_given = getattr(options, name) not in (None, "auto")
        require(name in names or not is_given, f"{game} takes no --{name}")
