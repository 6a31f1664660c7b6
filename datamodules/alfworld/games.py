"""ALFWorld's splits as tasks. It imports no torch, so Gymnasium's environment starts at once."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import cycle
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from lit_rl.acting import BatchedEnv
from lit_rl.core.errors import require
from lit_rl.core.records import Task
from lit_rl.core.splits import Split, split_seed, spread, task_counts
from lit_rl.io.data_options import comma_list, optional_path, require_choice

from . import rooms
from .download import VARIABLE, splits_folder
from .engine import VERSION, AlfworldGame
from .env import MAX_STEPS, AlfworldEnv
from .files import GameFile, human_goals, read_folder
from .scene import TaskType, Wording
from .search import Prior

Dataset = Literal["alfworld", "builtin", "local"]
TestSplit = Literal["valid_unseen", "valid_seen"]
Goals = Literal["template", "human", "both"]

_BUILTIN_COUNTS = {"train": 2400, "valid": 120, "test": 240}


class ListedGame(NamedTuple):
    name: str
    game: GameFile
    path: Path | None = None


class AlfworldGames:
    """ALFWorld's household games (Shridhar et al., 2021: https://arxiv.org/abs/2010.03768).

    Training plays `train`, and validation `valid_train`. As in ALFWorld, games that are not marked
    solvable are passed over, and so are trials with `movable` or `Sliced` in their path. Results
    record the split, the goals and the wording. Parsed files are cached until they change.

    Args:
        root: The folder that holds json_2.1.1/. By default it is $ALFWORLD_DATA, or else the games
            are downloaded.
        dataset: With builtin and no `root`, the games are small rooms of our own. So they are with
            local, unless $ALFWORLD_DATA is set. Neither downloads anything.
        test_split: The games of a test.
        goals: Whose sentence states a goal: the game's own template, or each of the people's.
        train_goals: The same for training and validation. By default it is `goals`.
        wording: put (`put X in/on Y`) or move (`move X to Y`, with named arrivals and `help`, as
            in releases since November 2024). By default a file plays in its own. A command in the
            other wording does nothing.
        task_types: Keep only these: place, look, clean, heat, cool or two.
        train_games: Keep only these training games. Each is a task's folder, a trial's, both, or
            an id, and may have wildcards.
        test_games: The same for the test.
        train_tasks: The most training games, evenly spread. By default there are all.
        valid_tasks: The most validation games.
        test_tasks: The most test games.
        max_steps: The step at which an episode is truncated.
    """

    def __init__(
        self,
        root: Path | None = None,
        dataset: Dataset = "alfworld",
        test_split: TestSplit = "valid_unseen",
        goals: Goals = "template",
        train_goals: Goals | None = None,
        wording: Wording | None = None,
        task_types: Sequence[TaskType] | TaskType = (),
        train_games: Sequence[str] | str = (),
        test_games: Sequence[str] | str = (),
        train_tasks: int | None = None,
        valid_tasks: int | None = None,
        test_tasks: int | None = None,
        max_steps: int = MAX_STEPS,
    ) -> None:
        require_choice("dataset", dataset, Dataset)
        require_choice("test_split", test_split, TestSplit)
        require_choice("goals", goals, Goals)
        require_choice("train_goals", train_goals or goals, Goals)
        require_choice("wording", wording or "put", Wording)
        for task_type in comma_list(task_types):
            require_choice("task_types", task_type, TaskType)
        require(max_steps > 0, f"max_steps must be positive, not {max_steps}")
        self.root, self.wording, self.max_steps = optional_path("root", root), wording, max_steps
        is_named = self.root is not None or (dataset == "local" and bool(os.environ.get(VARIABLE)))
        self.is_builtin = dataset != "alfworld" and not is_named
        require(
            not self.is_builtin or test_split == "valid_unseen",
            f"{test_split} is one of the official splits: add --data.dataset alfworld",
        )
        self._folders = {"train": "train", "valid": "valid_train", "test": test_split}
        self._goals = {"train": train_goals or goals, "valid": train_goals or goals, "test": goals}
        self._types = [
            t for t in get_args(TaskType) if t in comma_list(task_types) or not task_types
        ]
        self._patterns = {
            "train": comma_list(train_games),
            "valid": [],
            "test": comma_list(test_games),
        }
        self._counts = task_counts(train_tasks, valid_tasks, test_tasks)
        self._read: dict[Split, list[ListedGame]] = {}
        self._left_out: dict[Split, Counter[str]] = {}
        self._tasks: dict[Split, list[Task]] = {}
        self._by_id: dict[str, tuple[GameFile, str]] = {}

    def tasks(self, split: Split) -> list[Task]:
        """One for each game and sentence."""
        if split not in self._tasks:
            self._tasks[split] = self._make_tasks(split)
        return self._tasks[split]

    def left_out(self, split: Split) -> dict[str, int]:
        self._games(split)
        return dict(+self._left_out[split])

    def conditions_of(self, split: Split) -> dict[str, Any]:
        wordings = {self.wording or listed.game.wording for listed in self._games(split)}
        return {
            "games": "builtin" if self.is_builtin else self._folders[split],
            "goals": self._goals[split],
            "wording": " and ".join(sorted(wordings)),
            "engine": f"alfworld-v{VERSION}",
            "max_steps": self.max_steps,
        }

    def make_env(self, training: bool) -> BatchedEnv:
        return BatchedEnv(self.single_env)

    def single_env(self) -> AlfworldEnv:
        return AlfworldEnv(self.start, partial(getattr, self, "prior"), self.max_steps)

    def start(self, task: Task, wording: Wording | None = None) -> AlfworldGame:
        game, objective = self._by_id[task.id]
        return AlfworldGame(game.scene, objective, wording or self.wording or game.wording)

    @cached_property
    def prior(self) -> Prior:
        """Counted in the training games."""
        return Prior.counted(listed.game.scene for listed in self._games("train"))

    def teardown(self, stage: str) -> None:
        """There is nothing to close."""

    def _make_tasks(self, split: Split) -> list[Task]:
        games, goals, written = self._games(split), self._goals[split], {}
        if goals != "template":
            require(
                not self.is_builtin, "people's goals are for the official games: add --data.root"
            )
            paths = [listed.path for listed in games if listed.path]
            written = human_goals(self._splits_folder / self._folders[split], paths)
        tasks = []
        for name, game, path in games:
            people = written.get(path, []) if path else []
            sentences = {"": game.objective} if goals != "human" else {}
            sentences |= {f"/human-{n}": sentence for n, sentence in enumerate(people, start=1)}
            for ending, sentence in sentences.items():
                tasks.append(Task(game.id + ending, 0, game.task_type, name + ending))
                self._by_id[game.id + ending] = game, sentence
        return tasks

    def _games(self, split: Split) -> list[ListedGame]:
        if split in self._read:
            return self._read[split]
        self._left_out[split] = Counter()
        games = self._generate(split) if self.is_builtin else self._read_split(split)
        where = f"the {'built-in ' + split if self.is_builtin else self._folders[split]} games"
        games = [listed for listed in games if listed.game.task_type in self._types]
        require(bool(games), f"{where} have none of the task types {', '.join(self._types)}")
        if patterns := self._patterns[split]:
            for pattern in patterns:
                is_found = any(_matches(listed, pattern) for listed in games)
                require(is_found, f"{where} have none that is called {pattern}")
            games = [listed for listed in games if any(_matches(listed, p) for p in patterns)]
        self._read[split] = spread(games, self._counts[split])
        return self._read[split]

    def _generate(self, split: Split) -> list[ListedGame]:
        count = self._counts[split] or _BUILTIN_COUNTS[split]
        return [*map(partial(builtin_game, split), range(count), cycle(self._types))]

    def _read_split(self, split: Split) -> list[ListedGame]:
        folder, games = self._splits_folder / self._folders[split], dict[str, ListedGame]()
        for path, game in sorted(read_folder(folder).items()):
            if game is None or game.id in games:
                self._left_out[split]["copy of another game" if game else "not solvable"] += 1
            else:
                games[game.id] = ListedGame(path.parent.relative_to(folder).as_posix(), game, path)
        require(bool(games), f"{folder}: holds no solvable game.tw-pddl")
        return [*games.values()]

    @cached_property
    def _splits_folder(self) -> Path:
        return splits_folder(self.root)


def builtin_game(split: Split, number: int, task_type: TaskType) -> ListedGame:
    seed = split_seed(split, number)
    name = f"{task_type}/{seed}"
    game = replace(rooms.generate(seed, task_type), id=f"builtin-v{VERSION}/alfworld/{name}")
    return ListedGame(name, game)


def _matches(listed: ListedGame, pattern: str) -> bool:
    names = listed.game.id, listed.name, *listed.name.split("/")
    return any(fnmatchcase(name, pattern.strip("/ ")) for name in names)
