"""The LightningDataModule of questions about tables."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any

from lit_rl.core.digests import digest
from lit_rl.core.errors import UserError, require
from lit_rl.core.records import Episode, Spec, Task
from lit_rl.core.splits import Split, spread, task_counts
from lit_rl.io.data_options import optional_path, require_choice
from lit_rl.io.word_files import word_spec
from lit_rl.systems.mapo.types import MOST_WORDS, ProgramSpec

from ..questions import QuestionData
from .env import TableEnv, draft_of
from .examples import Example
from .generated import generated_questions
from .language import VERSION, Dialect, Features, Language
from .plausibility import declined, why_declined
from .sources import Dataset, Sources
from .spec import checked_spec, fixed_fields
from .spellings import DateOrder, DecimalMark
from .user_tables import Reader
from .wording import stems
from .written import written_questions

_LEAST_COUNT, _MOST_WORDS, _MOST_EVERYDAY_WORDS = 5, 2000, 4000


class TableData(QuestionData):
    """Questions about tables, with their answers and no programs.

    `table`, `decimal`, `dates` and `encoding` are refused without questions of your own. A task of
    your own files gets another id when its question, table or answer changes.

    Args:
        dataset: WikiTableQuestions (wtq) or WikiSQL, downloaded on first use unless `root` holds
            it; or a small built-in set of invented tables.
        root: A folder in the layout of either set, or one with files named train, dev and test.
        train: A file of your own training questions, or one in WikiTableQuestions' `data/` folder.
        valid: A file of validation questions. With none, a tenth of `train` is held out.
        test: A file of test questions.
        table: The table of those of your questions that name none.
        decimal: The decimal mark of your tables, where their cells leave it open.
        dates: The order of day and month in your tables, where their cells leave it open.
        dialect: The paper's 23 functions (wtq), its 10 for WikiSQL, the 23 with three of ours
            (extended), or those with groups, ranks, ranges and yes or no (everyday). The default
            is extended, unless the data set is WikiSQL or everyday questions are added.
        expressions: The most expressions that a program may have.
        features: Our features (rich), or the paper's few. `blind` hides the question.
        triggers: The search tries only the functions that a word of the question calls for.
        train_tasks: Use only this many training questions, evenly spread over the split.
        valid_tasks: Use only this many validation questions.
        test_tasks: Use only this many test questions.
        word_vectors: A GloVe or fastText text file of frozen word embeddings.
        encoding: That of your files, such as cp1252. By default it is detected.
        generated: Add this many generated everyday questions to the training split, and a tenth
            as many to the validation split.
        written: Add the model-written everyday questions to those two splits.
        punish_extra_work: In training, a program earns nothing if it leaves a result unused.
    """

    def __init__(
        self,
        dataset: Dataset = "wtq",
        root: Path | None = None,
        train: Path | None = None,
        valid: Path | None = None,
        test: Path | None = None,
        table: Path | None = None,
        decimal: DecimalMark | None = None,
        dates: DateOrder | None = None,
        dialect: Dialect | None = None,
        expressions: int = 4,
        features: Features = "rich",
        triggers: bool = True,
        train_tasks: int | None = None,
        valid_tasks: int | None = None,
        test_tasks: int | None = None,
        word_vectors: Path | None = None,
        allow_seen: bool = False,
        encoding: str | None = None,
        generated: int = 0,
        written: bool = False,
        punish_extra_work: bool = True,
    ) -> None:
        super().__init__(dataset, root, (train, valid, test), allow_seen)
        require_choice("dataset", dataset, Dataset)
        if decimal is not None:
            require_choice("decimal", decimal, DecimalMark)
        if dates is not None:
            require_choice("dates", dates, DateOrder)
        require(generated >= 0, f"generated must be at least 0, not {generated}")
        if generated or written:
            require(
                dialect in (None, "everyday"),
                f"generated and written questions need the everyday dialect, not {dialect}",
            )
            dialect = "everyday"
        dialect = dialect or ("wikisql" if dataset == "wikisql" else "extended")
        self.language = Language(dialect, expressions, features, triggers)
        self._written, self._punishes = written, punish_extra_work
        self._generated: dict[Split, int] = {"train": generated, "valid": generated // 10}
        self._known_words: Sequence[str] = ()
        table, reader = optional_path("table", table), Reader(None, decimal, dates, encoding)
        self._sources = Sources(dataset, self.root, self.files, table, reader)
        self._limits = task_counts(train_tasks, valid_tasks, test_tasks)
        self._word_vectors = optional_path("word_vectors", word_vectors)
        self._examples: dict[tuple[str, str], Example] = {}

    @cached_property
    def spec(self) -> Spec:
        """A word counts once for each training table whose header or questions have it."""
        by_table: dict[str, dict[str, None]] = {}
        for task in self.tasks("train"):
            question = self.example(task).question
            if question.table_name not in by_table:
                names = question.table.header_words
                by_table[question.table_name] = {word: None for name in names for word in name}
            by_table[question.table_name] |= dict.fromkeys(stems(question.text)[:MOST_WORDS])
        counts = Counter(word for words in by_table.values() for word in words)
        least = min(_LEAST_COUNT, 1 + len(by_table) // 50)
        most = _MOST_EVERYDAY_WORDS if self.language.is_everyday else _MOST_WORDS
        words = [word for word, count in counts.most_common(most) if count >= least]
        vocabulary = word_spec(words, None, None, self._word_vectors)
        fields = vocabulary | fixed_fields(self.language)
        return ProgramSpec(**fields, language=asdict(self.language)).plain()

    @property
    def conditions(self) -> dict[str, Any]:
        """`games` is the source of the split that the latest command evaluates on."""
        games = self._sources.name(self.judged)
        return {"games": games, **asdict(self.language), "engine": f"tables-v{VERSION}"}

    def read_tasks(self, split: Split) -> list[Task]:
        tasks = []
        questions = self._sources.questions(split, self._needs_answers(split))
        if self._written:
            questions += written_questions(split)
        if count := self._generated.get(split):
            questions += generated_questions(split, min(count, self._limits[split] or count))
        for question in spread(questions, self._limits[split]):
            by_name = question.id_by_name
            task_id = by_name if self._keeps(by_name, split) else question.id_by_content
            tasks.append(Task(task_id, name=question.name))
            self._examples[task_id, question.name] = Example(question, self.language)
        return tasks

    def fingerprints(self, task: Task) -> list[str]:
        return [self.example(task).question.fingerprint]

    def format_1_ids(self, task: Task) -> list[str]:
        """They go by the table's path as typed, which may have had fewer of its folders."""
        question = self.example(task).question
        parts = PureWindowsPath(question.table_name).parts
        names = question.table_name, *("/".join(parts[start:]) for start in range(len(parts)))
        return [digest(question.text, name) for name in names]

    def seen_among(self, tasks: Iterable[Task], seen: Collection[str]) -> set[str]:
        """Training files that are still there tell which tables the ids of format 1 stand for.

        Format 1 holds only hashes of each question with its table's name, so it takes the same
        question on any table of that name as seen.
        """
        known = set(seen)
        if any("#" not in str(each) for each in seen):
            with suppress(UserError), warnings.catch_warnings(action="ignore"):
                for question in self._sources.users_training_questions():
                    if question.id_by_name in seen:
                        known.add(question.fingerprint)
        return super().seen_among(tasks, known)

    def left_out(self, split: Split) -> dict[str, int]:
        self.tasks(split)  # Reading them counts the others.
        return self._sources.left_out.get(split, {})

    def example(self, task: Task) -> Example:
        return self._examples[task.id, task.name]

    def make_env(self, training: bool) -> TableEnv:
        return TableEnv(self.example, punishes_extra_work=training and self._punishes)

    def check_spec(self, spec: Spec, owner: str) -> None:
        if spec:  # A reference actor has none.
            self._known_words = checked_spec(spec, owner).words

    def details(self, episode: Episode) -> dict[str, Any]:
        question, (opening, *later) = self.example(episode.task).question, episode.observations
        is_text = isinstance(episode.actions[0], str)
        written = episode.actions if is_text else [opening.linked.names[c.read] for c in later]
        program, unscored = " ".join(written), self._unscored(episode, question.goal.texts)
        found: dict[str, Any] = {"program": program, "answer": list(later[-1].answer)}
        if "probability" in episode.notes:
            found["probability"] = probability = episode.notes["probability"][0]
            draft = draft_of(self.example(episode.task), program)
            if draft.answer and (reason := why_declined(draft, self._known_words, probability)):
                found = declined(found, reason) if unscored else found | {"reason": reason}
        return {"question": question.text, "table": question.table_name} | found | unscored
