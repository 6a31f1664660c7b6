"""One question in one house: the search, the answer, and what the search was worth."""

import re
from collections.abc import Sequence
from random import Random

from lit_rl.core.records import Task
from lit_rl.core.splits import split_of
from lit_rl.text.commands import ANSWER, STOP
from lit_rl.text.triples import OPPOSITE

from ..textgame import verbs
from ..textgame.engine import TextGame
from ..textgame.layout import Dialect, WorldLayout
from ..textgame.verbs import Verb
from ..textgame.world import Thing, World
from .catalogue import ATTRIBUTES
from .evidence import Attempt, Coverage, in_view, shows_attribute
from .generator import generate
from .options import HouseRecipe, Mode
from .questions import HouseQuestion, draw_question
from .verbs import GRAMMAR, PLAIN_VERBS, admissible_commands
from .wordings import Wordings

VERSION = 1
"""Results record it. It goes up with any change of worlds or rules that can move a score."""

PROMPT = "You stop searching. What is your answer?"

_PADDING = re.compile(r"^(?:(?:it is|it's|in|on|at|the|my) )+")
_SHORT = {"y": "yes", "n": "no"}


class QaitGame(TextGame):
    """`wait` ends the search, and the next line is the answer. `answer X` does both.

    >>> from lit_rl.datamodules.qait.options import Setting
    >>> game = QaitGame.of(Setting().recipe("location", seed=0).task())
    >>> _ = game.send(f"answer {game.question.answer}")
    >>> game.won
    True

    Attributes:
        sighted: The subject of the question has been seen.
        evidence: What was shown settles the question. In the faithful mode it does not last.
        valid: The last line did something.
        changed: It did more than look.
        stopped: The search is over.
    """

    grammar, plain_verbs = GRAMMAR, PLAIN_VERBS
    walkthrough: Sequence[str] = ()

    def __init__(self, layout: WorldLayout, question: HouseQuestion, mode: Mode) -> None:
        super().__init__(World(layout, Dialect()), question.text, max_score=1)
        self.question, self._lasts = question, mode == "corrected"
        self.coverage = Coverage(self.world)
        self.sighted = self.evidence = self.valid = self.stopped = self.had_evidence = False
        self.changed = False
        self._subject = self.world.by_name.get(question.subject)
        self._saw_inventory = False
        self._weigh(Attempt())

    @classmethod
    def of(cls, task: Task, wordings: Wordings | None = None) -> "QaitGame":
        """Its question has one of the `wordings` of its world's split, or else the plain one."""
        recipe = HouseRecipe.of(task)
        layout, rng = generate(recipe), Random(f"question {recipe.seed} {task.seed}")
        question = draw_question(layout, recipe.kind, recipe.mode, rng)
        if wordings:
            templates = wordings[split_of(recipe.seed)][question.topic]
            question = question._replace(wording=rng.choice(templates))
        return cls(layout, question, recipe.mode)

    @property
    def sufficient_information(self) -> float:
        """The paper's reward for stopping now."""
        if self._subject is None:
            return self.coverage.share
        if self.question.topic in ATTRIBUTES:
            return self.evidence + 0.1 * self.coverage.share + 0.1 * self.sighted
        return float(self.evidence)

    def send(self, line: str) -> str:
        if self.won or self.lost:
            return super().send(line)
        first, _, rest = " ".join(line.lower().split()).partition(" ")
        first = first.rstrip(".!:")
        if first in (STOP, ANSWER) or self.stopped:
            given = {ANSWER: rest, STOP: ""}.get(first, f"{first} {rest}")
            self.stopped = self.valid = True
            return self._judge(given) if given.strip() else PROMPT
        self.valid, self.changed, self._attempts = False, False, 0
        reply = super().send(line)
        if not self._attempts:
            self._weigh(Attempt())
        return reply

    def perform(self, verb: Verb, *nouns: Thing | str) -> str:
        events = self.world.events
        before = len(events)
        reply = super().perform(verb, *nouns)
        event = events[-1] if len(events) > before else None
        self.valid |= event is not None or verb is verbs.look
        self._attempts += 1
        if event is not None:
            self.changed |= event.verb not in ("examine", "inventory")
            self.coverage.look()
        self._weigh(Attempt.of(verb, nouns, event))
        return reply

    def aside(self, name: str) -> str | tuple[str, ...]:
        if name != "word_masks":
            return super().aside(name)
        # Only what is at hand: the names of the whole house would answer an existence question.
        return (*sorted(t.name for t in (*self.world.in_sight(), *self.world.carried)), *OPPOSITE)

    def list_commands(self) -> list[str]:
        return admissible_commands(self.world, super().list_commands())

    def _weigh(self, attempt: Attempt) -> None:
        subject, topic = self._subject, self.question.topic
        self._saw_inventory |= attempt.act == "inventory"
        if subject is None:
            shown = self._saw_inventory and self.coverage.share == 1
        else:
            shown = in_view(self.world, subject, attempt)
            self.sighted |= shown
            if topic in ATTRIBUTES:
                shown = not self.had_evidence and shows_attribute(
                    self.world, subject, topic, attempt
                )
        self.had_evidence |= shown
        self.evidence = self.had_evidence if self._lasts else shown

    def _judge(self, given: str) -> str:
        given = _PADDING.sub("", given.strip(" .!\"'"))
        self.won = _SHORT.get(given, given) == self.question.answer
        self.lost, self.score = not self.won, int(self.won)
        return f"That is {'right' if self.won else 'wrong'}. The answer is: {self.question.answer}."
