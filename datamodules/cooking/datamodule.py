"""The LightningDataModule of cooking games, and of any other TextWorld games in a folder."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from lit_rl.acting import BatchedEnv
from lit_rl.core.errors import require, require_extra
from lit_rl.core.records import Spec, Task
from lit_rl.loop import TaskDataModule
from lit_rl.text.triples import EXIT, PLAYER

from ..textgame.engine import VERSION
from ..textgame.env import Game, TextGameEnv
from .folders import GameFolder
from .games import GameEntry, Launcher, builtin_game
from .options import Foods, level_name, level_options
from .seeds import Split, builtin_seeds, textworld_seeds
from .textworld_games import textworld_games

_STATE_NAMES = (
    *("open", "closed", "locked", "raw", "fried", "roasted", "grilled", "burned"),
    *("uncut", "sliced", "diced", "chopped", "consumed"),
)
_COMMON = 0.6
"""A name in fewer than this share of every level's training games gets no embedding of its own,
and nor does any food. So the agent learns to judge unknown names by their edges alone."""


@dataclass(frozen=True)
class SplitOptions:
    """The generated games of one split.

    Args:
        count: Games of each level.
        foods: TextWorld's split of the foods and their preparations.
    """

    count: int
    foods: Foods

    def __post_init__(self) -> None:
        require(self.count > 0, f"a split's count must be positive, not {self.count}")


class CookingData(TaskDataModule):
    """Cooking games from our generator, from TextWorld's, or from a folder.

    Args:
        levels: Each is 1 to 4 (GATA's paper), rl-1 to rl-10 (its rl.0.2 folders), or tw-make's
            options, such as recipe3+take3+go6+open+cook+cut+drop.
        generator: Ours (builtin), or real TextWorld's, which needs the textworld extra. With
            none, `games` must be given.
        games: A folder of TextWorld games to use instead of generating any: flat, with
            train/valid/test folders, or laid out as rl.0.2.
        engine: auto plays cooking games in this process; textworld plays all in the real engine.
        train: The training games.
        valid: The games that choose the best checkpoint.
        test: The games of `lit-rl test`.
        train_steps: The step limit while training.
        max_steps: The step limit in validation and testing.
    """

    def __init__(
        self,
        levels: Sequence[int | str] | int | str = (1, 2, 3, 4),
        generator: Literal["builtin", "textworld"] | None = "builtin",
        games: Path | None = None,
        engine: Literal["auto", "textworld"] = "auto",
        train: SplitOptions = SplitOptions(100, "train"),
        valid: SplitOptions = SplitOptions(20, "valid"),
        test: SplitOptions = SplitOptions(100, "test"),
        train_steps: int = 50,
        max_steps: int = 100,
        allow_seen: bool = False,
    ) -> None:
        super().__init__(allow_seen)
        levels = str(levels).split(",") if isinstance(levels, int | str) else levels
        require(len(levels) > 0, "give at least one level")
        require(bool(generator or games), "name a folder of TextWorld games with --data.games DIR")
        require(min(train_steps, max_steps) > 0, "step limits must be positive")
        if engine == "textworld":
            require_extra("textworld", "--data.engine textworld")
            require(
                games is not None or generator == "textworld",
                "--data.engine textworld cannot play built-in games: "
                "add --data.generator textworld or --data.games DIR",
            )
        self.levels = list(dict.fromkeys(map(level_options, levels)))
        self.generator, self.games = generator, games
        self.train_steps, self.max_steps = train_steps, max_steps
        self._options = {"train": train, "valid": valid, "test": test}
        self._folder = games and GameFolder(Path(games).expanduser(), self.levels, train.count)
        self._launcher = Launcher(real=engine == "textworld")
        self._splits: dict[Split, list[GameEntry]] = {}
        self._by_id: dict[str, GameEntry] = {}

    @cached_property
    def spec(self) -> Spec:
        games = self._games("train")
        groups = defaultdict(list)
        for game in games:
            groups[game.task.group].append(game)
        names = {PLAYER, EXIT, *_STATE_NAMES}
        for group in groups.values():
            counts = Counter(name for game in group for name in game.names)
            names |= {name for name, count in counts.items() if count >= _COMMON * len(group)}
        templates = {template for game in games for template in game.templates}
        return {"names": sorted(names), "templates": sorted(templates)}

    @property
    def conditions(self) -> dict[str, Any]:
        in_process = not self._launcher.real and any(g.scenario for g in self._by_id.values())
        source: dict[str, Any] = {"games": str(Path(self.games or "").expanduser().absolute())}
        if self.games is None:
            levels = [level_name(level) for level in self.levels]
            foods = {split: options.foods for split, options in self._options.items()}
            source = {"games": self.generator, "levels": levels, "foods": foods}
        engine = f"lit-rl-v{VERSION}" if in_process else "textworld"
        return source | {"engine": engine, "max_steps": self.max_steps}

    def tasks(self, split: Split) -> list[Task]:
        return [game.task for game in self._games(split)]

    def make_env(self, training: bool) -> BatchedEnv:
        limit = self.train_steps if training else self.max_steps
        return BatchedEnv(partial(TextGameEnv, self._start, limit))

    def check(self, command: str, seen: Collection[str]) -> None:
        super().check(command, seen)
        if command == "fit" and self._folder:
            self._folder.check()

    def _start(self, task: Task) -> Game:
        return self._launcher.start(self._by_id[task.id])

    def _games(self, split: Split) -> list[GameEntry]:
        if split not in self._splits:
            games = self._folder.games(split) if self._folder else self._generate(split)
            self._splits[split] = games
            self._by_id |= {game.task.id: game for game in games}
        return self._splits[split]

    def _generate(self, split: Split) -> list[GameEntry]:
        count, foods = self._options[split].count, self._options[split].foods
        games: list[GameEntry] = []
        for level in self.levels:
            if self.generator == "textworld":
                worker = self._launcher.worker
                games += textworld_games(worker, level, foods, textworld_seeds(split), count)
            else:
                seeds = islice(builtin_seeds(split), count)
                games += [builtin_game(level, foods, seed) for seed in seeds]
        return games
