"""One search through one document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal, get_args

from lit_rl.core.errors import require
from lit_rl.core.records import Spec
from lit_rl.io.data_options import require_choice
from lit_rl.systems.imrc.idf import DocumentSpec
from lit_rl.systems.imrc.spans import Quote
from lit_rl.text.commands import ANSWER, FIND, FINISH, NEXT, NO_ANSWER, PREVIOUS
from lit_rl.text.prose import content_words, fold, is_word, words

from .records import Answer, PassageQuestion, Sentence
from .scoring import exact_match, f1

VERSION = 1
"""Results record it. It goes up with any change of rules or tokens that can move a score."""

MAX_STEPS = 20
PROMPT = "You stop searching. What is your answer?"

Mode = Literal["easy", "hard"]
Queries = Literal["question", "memory", "vocabulary"]

_ARTICLES = ("a", "an", "the")
_STAND_IN = (",",)
"""The query of a question that has only function words."""


@dataclass(frozen=True)
class Rules:
    mode: Mode = "easy"
    queries: Queries = "question"
    memory: int = 1

    def __post_init__(self) -> None:
        require(self.mode in get_args(Mode), f"a document's mode is easy or hard, not {self.mode}")
        require_choice("queries", self.queries, Queries)
        require(1 <= self.memory <= 20, f"memory must be 1 to 20 sentences, not {self.memory}")


class Search:
    """`stop` ends the search, and the next line is the answer. `answer X` does both.

    `NO_ANSWER` declines, which is right if the question has no true answer.

    A sentence that is already in the memory is neither added nor moved.

    >>> from lit_rl.datamodules.imrc.records import Document
    >>> document = Document.of("It rained. A boat sank.")
    >>> search = Search(PassageQuestion("", "What sank?", document), Rules())
    >>> search.send("ctrl+f sank")
    'A boat sank.'

    Attributes:
        memory: The numbers of the sentences on show, the oldest first.
        valid: The last line was allowed.
        answer: The one that was given.
    """

    def __init__(
        self,
        question: PassageQuestion,
        rules: Rules,
        sentences: Sequence[Sentence] | None = None,
        start: int = 0,
    ) -> None:
        """`sentences` are the document's own, unless distractors (whose start is -1) join them."""
        self.question, self.rules = question, rules
        self.sentences = sentences or question.document.sentences
        self.moves = (NEXT, PREVIOUS) if rules.mode == "easy" else ()
        self.place, self.memory = start, [start]
        self.stopped, self.valid = False, True
        self.answer: str | None = None
        self._asked = content_words(words(question.text).folded)
        self.opening = f"{question.text}\n\n{self.text}"

    @property
    def text(self) -> str:
        """The memory, a sentence a line."""
        return "\n".join(self.sentences[number].text for number in self.memory)

    @property
    def queries(self) -> tuple[str, ...] | None:
        """The words that may be searched for; None for any."""
        if self.rules.queries == "question":
            return self._asked or _STAND_IN
        return self._at_hand() if self.rules.queries == "memory" else None

    def admissible(self) -> tuple[str, ...]:
        """Where any word may be searched for, it lists only those at hand."""
        if self.stopped:
            return ()
        return FINISH, *self.moves, *(f"{FIND} {word}" for word in self.queries or self._at_hand())

    def send(self, line: str) -> str:
        first, rest = [*line.split(None, 1), "", ""][:2]
        verb, rest, self.valid = first.lower(), rest.strip(), True
        if self.answer is not None:
            return "The search is over."
        if self.stopped or verb in (FINISH, ANSWER):
            given = rest if verb == ANSWER else line.strip() if self.stopped else ""
            self.stopped, self.answer = True, given or None
            return self._verdict() if given else PROMPT
        queries, word = self.queries, fold(rest)
        if verb in self.moves and not rest:
            self._go((self.place + (1 if verb == NEXT else -1)) % len(self.sentences))
        elif verb == FIND and len(rest.split()) == 1 and (queries is None or word in queries):
            self._go(self._find(word))
        else:
            self.valid = False
            return f"You can type: {', '.join(self.admissible())}, or {ANSWER} TEXT."
        return self.text

    def evidence(self) -> Quote | None:
        """A true answer as it stands in `text`: at its own place, or else the same whole words."""
        answers = self.question.answers
        for answer in answers:
            for shift, sentence in self._shown():
                at = answer.start - sentence.start
                if sentence.start >= 0 and 0 <= at <= len(sentence.text) - len(answer.text):
                    return Quote.of(self.text, shift + at, shift + at + len(answer.text))
        shown = [(t, a, b) for t, a, b in zip(*words(self.text), strict=True) if _counts(t)]
        spoken = f" {' '.join(token for token, _, _ in shown)} "
        for answer in answers:
            wanted = [token for token in words(answer.text).folded if _counts(token)]
            if wanted and (at := spoken.find(f" {' '.join(wanted)} ")) >= 0:
                first = spoken.count(" ", 0, at)
                return Quote.of(self.text, shown[first][1], shown[first + len(wanted) - 1][2])
        return None

    def located(self) -> Answer | None:
        """The given answer in the document: its first place in memory, as whole words if it can."""
        given, places = "" if self.declined else self.answer or "", []
        for sentence in (s for _, s in self._shown() if given and s.start >= 0):
            _, starts, ends = words(sentence.text)
            at = sentence.text.find(given)
            while at >= 0:
                places.append(
                    (at not in starts or at + len(given) not in ends, sentence.start + at)
                )
                at = sentence.text.find(given, at + 1)
        if not places:
            return None
        _, start = min(places, key=lambda place: place[0])
        return Answer(self.question.document.text[start : start + len(given)], start)

    @property
    def declined(self) -> bool:
        return (self.answer or "").lower() == NO_ANSWER

    @property
    def score(self) -> float:
        if self.answer is None or self.declined:
            return float(self.won)
        return f1(self.answer, self.question.truths)

    @property
    def won(self) -> bool:
        if self.declined:
            return not self.question.truths
        return self.answer is not None and bool(exact_match(self.answer, self.question.truths))

    @property
    def lost(self) -> bool:
        return self.answer is not None and not self.won

    def _verdict(self) -> str:
        if not (truths := self.question.truths):
            return "The search is over."
        return f"F1 {self.score:.2f}. The answer is: {' / '.join(dict.fromkeys(truths))}"

    def _shown(self) -> Iterator[tuple[int, Sentence]]:
        """Each sentence of the memory, after its place in `text`."""
        shift = 0
        for number in self.memory:
            yield shift, self.sentences[number]
            shift += len(self.sentences[number].text) + 1

    def _at_hand(self) -> tuple[str, ...]:
        return content_words(chain(self._asked, words(self.text).folded)) or _STAND_IN

    def _find(self, word: str) -> int:
        onward = chain(range(self.place + 1, len(self.sentences)), range(self.place))
        spaced = f" {word} "
        return next((n for n in onward if spaced in self.sentences[n].tokens), self.place)

    def _go(self, place: int) -> None:
        self.place = place
        if place not in self.memory:
            self.memory = [*self.memory, place][-self.rules.memory :]


def check_spec(spec: Spec, owner: str) -> None:
    require(not spec or DocumentSpec.fits(spec), f"{owner} was not made to search documents")


def _counts(token: str) -> bool:
    return is_word(token) and token not in _ARTICLES
