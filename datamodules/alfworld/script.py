"""The scripted baselines: a search of the room, in random order or by a counted prior."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from lit_rl.acting import Script
from lit_rl.core.protocols import RowGenerators
from lit_rl.core.records import Array, Decision, Percept, Spec, Step
from lit_rl.core.specs import TypedSpec
from lit_rl.text.tokens import tokenise

from . import prose
from .notes import Notes
from .scene import TEMPLATES, Goal, Wording, kind_of
from .search import Prior, Search

_PATTERNS = {
    re.compile(template.format(r"(\w+)", r"(\w+)")): task_type
    for task_type, templates in TEMPLATES.items()
    for template in templates
}


@dataclass(frozen=True)
class SearchCounts(TypedSpec):
    """What a script may learn from the training games.

    Args:
        found: That of `Prior`.
        doors: That of `Prior`.
        goals: Each training task's sentence, task type, thing and target.
    """

    describes = "counts of ALFWorld's training games"
    supplied_by = "use AlfworldData with --data.counts true"

    found: dict[str, float]
    doors: dict[str, float]
    goals: Sequence[Sequence[str]]


class GoalReader:
    """Reads a template by its pattern, and any other sentence by three averaged perceptrons."""

    def __init__(self, examples: Sequence[Sequence[str]], passes: int = 5) -> None:
        self._weights: list[dict[str, Counter[str]]] = []
        if not all(_by_template(example[0]) for example in examples):
            order = random.Random(0).sample(examples, len(examples)) * passes
            self._weights = [_perceptron([(e[0], e[n]) for e in order]) for n in (1, 2, 3)]

    def __call__(self, sentence: str, receptacles: Sequence[str]) -> Goal:
        """The target is a kind that the room has, unless it is a lamp."""
        if (goal := _by_template(sentence)) or not self._weights:
            return goal or Goal("place", "", "")
        task_type, thing, targets = (_ranked(weights, sentence) for weights in self._weights)
        kinds = {*map(kind_of, receptacles)}
        fitting = (t for t in targets if ("lamp" in t if task_type[0] == "look" else t in kinds))
        return Goal(task_type[0], thing[0], next(fitting, ""))  # type: ignore[arg-type]


def _by_template(sentence: str) -> Goal | None:
    matches = ((pattern.fullmatch(sentence), kind) for pattern, kind in _PATTERNS.items())
    return next((Goal(kind, match[1], match[2]) for match, kind in matches if match), None)


def _features(sentence: str) -> list[str]:
    words = tokenise(sentence)
    return ["", *words, *map(" ".join, pairwise(words))]


def _ranked(weights: dict[str, Counter[str]], sentence: str) -> list[str]:
    scores = Counter[str]()
    for feature in _features(sentence):
        scores.update(weights.get(feature, ()))
    return [label for label, _ in scores.most_common()] or [""]


def _perceptron(examples: Sequence[tuple[str, str]]) -> dict[str, Counter[str]]:
    """For each feature, its weight for each label, summed over the course of training."""
    now: dict[str, Counter[str]] = defaultdict(Counter)
    summed: dict[str, Counter[str]] = defaultdict(Counter)
    for left, (sentence, label) in zip(range(len(examples), 0, -1), examples, strict=True):
        if (guess := _ranked(now, sentence)[0]) != label:
            for feature in _features(sentence):
                for name, sign in ((label, 1), (guess, -1))[: 1 + bool(guess)]:
                    now[feature][name] += sign
                    summed[feature][name] += sign * left
    return summed


@dataclass
class _Play:
    notes: Notes
    goal: Goal
    command: str = ""
    wording: Wording = "put"
    listed: Sequence[str] = ()
    order: dict[str, float] = field(default_factory=dict)


class SearchScript(Script):
    """Reads the goal, searches until it finds the thing, and does what the task type asks.

    Args:
        spec: With `SearchCounts`.
        prior: Search where such things lay in training. Otherwise the order is random.
        listed: Read from the admissible commands which receptacles are at hand.
    """

    def __init__(self, spec: Spec, prior: bool = True, listed: bool = True) -> None:
        super().__init__(spec)
        counts = SearchCounts.of(spec)
        self._prior = Prior(counts.found, counts.doors) if prior else None
        self._read_goal = GoalReader(counts.goals)
        self.help = frozenset(["admissible_commands"] * listed)
        self.aids = frozenset(["training_counts"] * prior)

    def initial_state(self, count: int) -> dict[int, _Play]:
        return {}

    def observe(self, state: Any, rows: Array, step: Step) -> Percept:
        for index, (row, seen) in enumerate(zip(rows.tolist(), step.observations, strict=True)):
            if row not in state:
                notes = Notes(seen.text)
                state[row] = _Play(notes, self._read_goal(seen.goal, notes.receptacles))
            play = state[row]
            if play.command:
                play.notes.read(play.command, seen.text)
            if seen.text.startswith("You arrive at"):  # The wordings name the place differently.
                play.wording = "put" if seen.text.startswith("You arrive at loc ") else "move"
            if self.help:
                play.listed = step.labels["admissible_commands"][index]
            if seen.text == prose.NOTHING and play.command.startswith("take"):
                play.notes.contents[play.command.partition(" from ")[2]] = []
        return Percept(notes={"graph": [state[row].notes.graph() for row in rows.tolist()]})

    def act(self, state: Any, rows: Array, rngs: RowGenerators) -> Decision:
        for row in rows.tolist():
            play, notes = state[row], state[row].notes
            if self._prior is None and not play.order:
                draws = rngs[row].random(len(notes.receptacles))
                play.order = dict(zip(notes.receptacles, draws, strict=True))
            promise = self._prior.promise if self._prior else lambda _, r, at=play.order: at[r]
            reach = notes.reach | {r for r in notes.receptacles if f"examine {r}" in play.listed}
            play.command = Search(play.goal, play.wording, promise).command(notes, reach)
        return Decision([state[row].command for row in rows.tolist()])
