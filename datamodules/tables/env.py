"""The programming environment: an episode writes one program.

In `systematic`, hidden tokens follow the `visible` ones, so that training sees the choices that a
test does. Once all of a question's programs have been written, it starts again.
"""

import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from lit_rl.core.errors import UserError, require_labels
from lit_rl.core.records import Array, Columns, Step, Task
from lit_rl.systems.mapo.types import (
    CLOSE,
    ENUMERATED,
    ENUMERATED_REWARDS,
    ERROR,
    NO_TOKEN,
    REWARDED_PROGRAMS,
    Choice,
    ProgramEnv,
)

from .examples import Example
from .explored import Explored
from .interpreter import Draft

_MOST_DRAFTS = 60_000
"""Past that, the drafts that were kept from earlier rounds are dropped."""
_LABELS: dict[str, Callable[[Example], Any]] = {
    REWARDED_PROGRAMS: lambda example: example.rewarded_programs,
    ENUMERATED: lambda example: example.enumeration.candidates,
    ENUMERATED_REWARDS: lambda example: example.enumerated_rewards,
}


class _Node:
    """A draft of an example. What follows it is kept, since a round writes a program again."""

    def __init__(self, example: Example, draft: Draft, has_failed: bool = False) -> None:
        self.example, self.draft, self.has_failed = example, draft, has_failed
        self.is_over = has_failed or draft.has_ended
        self._next: dict[int, _Node] = {}

    def then(self, token: int) -> "_Node":
        if token not in self._next:
            self._next[token] = _Node(self.example, self.draft.then(token))
        return self._next[token]

    @cached_property
    def choice(self) -> Choice:
        draft, linked = self.draft, self.example.linked
        if self.has_failed:
            return Choice(linked, ERROR, NO_TOKEN, (), (), 0, answer=())
        read = draft.tokens[-1] if draft.tokens else NO_TOKEN
        return Choice(
            linked,
            read,
            len(draft.values) - 1 if read == CLOSE else NO_TOKEN,
            draft.valid,
            draft.features,
            len(draft.valid),
            draft.covered if draft.problem.language.features == "rich" else 0,
            draft.answer if self.is_over else None,
        )

    @cached_property
    def is_right(self) -> bool:
        goal = self.example.question.goal
        return self.is_over and not self.has_failed and goal.matches(self.draft.answer)


class TableEnv(ProgramEnv):
    """An action is an index into the valid tokens, or a text of one or more tokens' names.

    An index out of range raises. A text that is not valid ends the episode as an error.

    Args:
        example: Of each task.
        punishes_extra_work: The reward is 0 if a result other than the last is never used.
    """

    def __init__(self, example: Callable[[Task], Example], punishes_extra_work: bool) -> None:
        self._example, self._punishes_extra_work = example, punishes_extra_work
        self._explored, self._is_systematic = Explored(), False
        self._roots: dict[Task, _Node] = {}
        self._drafts = 0

    def systematic(self) -> "TableEnv":
        other = TableEnv(self._example, self._punishes_extra_work)
        other._explored, other._is_systematic, other._roots = self._explored, True, self._roots
        return other

    def reset(self, tasks: Sequence[Task], labels: Collection[str]) -> Step[Choice]:
        require_labels(labels, _LABELS)
        self._labels, self._tasks = labels, [task._replace(group="") for task in tasks]
        if self._drafts > _MOST_DRAFTS:
            self._roots.clear()
            self._drafts = 0
        for task in self._tasks:
            if task not in self._roots:
                self._roots[task], self._drafts = self._root(task), self._drafts + 1
        self._nodes = [self._roots[task] for task in self._tasks]
        rows = range(len(tasks))
        return Step([*map(self._choice, rows)], self._labels_of(rows))

    def fork(self, rows: Array) -> None:
        self._nodes = [self._nodes[row] for row in rows.tolist()]
        self._tasks = [self._tasks[row] for row in rows.tolist()]

    def step(self, rows: Array, actions: Sequence[int | str] | Array) -> Step[Choice]:
        numbers = rows.tolist()
        nodes = [*map(self._after, numbers, actions)]
        for row, node in zip(numbers, nodes, strict=True):
            self._drafts += "choice" not in vars(node)
            self._nodes[row] = node
            if self._is_systematic and node.draft.has_ended:
                self._note_explored(self._tasks[row], node)
        ended = np.array([node.is_over for node in nodes], bool)
        rewards = np.array([node.is_over and self._is_rewarded(node) for node in nodes], np.float32)
        choices, labels = [*map(self._choice, numbers)], self._labels_of(numbers)
        return Step(choices, labels, {"score": rewards}, ended, np.zeros_like(ended))

    def outcomes(self) -> Columns:
        return {
            "score": np.array([float(node.is_right) for node in self._nodes]),
            "expressions": np.array([len(node.draft.calls) for node in self._nodes]),
        }

    def state_dict(self) -> dict[str, Any]:
        return {"explored": np.sort(np.fromiter(self._explored, np.int64))}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._explored = Explored(state["explored"].tolist())

    def _root(self, task: Task) -> _Node:
        example = self._example(task)
        return _Node(example, Draft(example.problem))

    def _is_rewarded(self, node: _Node) -> bool:
        return node.is_right and not (self._punishes_extra_work and node.draft.has_extra_work)

    def _labels_of(self, rows: Sequence[int]) -> dict[str, list[Any]]:
        return {n: [_LABELS[n](self._nodes[row].example) for row in rows] for n in self._labels}

    def _choice(self, row: int) -> Choice:
        node = self._nodes[row]
        choice = node.choice
        if not self._is_systematic or len(choice.tokens) < 2:
            return choice
        hidden = self._explored.hides(self._tasks[row].id, node.draft.tokens, choice.tokens)
        order = sorted(range(len(hidden)), key=hidden.__getitem__)
        return choice._replace(
            tokens=tuple(choice.tokens[place] for place in order),
            features=tuple(choice.features[place] for place in order),
            visible=hidden.count(False) or len(hidden),
        )

    def _after(self, row: int, action: Any) -> _Node:
        node = self._nodes[row]
        if isinstance(action, str):
            return _after_text(node, action)
        choice = self._choice(row)
        if not 0 <= (index := operator.index(action)) < choice.visible:
            raise UserError(f"action {index} is out of range: {choice.visible} tokens are valid")
        return node.then(choice.tokens[index])

    def _note_explored(self, task: Task, last: _Node) -> None:
        node, options = self._roots[task], []
        for token in last.draft.tokens:
            options.append(node.draft.valid)
            node = node.then(token)
        self._explored.finish(task.id, last.draft.tokens, options)


def draft_of(example: Example, text: str) -> Draft:
    """As far as the text is valid."""
    return _after_text(_Node(example, Draft(example.problem)), text).draft


def _after_text(node: _Node, text: str) -> _Node:
    names, text = node.example.linked.names, text.strip()
    while True:
        fitting = [token for token in node.draft.valid if text.startswith(names[token])]
        if not fitting:
            return _Node(node.example, node.draft, has_failed=True)
        token = max(fitting, key=lambda candidate: len(names[candidate]))
        node, text = node.then(token), text[len(names[token]) :].lstrip()
        if not text:
            return node
