"""The LightningDataModule of iMRC."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property, lru_cache, partial
from itertools import chain, groupby
from pathlib import Path
from random import Random
from typing import Any

from lit_rl.acting import BatchedEnv, ShuffledTasks
from lit_rl.core.digests import digest, plain_form
from lit_rl.core.errors import UserError, require
from lit_rl.core.protocols import TaskSource
from lit_rl.core.records import Episode, Spec, Task
from lit_rl.core.splits import Split, spread, task_counts
from lit_rl.io.data_options import optional_path, require_choice
from lit_rl.io.word_files import word_spec
from lit_rl.metrics import OutcomeMeans
from lit_rl.systems.imrc.idf import DocumentSpec
from lit_rl.text.commands import SEARCH_VERBS
from lit_rl.text.prose import words
from lit_rl.text.specs import QuestionSpec

from ..questions import QuestionData
from . import builtin
from .corpus import FLAWS, LEFT_OUT, Corpus, checked, read_corpus
from .engine import MAX_STEPS, VERSION, Mode, Queries, Rules, Search, check_spec
from .env import SearchEnv
from .records import PassageQuestion, Sentence
from .sources import Dataset, in_folder, squad_file
from .unanswerable import with_other_word, without_answer

_HELD_OUT = 23 / 442
"""The paper validates on the last 23 of SQuAD's 442 training articles."""
_NEAR = 10
"""Distractors come from this many passages on each side, or more if more are wanted."""
_DONORS = 6
"""The questions from which an altered one may take its new word."""

_Placed = tuple[PassageQuestion, list[Sequence[Sentence]], int]
"""A question, its split's passages, and the number of its passage."""


class ImrcData(QuestionData):
    """Questions about a passage that is read a sentence at a time, and searched by Ctrl+F.

    The task is iMRC (Yuan et al., 2020): https://arxiv.org/abs/1908.10449

    The paper's split of SQuAD 1.1 trains on 419 articles (82,441 questions) and validates on the
    last 23 (5,158). Files may be gzipped, and are tokenised once into `imrc/` in the cache folder.
    A task of your own files gets another id when its question, passage or answers change.

    Args:
        dataset: SQuAD 1.1 (squad) or 2.0 (squad2), downloaded on first use unless `root` holds it;
            or a small built-in set of invented passages.
        root: A folder with SQuAD's files, NewsQA's JSON, or with files named train, dev and test.
        train: A file of training questions, in the format of SQuAD, MRQA, Hugging Face or NewsQA.
        valid: A file of validation questions. With none, 5% of the training articles are held out.
        test: A file of test questions.
        mode: easy has next and previous. hard has only ctrl+f and stop.
        queries: ctrl+f takes words of the question; those and words of the memory; or any word.
        memory: The number of sentences in an observation.
        max_steps: The step limit, which includes the answer.
        random_start: Training episodes start at any sentence, and not at the first.
        distractors: The sentences of this many nearby passages are scattered through the text.
        distracted: The share of training episodes that get distractors.
        test_distractors: The number of distractors in every episode of validation and testing.
        train_tasks: Use only this many training questions, evenly spread over the split.
        valid_tasks: Use only this many validation questions.
        test_tasks: Use only this many test questions.
        word_vectors: Frozen vectors for the published encoder: a fastText or GloVe text file.
        unanswerable: Keep the questions that a file gives no answer, as SQuAD 2.0 has. Declining
            them scores 1.
        removed: The share of training episodes whose passage loses the answer's sentence.
        altered: The share whose question has one word changed, so that it asks something else.
        test_removed: As `removed`, for validation and testing.
    """

    dataset: Dataset

    def __init__(
        self,
        dataset: Dataset = "squad",
        root: Path | None = None,
        train: Path | None = None,
        valid: Path | None = None,
        test: Path | None = None,
        mode: Mode = "easy",
        queries: Queries = "question",
        memory: int = 1,
        max_steps: int = MAX_STEPS,
        random_start: bool = False,
        distractors: int = 0,
        distracted: float = 1.0,
        test_distractors: int = 0,
        train_tasks: int | None = None,
        valid_tasks: int | None = None,
        test_tasks: int | None = None,
        word_vectors: Path | None = None,
        allow_seen: bool = False,
        unanswerable: bool = False,
        removed: float = 0.0,
        altered: float = 0.0,
        test_removed: float = 0.0,
    ) -> None:
        super().__init__(dataset, root, (train, valid, test), allow_seen)
        require_choice("dataset", dataset, Dataset)
        self.rules = Rules(mode, queries, memory)
        self._limits = task_counts(train_tasks, valid_tasks, test_tasks)
        require(max_steps > 0, f"max_steps must be positive, not {max_steps}")
        require(min(distractors, test_distractors) >= 0, "distractors cannot be negative")
        shares = {"distracted": distracted, "removed": removed, "altered": altered}
        shares |= {"removed plus altered": removed + altered, "test_removed": test_removed}
        for name, share in shares.items():
            require(0 <= share <= 1, f"{name} is a share from 0 to 1, not {share}")
        self.unanswerable, self.test_removed = unanswerable, test_removed
        self.removed, self.altered = removed, altered
        self.max_steps, self.random_start = max_steps, random_start
        self._word_vectors = optional_path("word_vectors", word_vectors)
        self.distractors, self.distracted = distractors, distracted
        self.test_distractors = test_distractors
        self._corpora: dict[tuple[Split, bool], Corpus] = {}
        self._sources: dict[Split, Path | Split] = {}
        self._questions: dict[tuple[str, str], _Placed] = {}
        """By a task's id and name."""

    @cached_property
    def spec(self) -> Spec:
        questions = self.questions("train")
        documents = {question.document.text: question.document for question in questions}
        told = ["".join(s.tokens for s in doc.sentences).split() for doc in documents.values()]
        counts = DocumentSpec.count(told, [words(question.text).folded for question in questions])
        return (
            replace(counts, rules=asdict(self.rules)).plain()
            | word_spec(counts.words, None, None, self._word_vectors)
            | QuestionSpec(list(SEARCH_VERBS)).plain()
        )

    @property
    def conditions(self) -> dict[str, Any]:
        """`games` and `flaws` are of the split that the latest command evaluates on."""
        flaws = self._corpus(self.judged).flaws
        listed = [flaw for flaw in FLAWS if flaw != "bad_question" or flaw in flaws]
        return {
            "games": _name(self._source(self.judged)),
            **asdict(self.rules),
            "test_distractors": self.test_distractors,
            **({"test_removed": self.test_removed} if self.test_removed else {}),
            "engine": f"imrc-v{VERSION}",
            "max_steps": self.max_steps,
            "flaws": {flaw: len(flaws.get(flaw, ())) for flaw in listed},
        }

    def questions(self, split: Split) -> list[PassageQuestion]:
        articles = self._corpus(split).articles
        if split != "test" and self._holds_out():
            if len(articles) == 1:  # Its passages stand for articles.
                articles = [[*same] for _, same in groupby(articles[0], lambda q: q.document.text)]
            source = self._source(split)
            require(len(articles) > 1, f"{source}: one passage cannot be split: add --data.valid")
            cut = -max(1, round(len(articles) * _HELD_OUT))
            articles = articles[:cut] if split == "train" else articles[cut:]
        return spread(list(chain.from_iterable(articles)), self._limits[split])

    def outcome_means(self) -> OutcomeMeans:
        return OutcomeMeans(by_group=["sufficient_information"])

    def read_tasks(self, split: Split) -> list[Task]:
        """An id is a hash of the question, its passage and, in a user's file, its answers."""
        tasks = []
        numbers: dict[str, int] = {}
        passages: list[Sequence[Sentence]] = []
        for question in self.questions(split):
            text, task_id = question.document.text, _exact_id(question)
            if numbers.setdefault(text, len(numbers)) == len(passages):
                passages.append(question.document.sentences)
            if not self._keeps(task_id, split):
                task_id = f"{_fingerprint(question)}#{digest(task_id, *sorted(question.truths))}"
            tasks.append(Task(task_id, name=question.name))
            self._questions[task_id, question.name] = question, passages, numbers[text]
        return tasks

    def fingerprints(self, task: Task) -> list[str]:
        return [_fingerprint(self._questions[task.id, task.name][0])]

    def format_1_ids(self, task: Task) -> list[str]:
        return [_exact_id(self._questions[task.id, task.name][0])]

    def left_out(self, split: Split) -> dict[str, int]:
        """A file that both trains and validates has its flaws counted under training."""
        flaws = {} if split == "valid" and self._holds_out() else self._corpus(split).flaws
        return {reason: len(flaws[flaw]) for flaw, reason in LEFT_OUT.items() if flaw in flaws}

    def task_source(self) -> TaskSource:
        """Each time that a question comes up, it gets other distractors."""
        return ShuffledTasks(self.tasks("train"), seeds=2**31)

    def make_env(self, training: bool) -> BatchedEnv:
        return BatchedEnv(partial(SearchEnv, partial(self._start, training), self.max_steps))

    def check_spec(self, spec: Spec, owner: str) -> None:
        check_spec(spec, owner)

    def details(self, episode: Episode) -> dict[str, Any]:
        search = self._start(False, episode.task)
        for action in episode.actions:
            search.send(action)
        text, start = search.located() or ("" if search.declined else search.answer, None)
        found = {"question": search.question.text, "answer": text, "answer_start": start}
        truths = self._questions[episode.task.id, episode.task.name][0].truths  # Before removal.
        return found | self._unscored(episode, truths)

    def _holds_out(self) -> bool:
        """Whether validation takes the last of the training articles."""
        is_shared = self._source("train") == self._source("valid")
        return is_shared and not self._corpus("train").is_one_split

    def _corpus(self, split: Split) -> Corpus:
        if split == "valid" and self._holds_out():
            split = "train"
        if (key := (split, self._needs_answers(split))) not in self._corpora:
            source = self._source(split)
            self._corpora[key] = (
                read_corpus(source, *key, self.unanswerable)
                if isinstance(source, Path)
                else checked(builtin.entries(split))
            )
        return self._corpora[key]

    def _source(self, split: Split) -> Path | Split:
        """A file, or the split of the built-in set."""
        if split not in self._sources:
            self._sources[split] = self._find(split)
        return self._sources[split]

    def _find(self, split: Split) -> Path | Split:
        if (given := self.files[split]) is not None:
            return given
        if self.root is not None and (found := in_folder(self.root, split, self.dataset)):
            return found
        if split == "valid" and (self.root or self.files["train"] or self.dataset != "builtin"):
            return self._source("train")
        if self.root is not None:
            ending = "v2.0.json" if self.dataset == "squad2" else "v1.1.json"
            names = f"train-{ending} or train" if split == "train" else f"dev-{ending}, test or dev"
            raise UserError(
                f"{self.root}: has no {names} (.json, .jsonl or .csv, or those gzipped)"
            )
        return split if self.dataset == "builtin" else squad_file(split, self.dataset)

    def _start(self, training: bool, task: Task) -> Search:
        question, passages, number = self._questions[task.id, task.name]
        question = self._perhaps_unanswerable(question, training, task)
        count = self.distractors if training else self.test_distractors
        if not (count or (training and self.random_start)):
            return Search(question, self.rules)
        rng = Random(f"{_exact_id(question)} {task.seed}")
        sentences = list(question.document.sentences)
        if not training or rng.random() < self.distracted:
            reach = max(_NEAR, count)
            near = [
                *passages[max(number - reach, 0) : number],
                *passages[number + 1 : number + 1 + reach],
            ]
            for sentence in chain.from_iterable(rng.sample(near, min(count, len(near)))):
                sentences.insert(rng.randint(0, len(sentences)), sentence._replace(start=-1))
        start = rng.randrange(len(sentences)) if training and self.random_start else 0
        return Search(question, self.rules, sentences, start)

    def _perhaps_unanswerable(
        self, question: PassageQuestion, training: bool, task: Task
    ) -> PassageQuestion:
        removed, altered = (self.removed, self.altered) if training else (self.test_removed, 0)
        if not (removed or altered):
            return question
        rng = Random(f"unanswerable {_exact_id(question)} {task.seed}")
        if (drawn := rng.random()) < removed:
            return without_answer(question)
        if drawn < removed + altered:
            others = rng.choices(self.tasks("train"), k=_DONORS)
            return with_other_word(
                question, (self._questions[t.id, t.name][0] for t in others), rng
            )
        return question


def _exact_id(question: PassageQuestion) -> str:
    return digest(question.text, question.document.text)


def _fingerprint(question: PassageQuestion) -> str:
    return digest(plain_form(question.text), _plain_passage(question.document.text))


_plain_passage = lru_cache(maxsize=1)(plain_form)


def _name(source: Path | Split) -> str:
    return source.name if isinstance(source, Path) else "builtin"
