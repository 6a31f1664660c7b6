"""The LightningDataModule of the BF tasks."""

import zlib
from collections.abc import Collection
from dataclasses import asdict
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import numpy as np

from lit_rl.core.errors import did_you_mean, require
from lit_rl.core.records import Episode, Spec, Task
from lit_rl.core.splits import SPLITS, Split
from lit_rl.io.data_options import optional_path, require_choice
from lit_rl.loop import TaskDataModule
from lit_rl.systems.brain_coder.types import CoderSpec

from .cases import Problem, draw_cases, generated, shared_out
from .definitions import DEFINITIONS, Definition
from .env import BfEnv, OneTask
from .examples import MOST_EXAMPLES, read_with_repeats
from .language import OPS, Case, Rules
from .verdict import Verdict, spelled

ENGINE, FILE = "bf-v1", "file"

Fresh = Literal["never", "each-round", "each-length"]

_LONGEST_INPUT = 100
_TEST_SHARE, _TEST_CASES = 0.2, 1000


class BfData(TaskDataModule):
    """Program synthesis in BF, from Abolafia et al. (2018): https://arxiv.org/abs/1801.03526

    Each split is a single task, which a program solves by getting all of its cases right.

    `<` on the first cell stays there, and an input is not reduced by the base. Every character
    passed costs a step, and a run that reaches the step limit fails even if that step was its last.
    The limit also bounds the tape and the output.

    Exactly one of `task` and `task_cycle` must be set. A test leaves out the cases that the
    checkpoint was trained or validated on.

    A file of examples may also be a JSON object with the list `cases`, or a table with semicolons
    or a title. A program reads the end of its input as zeros, so examples that differ only in those
    must agree. Repeats count once, and not every output may be empty.

    Args:
        task: The name of a built-in task such as reverse, or `file` for your own examples.
        task_cycle: In place of `task`, a list of tasks from which `run` picks one.
        run: The run's number, from 0. It takes item `run` modulo the length of the cycle.
        file: The file that holds the examples of the task `file`.
        test_share: The share of those examples, rounded down, that only testing sees.
        base: Cells count modulo this. The task has a default, and a file has 256.
        train_cases: The number of training cases. The task has a default, mostly 16.
        test_cases: The number of held-out cases, if the task has that many other inputs.
        min_items: The least length of an input list. For fib and count-down, it is the least n.
        max_items: The greatest such length, or n. The task has defaults for both.
        cases_seed: This seed, and not the run's, draws the cases or picks those held out.
        fresh_cases: Whether each round is rewarded on newly drawn cases: as many as
            `train_cases`, or one of each length. Success also needs the fixed cases.
        length: The most ops that a program has, up to 1,000.
        max_program_steps: A program that takes this many steps on a case fails. Up to a million.
        correct_syntax: Whether an unmatched brace fails a program. Otherwise it does nothing.
        correct_bonus: The reward for each exactly right case, beside the 1 for its closeness.
        length_bonus: A second such reward. With `simplify`, it falls to 0 as a program grows.
        simplify: Whether shorter programs earn more.
    """

    def __init__(
        self,
        task: str | None = None,
        task_cycle: list[str] | None = None,
        run: int | None = None,
        file: Path | None = None,
        test_share: float = _TEST_SHARE,
        base: int | None = None,
        train_cases: int | None = None,
        test_cases: int = _TEST_CASES,
        min_items: int | None = None,
        max_items: int | None = None,
        cases_seed: int = 0,
        fresh_cases: Fresh = "never",
        length: int = 32,
        max_program_steps: int = 5000,
        correct_syntax: bool = False,
        correct_bonus: float = 2.0,
        length_bonus: float = 1.0,
        simplify: bool = False,
    ) -> None:
        super().__init__()
        task_cycle = [task_cycle] if isinstance(task_cycle, str) else task_cycle
        self.task, file = _chosen(task, task_cycle, run), optional_path("file", file)
        require_choice("fresh_cases", fresh_cases, Fresh)
        require(
            (file is not None) == (FILE in (task_cycle or [self.task])),
            f"your own examples need both --data.task {FILE} and --data.file PATH",
        )
        require(0 <= test_share < 1, f"test_share must be from 0 to below 1, not {test_share}")
        require(
            file is not None or test_share == _TEST_SHARE,
            "test_share is for your own examples: a built-in task has test_cases",
        )
        require(
            self.task != FILE or task_cycle is not None or test_cases == _TEST_CASES,
            "test_cases is for built-in tasks: your own examples have test_share",
        )
        require(cases_seed >= 0, f"cases_seed cannot be negative: {cases_seed}")
        for count in (train_cases, test_cases):
            is_fair = count is None or 0 < count <= MOST_EXAMPLES
            require(is_fair, f"a split can have 1 to {MOST_EXAMPLES:,} cases, not {count}")
        self.file, self.test_share, self.test_cases = file, test_share, test_cases
        self.cases_seed, self.fresh_cases = cases_seed, fresh_cases
        self._cases: dict[str, list[Case]] = {}
        """By the id of each task that has been made."""
        self._seen: Collection[str] = ()
        self._repeats = 0
        if base is None:
            base = 256 if self.task == FILE else DEFINITIONS[self.task].base
        self.rules = Rules(
            base, max_program_steps, correct_syntax, correct_bonus, length_bonus, simplify, length
        )
        if self.task == FILE:
            require(
                (train_cases, min_items, max_items, fresh_cases) == (None, None, None, "never"),
                "train_cases, min_items, max_items and fresh_cases are for built-in tasks only",
            )
        else:
            self._definition = _adapted(self.task, base, train_cases, min_items, max_items)
            is_possible = fresh_cases != "each-length" or self._definition.lengths is not None
            require(is_possible, f"fresh_cases: the inputs of {self.task} have only one length")

    @cached_property
    def problem(self) -> Problem:
        if self.task != FILE:
            problem = generated(self.task, self._definition, self.test_cases, self.cases_seed)
            cases = chain(*problem.cases.values())
            largest = max(max((0, *case.input, *case.target)) for case in cases)
            require(
                largest < self.rules.base, f"{self.task} has the value {largest}: raise --data.base"
            )
            return problem
        assert self.file is not None
        examples, self._repeats = read_with_repeats(self.file, self.rules.base)
        return shared_out(self.file.name, examples, self.test_share, self.cases_seed)

    @property
    def spec(self) -> Spec:
        return CoderSpec(OPS, self.rules.length, self.rules.simplify).plain()

    @property
    def conditions(self) -> dict[str, Any]:
        cases = self.problem.cases
        return {
            "games": self.problem.name,
            "engine": ENGINE,
            **asdict(self.rules),
            "fresh_cases": self.fresh_cases,
            "cases_seed": self.cases_seed,
            "train_cases": len(cases["train"]),
            "held_out_cases": 0 if "test" in self.reusing_training else len(self._unseen()),
        }

    @property
    def reusing_training(self) -> frozenset[Split]:
        tasks = self._tasks
        return frozenset(split for split in SPLITS[1:] if tasks[split] == tasks["train"])

    def tasks(self, split: Split) -> list[Task]:
        return [self._tasks[split]]

    def unseen_tasks(self, seen: Collection[str]) -> list[Task]:
        """Other options draw other cases. Those among them that the agent has met are left out."""
        if "test" in self.reusing_training:
            return self.tasks("test")
        self._seen = seen
        require(bool(self._unseen()), "the agent was trained or validated on every held-out case")
        return [self._task(self._unseen())]

    def left_out(self, split: Split) -> dict[str, int]:
        """Of cases, since a split is one task. Those seen are as of the latest `unseen_tasks`."""
        held_out = self.problem.cases["test"]
        seen = len(held_out) - len(self._unseen()) if split == "test" else 0
        counts = {"repeated example in the file": self._repeats, "case seen in training": seen}
        return {reason: count for reason, count in counts.items() if count}

    def setup(self, stage: str) -> None:
        super().setup(stage)
        cases, seen = self.problem.cases, self._agent.seen_tasks
        if stage == "fit":
            seen.update(map(_case_id, cases["train"] + cases["valid"]))
        elif not seen.isdisjoint(map(_case_id, cases["train"])):
            seen.add(self._tasks["train"].id)  # Whatever its file's name and order were then.

    def task_source(self) -> OneTask:
        return OneTask(self._tasks["train"], f"{asdict(self.rules)} {self.fresh_cases}")

    def make_env(self, training: bool) -> BfEnv:
        problem = self.problem
        shown = (f"  {spelled(x)} -> {spelled(y)}" for x, y in problem.cases["train"][:3])
        opening = "\n".join([f"{problem.about} Base {self.rules.base}.", "For example:", *shown])
        fresh = self._fresh if training and self.fresh_cases != "never" else None
        return BfEnv(opening, self._cases, self.rules, fresh)

    def check_spec(self, spec: Spec, owner: str) -> None:
        if spec:
            is_ours = CoderSpec.fits(spec) and CoderSpec.of(spec).tokens == OPS
            require(is_ours, f"{owner} does not write BF")
            length = CoderSpec.of(spec).length
            require(length == self.rules.length, f"{owner} needs --data.length {length}")

    def details(self, episode: Episode) -> dict[str, Any]:
        program = str(episode.actions[0])
        judged, training = (
            Verdict(program, self._cases[task.id], self.rules).samples()
            for task in (episode.task, self._tasks["train"])
        )
        return {"program": program, "cases": judged, "training_cases": training}

    @cached_property
    def _tasks(self) -> dict[Split, Task]:
        return {split: self._task(cases) for split, cases in self.problem.cases.items()}

    def _task(self, cases: list[Case]) -> Task:
        name = self.problem.name
        kind = "its training" if cases == self.problem.cases["train"] else "held-out"
        task_id = f"{ENGINE}/{name}/{zlib.crc32(repr([*map(tuple, cases)]).encode()):08x}"
        self._cases[task_id] = cases
        return Task(task_id, name=f"{name} on {kind} cases")

    def _unseen(self) -> list[Case]:
        return [case for case in self.problem.cases["test"] if _case_id(case) not in self._seen]

    @cached_property
    def _kept_apart(self) -> frozenset[tuple[int, ...]]:
        cases = self.problem.cases
        return frozenset(x for x, _ in {*cases["valid"], *cases["test"]} - {*cases["train"]})

    def _fresh(self, seed: int) -> list[Case]:
        """Never one that is held out. If those are all the others, the training cases."""
        definition, rng = self._definition, np.random.default_rng(seed)
        parts = [definition]
        if self.fresh_cases == "each-length" and definition.lengths:
            sizes = range(definition.lengths[0], definition.lengths[1] + 1)
            parts = [definition._replace(lengths=(size, size), cases=1) for size in sizes]
        drawn = (draw_cases(part, part.cases, rng, self._kept_apart, 20) for part in parts)
        return [case for cases in drawn for case in cases] or self.problem.cases["train"]


def _case_id(case: Case) -> str:
    return f"{ENGINE}/case/{zlib.crc32(repr(tuple(case)).encode()):08x}"


def _chosen(task: str | None, cycle: list[str] | None, run: int | None) -> str:
    require(task is not None or cycle is not None, "give --data.task or --data.task_cycle")
    require(
        task is None or cycle is None,
        f"give only one of task ({task}) and task_cycle: for the cycle, add --data.task null",
    )
    names = [str(task)] if cycle is None else cycle
    require(bool(names), "task_cycle is empty")
    for name in names:
        known = [*DEFINITIONS, FILE]
        hint = f"; for a file of examples, give --data.task {FILE} --data.file {name}"
        if not any(mark in name for mark in "./"):
            hint = did_you_mean(name, known) or f"; use one of {', '.join(known)}"
        require(name in known, f"unknown task {name!r}{hint}")
    require(cycle is None or run is not None, "task_cycle needs a run number: give --data.run")
    require(run is None or run >= 0, f"the run number cannot be negative: {run}")
    return names[(run or 0) % len(names)]


def _adapted(
    name: str, base: int, cases: int | None, fewest: int | None, most: int | None
) -> Definition:
    definition = DEFINITIONS[name]
    definition = definition._replace(base=base, cases=cases or definition.cases)
    if definition.lengths is None:
        require(fewest is None and most is None, f"the inputs of {name} have no length to set")
        return definition
    least = min(definition.lengths[0], 1)
    fewest = definition.lengths[0] if fewest is None else fewest
    most = definition.lengths[1] if most is None else most
    require(
        least <= fewest <= most <= _LONGEST_INPUT,
        f"{name} needs {least} <= min_items <= max_items <= {_LONGEST_INPUT}: "
        f"they are {fewest} and {most}",
    )
    return definition._replace(lengths=(fewest, most))
