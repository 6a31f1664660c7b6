"""The LightningDataModule of QAit."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, get_args

import numpy as np

from lit_rl.acting import BatchedEnv
from lit_rl.core.digests import digest
from lit_rl.core.errors import require
from lit_rl.core.protocols import TaskSource
from lit_rl.core.records import Spec, Task
from lit_rl.core.splits import Split, split_seed, task_counts
from lit_rl.io.data_options import optional_path, require_choice
from lit_rl.loop import TaskDataModule
from lit_rl.metrics import OutcomeMeans

from .engine import VERSION
from .env import MAX_STEPS, QaitEnv
from .options import Kind, Map, Mode, Range, Setting, question_kind
from .questions import TOPICS
from .spec import check_spec, make_spec
from .wordings import Named, chosen_wordings, usual_wordings

_ENDLESS = 2**40


class QaitData(TaskDataModule):
    """Questions about generated houses, which an agent answers by search and experiment.

    The task is QAit (Yuan et al., 2019): https://arxiv.org/abs/1908.10909

    Args:
        questions: The kinds of question: one or several of location, existence and attribute.
        mode: faithful keeps the published task's shortcuts, and corrected removes them.
        map: random draws a floor plan for each world, and fixed is one of six rooms for all.
        rooms: The number of rooms, or a range [least,most]. The default is 2 to 12.
        entities: The number of entities for each room, or a range. Rooms count, and doors do not.
        train_rooms: The rooms of training worlds, if they are to differ. The fixed map ignores it.
        train_tasks: The size of a fixed training set of each kind. Its houses' sizes are evenly
            spread. With none, every episode has a fresh world. Each episode draws a new question
            either way.
        valid_tasks: The number of validation worlds of each kind, with one question each.
        test_tasks: The number of test worlds of each kind, with one question each.
        test_on: With train, the test questions are about the training set's worlds.
        max_steps: The step limit, which includes the answer.
        train_max_steps: The step limit while training, if it is to differ.
        vocabulary: A file with a word on each line, or a folder with word_vocab.txt. It must have
            the words of all commands and answers.
        word_vectors: Frozen vectors for the published encoder: a fastText or GloVe text file, or a
            .npy table with a row for each line of the vocabulary.
        wordings: varied has many for each question, and other ones in each split. published and
            plain have one. A YAML file maps topics to templates, with `{}` for the thing. The
            default is published in the faithful mode, and else varied.
    """

    def __init__(
        self,
        questions: Sequence[str] | str = "location",
        mode: Mode = "corrected",
        map: Map = "random",
        rooms: Range | int | None = None,
        entities: Range | int = (3, 6),
        train_rooms: Range | int | None = None,
        train_tasks: int | None = None,
        valid_tasks: int = 200,
        test_tasks: int = 500,
        test_on: Split = "test",
        max_steps: int = MAX_STEPS,
        train_max_steps: int | None = None,
        vocabulary: Path | None = None,
        word_vectors: Path | None = None,
        allow_seen: bool = False,
        wordings: Named | Path | None = None,
    ) -> None:
        super().__init__(allow_seen)
        names = questions.split(",") if isinstance(questions, str) else questions
        self.kinds = list(dict.fromkeys(question_kind(name.strip()) for name in names))
        require(len(self.kinds) > 0, "give at least one question type")
        self.setting = Setting(mode, map, rooms, entities)
        is_resized = map == "random" and train_rooms is not None
        self._training = Setting(mode, map, train_rooms, entities) if is_resized else self.setting
        self._counts = task_counts(train_tasks, valid_tasks, test_tasks)
        for name, limit in (("max_steps", max_steps), ("train_max_steps", train_max_steps)):
            require(limit is None or limit > 0, f"{name} must be positive, not {limit}")
        require_choice("test_on", test_on, Split)
        require(
            test_on != "train" or train_tasks is not None,
            "test_on train needs a fixed training set: give train_tasks",
        )
        self.train_tasks, self.test_on = train_tasks, test_on
        self.max_steps, self.train_max_steps = max_steps, train_max_steps or max_steps
        self._vocabulary = optional_path("vocabulary", vocabulary)
        self._word_vectors = optional_path("word_vectors", word_vectors)
        self.wordings = usual_wordings(mode) if wordings is None else wordings
        self._templates = chosen_wordings(self.wordings, mode)

    @cached_property
    def spec(self) -> Spec:
        spec = make_spec(self.kinds, self._templates["train"], self._vocabulary, self._word_vectors)
        return spec if self.wordings in ("published", "plain") else spec | TOPICS.plain()

    @property
    def conditions(self) -> dict[str, Any]:
        setting, wordings = self.setting, str(self.wordings)
        if wordings not in get_args(Named):  # A file is known by its content too.
            wordings = f"{Path(wordings).name}#{digest(repr(self._templates['test']))}"
        return {
            "games": "builtin",
            "questions": self.kinds,
            "mode": setting.mode,
            **({} if wordings == "plain" else {"wordings": wordings}),
            "map": setting.map,
            "rooms": list(setting.rooms),
            "entities": list(setting.entities),
            "train_tasks": self.train_tasks,
            "test_on": self.test_on,
            "engine": f"qait-v{VERSION}",
            "max_steps": self.max_steps,
        }

    def outcome_means(self) -> OutcomeMeans:
        return OutcomeMeans(by_group=["sufficient_information"])

    def tasks(self, split: Split) -> list[Task]:
        """The training split is empty if its worlds are endless."""
        source, count = self.test_on if split == "test" else split, self._counts[split] or 0
        return [self._task(kind, source, n) for kind in self.kinds for n in range(count)]

    def task_source(self) -> TaskSource:
        return _FreshQuestions(self)

    def make_env(self, training: bool) -> BatchedEnv:
        limit = self.train_max_steps if training else self.max_steps
        return BatchedEnv(partial(QaitEnv, limit, self._templates))

    def check_spec(self, spec: Spec, owner: str) -> None:
        check_spec(spec, owner)

    def _task(self, kind: Kind, split: Split, number: int) -> Task:
        """A fixed training set repeats with new questions. Its sizes are evenly spread."""
        games = self.train_tasks if split == "train" else None
        setting = self._training if split == "train" else self.setting
        if games is None:
            return setting.recipe(kind, split_seed(split, number)).task()
        question, game = divmod(number, games)
        size = (game + 0.5) / games
        return setting.recipe(kind, split_seed(split, game), size).task(question)


class _FreshQuestions(TaskSource):
    """All its randomness is the collector's, so it has no state of its own."""

    def __init__(self, data: QaitData) -> None:
        self._data = data

    def sample(self, count: int, rng: np.random.Generator) -> list[Task]:
        kinds = self._data.kinds
        draws = rng.integers([len(kinds), _ENDLESS], size=(count, 2)).tolist()
        return [self._data._task(kinds[kind], "train", number) for kind, number in draws]

    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        pass
