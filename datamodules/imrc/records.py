"""Documents and the questions about them.

A sentence ends at `.`, `?`, `!` or their like in other scripts, at a blank line, before a list's
item, or after 150 tokens. Abbreviations and decimals end none. In scripts without spaces, each
character is a token.
"""

from collections.abc import Sequence
from typing import NamedTuple

from lit_rl.text.prose import sentences

_ONE_LINE = str.maketrans("\n\r", "  ")


class Sentence(NamedTuple):
    start: int
    """Its place in the document, in characters."""
    text: str
    """On one line, and as long as in the document."""
    tokens: str
    """Folded, with a space on both sides of each."""


class Document(NamedTuple):
    text: str
    sentences: Sequence[Sentence]

    @classmethod
    def of(cls, text: str, prose: str | None = None) -> "Document":
        """`prose`, if given, is what is read: the text with its markup blanked out."""
        prose = text if prose is None else prose
        found = [
            Sentence(start, prose[start:end].translate(_ONE_LINE), f" {' '.join(tokens)} ")
            for start, end, tokens in sentences(prose)
        ]
        return cls(text, found)


class Answer(NamedTuple):
    text: str
    start: int


class PassageQuestion(NamedTuple):
    name: str
    """Its id in the file."""
    text: str
    document: Document
    answers: Sequence[Answer] = ()
    """Each is the document's own text at its `start`. A user's own question has none, and
    nor has one that the document does not answer."""
    aliases: Sequence[str] = ()
    """If there are any, they alone score an answer. They need not be in the document."""
    split: str = ""
    """Where its file holds several splits."""

    @property
    def truths(self) -> list[str]:
        return [*self.aliases] or [answer.text for answer in self.answers]
