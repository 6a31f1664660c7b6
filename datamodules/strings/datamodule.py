"""The LightningDataModule of string editing."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from lit_rl.core.digests import digest
from lit_rl.core.errors import require
from lit_rl.core.records import Spec, Task
from lit_rl.core.splits import Split
from lit_rl.io.data_options import optional_path, require_choice
from lit_rl.systems.l3.edit_rules import EditRule
from lit_rl.systems.l3.types import Puzzle, StringSpec

from ..described.datamodule import PuzzleData
from ..described.puzzles import LabelledPuzzle
from ..fingerprints import stem
from .corpus import RuleCorpus, RuleRecord
from .generator import generate

ENGINE = "strings-v1"

Hints = Literal["nl", "re", "none"]

_PUBLISHED = "617a0f251153"
"""The digest of the original corpus's test fold."""
_CONSONANTS = "bcdfghjklmnpqrstvwxyz"


class StringData(PuzzleData):
    """L3's string editing. A task is a rule: its first pairs are examples, and the next the query.

    The score is the share of queries that are answered exactly.

    Training draws a task's examples anew each time. In a corpus, `hints_aug` and `hint` may each
    hold one hint or several. Only some tens of thousands of rules change enough words, so each
    further one takes longer to generate.

    Args:
        root: The folder of `corpus.json`. Without it, rules and words are generated.
        hints: The descriptions are natural language, the rule's characters, or absent.
        examples: The number of pairs that an agent is shown.
        train_queries: The number of further pairs in a training episode.
        swapped: The share of training episodes in which a consonant that the description names
            trades places, in the words too, with one that no training rule has. It needs a
            record's `re`, and does nothing to generated rules.
    """

    usual = 3000, 500, 500

    def __init__(
        self,
        root: Path | None = None,
        hints: Hints = "nl",
        examples: int = 5,
        train_queries: int = 1,
        swapped: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        require(min(examples, train_queries) > 0, "examples and train_queries must be positive")
        require(0 <= swapped <= 1, f"swapped must be from 0 to 1, not {swapped}")
        require_choice("hints", hints, Hints)
        self.root, self.hints, self.swapped = optional_path("root", root), hints, swapped
        self.examples, self.train_queries = examples, train_queries
        self._records: dict[Split, list[RuleRecord]] = {}
        self._pairs: dict[str, str] = {}
        """By a task's id, the digest of its pairs in any order."""

    @property
    def conditions(self) -> dict[str, Any]:
        games = "builtin" if self.root is None else "corpus"
        return {"games": games, "engine": ENGINE, "hints": self.hints, "examples": self.examples}

    def check_spec(self, spec: Spec, owner: str) -> None:
        require(StringSpec.fits(spec) or not spec, f"{owner} was not built to edit words")

    def records(self, split: Split) -> list[RuleRecord]:
        if split not in self._records:
            records = (
                self._corpus.records(split) if self.root else generate(split, self.count(split))
            )
            for at, record in enumerate(records):
                where = self._corpus.where(split, at) if self.root else "a generated rule"
                require(
                    (count := len(record.pairs)) > self.examples,
                    f"{where} has {count} pairs: too few for {self.examples} and a query",
                )
                require(
                    split != "train" or self._descriptions(record) != [],
                    f"{where} has no {'re' if self.hints == 're' else 'hint'}: see --data.hints",
                )
            self._records[split] = records
        return self._records[split]

    def all_tasks(self, split: Split) -> list[Task]:
        """A rule's further records have its id with a count. A user's test adds its content."""
        tasks, counts, records = [], Counter[str](), self.records(split)
        is_users = split == "test" and self.root and digest(json.dumps(records)) != _PUBLISHED
        for record in records:
            rule = hashlib.sha256(json.dumps(record.rule or record.pairs).encode()).hexdigest()[:16]
            task_id = rule + f"#{counts[rule]}" * bool(counts[rule])
            if is_users:
                task_id += f"#{digest(json.dumps(record))}"
            tasks.append(Task(task_id, name=record.rule))
            counts[rule] += 1
            if self.root:
                self._pairs[task_id] = digest(json.dumps(sorted(record.pairs)))
        return tasks

    def fingerprints(self, task: Task) -> list[str]:
        return [stem(task.id), *filter(None, [self._pairs.get(task.id)])]

    def descriptions(self) -> Iterator[str]:
        return (text for record in self.records("train") for text in self._descriptions(record))

    def sizes(self) -> Spec:
        words = (word for record in self.records("train") for pair in record.pairs for word in pair)
        letters = {*"".join(words), *self._unused * bool(self.swapped)}
        require(bool(letters), "the training words have no letters")
        return StringSpec(sorted(letters), self.hints).plain()

    def problem(self, split: Split, number: int, rng: np.random.Generator | None) -> LabelledPuzzle:
        record, shown = self.records(split)[number], self.examples
        texts = self._descriptions(record) or [""]
        pairs, text = record.pairs[: shown + 1], texts[number % len(texts)]
        if rng is not None:
            mixed = rng.permutation(len(record.pairs))
            order = [*mixed[:shown], *np.resize(mixed[shown:], self.train_queries)]
            pairs, text = [record.pairs[at] for at in order], texts[rng.integers(len(texts))]
            if rng.random() < self.swapped and self._unused:
                pairs, text = _swapped(pairs, text, self._unused, rng)
        inputs, outputs = np.array(pairs, object).T
        puzzle = Puzzle(inputs[:shown], outputs[:shown], inputs[shown:])
        return LabelledPuzzle(puzzle, outputs[shown:], text)

    def _descriptions(self, record: RuleRecord) -> list[str]:
        if self.hints == "re":
            return [" ".join(record.rule)] * bool(record.rule)
        return record.hints if self.hints == "nl" else [""]

    @cached_property
    def _unused(self) -> str:
        """A swap with any other consonant could turn a training rule into a held-out one."""
        rules = [record.rule for record in self.records("train")]
        is_known = self.root is not None and all(map(EditRule.parse, rules))
        return "".join(sorted({*_CONSONANTS} - {*"".join(rules)})) * is_known

    @cached_property
    def _corpus(self) -> RuleCorpus:
        assert self.root is not None
        return RuleCorpus(self.root)


def _swapped(
    pairs: list[tuple[str, str]], text: str, others: str, rng: np.random.Generator
) -> tuple[list[tuple[str, str]], str]:
    words = text.split()
    if not (named := [word for word in words if len(word) == 1 and word in _CONSONANTS]):
        return pairs, text
    one, other = (letters[rng.integers(len(letters))] for letters in (named, others))
    trade = str.maketrans(one + other, other + one)
    text = " ".join(word.translate(trade) if len(word) == 1 else word for word in words)
    return [(before.translate(trade), after.translate(trade)) for before, after in pairs], text
