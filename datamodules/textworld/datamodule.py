"""The LightningDataModule of a folder of TextWorld games."""

from collections.abc import Collection, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

from lit_rl.acting import BatchedEnv
from lit_rl.core.errors import require, require_extra
from lit_rl.core.records import Spec, Task
from lit_rl.core.splits import Split
from lit_rl.io.files import expanded
from lit_rl.loop import TaskDataModule

from ..textgame.engine import VERSION
from ..textgame.env import Game, TextGameEnv
from .folders import GameFolder
from .games import GameEntry, Launcher
from .spec import make_spec

Engine = Literal["auto", "textworld"]


class TextWorldData(TaskDataModule):
    """Any games of TextWorld (Côté et al., 2018: https://arxiv.org/abs/1806.11532).

    Args:
        games: Their folder: flat, or with train, valid and test folders.
        engine: auto plays cooking games in this process; textworld plays all in the real engine.
        train_tasks: Of folders such as train_20 and train_100, the nearest to this is taken.
        train_max_steps: The step limit while training.
        max_steps: The step limit in validation and testing.
        vocabulary: A folder with word_vocab.txt and node_vocab.txt, as GATA has. By default the
            words and nodes are those of the training games.
        word_vectors: Frozen vectors for the GATA encoders: a fastText or GloVe text file, or a
            .npy table with a row for each line of word_vocab.txt.
        allow_seen: Also test on tasks that the agent was trained or validated on.
    """

    _generates = False
    """Whether a subclass has games without a folder."""

    def __init__(
        self,
        games: Path | None = None,
        engine: Engine = "auto",
        train_tasks: int = 100,
        train_max_steps: int = 50,
        max_steps: int = 100,
        vocabulary: Path | None = None,
        word_vectors: Path | None = None,
        allow_seen: bool = False,
    ) -> None:
        super().__init__(allow_seen)
        has_games = bool(games) or self._generates
        require(has_games, "name a folder of TextWorld games with --data.games DIR")
        require(min(train_max_steps, max_steps) > 0, "step limits must be positive")
        if engine == "textworld":
            require_extra("textworld", "--data.engine textworld")
        self.games = expanded(games) if games else None
        self.train_max_steps, self.max_steps = train_max_steps, max_steps
        self._folder = GameFolder(self.games, train_tasks) if self.games else None
        self._vocabulary, self._word_vectors = vocabulary, word_vectors
        self._launcher = Launcher(real=engine == "textworld")
        self._splits: dict[Split, list[GameEntry]] = {}
        self._by_id: dict[str, GameEntry] = {}

    @cached_property
    def spec(self) -> Spec:
        return make_spec(self._games("train"), self._vocabulary, self._word_vectors)

    @property
    def conditions(self) -> dict[str, Any]:
        in_process = not self._launcher.real and any(g.scenario for g in self._by_id.values())
        engine = f"cooking-v{VERSION}" if in_process else "textworld"
        return self._source() | {"engine": engine, "max_steps": self.max_steps}

    def tasks(self, split: Split) -> list[Task]:
        return [game.task for game in self._games(split)]

    def left_out(self, split: Split) -> dict[str, int]:
        return self._folder.left_out(split) if self._folder else {}

    def unseen_tasks(self, seen: Collection[str]) -> Sequence[Task]:
        return super().unseen_tasks({*seen, *self._seen_worlds(seen)})

    def make_env(self, training: bool) -> BatchedEnv:
        limit = self.train_max_steps if training else self.max_steps
        return BatchedEnv(partial(TextGameEnv, self._start, limit))

    def check(self, command: str, seen: Collection[str]) -> None:
        super().check(command, seen)
        if command == "fit" and self._folder:
            self._folder.check()
        for split in ("train", "valid") if command == "fit" else (self.judged,):
            self._launcher.prepare(self._games(split))

    def setup(self, stage: str) -> None:
        super().setup(stage)
        if stage in ("test", "predict") and self.trainer is not None:
            self._agent.seen_tasks |= self._seen_worlds(self._agent.seen_tasks)

    def teardown(self, stage: str) -> None:
        self._launcher.worker.close()

    def on_exception(self, exception: BaseException) -> None:
        """Lightning then calls no `teardown`."""
        self._launcher.worker.close()

    def _seen_worlds(self, seen: Collection[str]) -> set[str]:
        """An id without quests, as format 1 stored for every game, stands for any quests."""
        return {game.task.id for game in self._games("test") if game.world_id in seen}

    def _start(self, task: Task) -> Game:
        return self._launcher.start(self._by_id[task.id])

    def _games(self, split: Split) -> list[GameEntry]:
        if split not in self._splits:
            self._splits[split] = games = self._load(split)
            self._by_id |= {game.task.id: game for game in games}
        return self._splits[split]

    def _load(self, split: Split) -> list[GameEntry]:
        assert self._folder is not None
        return self._folder.games(split)

    def _source(self) -> dict[str, Any]:
        """The conditions that say which games these are."""
        return {"games": str(Path(self.games or "").absolute())}
