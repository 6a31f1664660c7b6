"""What a world of programs shows to an agent. Features are sets of bits, named in the spec.

Tokens are numbered: the built-ins, a question's constants, then the results of its expressions.
A set of a question's words is an integer, with bit i for word i.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, runtime_checkable

from lit_rl.core.protocols import ForkingEnv
from lit_rl.core.records import Array
from lit_rl.text.specs import WordSpec

OPEN, CLOSE, END, ERROR = range(4)
NO_TOKEN = -1
MOST_WORDS = 63
MOST_EXPRESSIONS = 6

REWARDED_PROGRAMS = "rewarded_programs"
"""A label: the tokens of each program that the search found to give the true answer."""
ENUMERATED = "enumerated_programs"
"""A label: `EnumeratedPrograms`, made without the answer."""
ENUMERATED_REWARDS = "enumerated_rewards"
"""A label: [P] whether each of them gives the true answer."""

Tokens = tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class ProgramSpec(WordSpec):
    """The vocabulary of the questions, and the tokens and features of their programs.

    Args:
        builtins: The names of the tokens that every question has.
        word_features: The name of each bit in the features of a word.
        constant_features: The name of each bit in the features of a column or an entity.
        choice_features: The name of each bit in the features of a valid token.
        traits: The number of categories in `EnumeratedPrograms.traits`.
        language: The options of `TableData` that decide which programs may be written.
    """

    describes = "questions about tables"
    supplied_by = "use --data lit_rl.datamodules.tables.TableData"

    builtins: Sequence[str]
    word_features: Sequence[str]
    constant_features: Sequence[str]
    choice_features: Sequence[str]
    traits: int
    language: Mapping[str, Any]

    @property
    def search_aids(self) -> frozenset[str]:
        """The privileged information in the enumerator's rewarded programs."""
        aids = ["trigger_words"] * self.language["triggers"] + ["outlines"] * self.may_decline
        return frozenset([REWARDED_PROGRAMS, *aids])

    @property
    def may_decline(self) -> bool:
        """Whether the last of the `EnumeratedPrograms` has no steps, and stands for no answer."""
        return bool(self.language["dialect"] == "everyday")


class Constant(NamedTuple):
    """A column, or something that the question names."""

    words: tuple[str, ...]
    """Of a column's name."""
    mention: int
    features: int


@dataclass(frozen=True, slots=True)
class LinkedQuestion:
    """A question, as it is linked to its table."""

    question: str
    words: tuple[str, ...] = field(repr=False)
    word_features: tuple[int, ...] = field(repr=False)
    constants: tuple[Constant, ...] = field(repr=False)
    names: tuple[str, ...] = field(repr=False)
    """Of every token."""

    def spell(self, tokens: Tokens) -> str:
        return " ".join(self.names[token] for token in tokens)


class Choice(NamedTuple):
    """An observation. An action is an index into `tokens`, below `visible`."""

    linked: LinkedQuestion
    read: int
    """The last token."""
    write: int
    """The variable that it has bound, or `NO_TOKEN`."""
    tokens: Tokens
    """The valid ones. Those that systematic exploration hides come last."""
    features: tuple[int, ...]
    """Of each of them."""
    visible: int
    covered: int = 0
    """The words that the program has accounted for."""
    answer: tuple[str, ...] | None = None
    """Once it has ended."""

    @property
    def goal(self) -> str:
        return self.linked.question

    @property
    def text(self) -> str:
        if self.answer is not None:
            return "Error." if self.read == ERROR else f"Answer: {' | '.join(self.answer)}"
        offered = f"Next: {self.linked.spell(self.tokens[: self.visible])}"
        return f"{self.goal}\n{offered}" if self.read == NO_TOKEN else offered


class EnumeratedPrograms(NamedTuple):
    """P whole programs, which share O operations."""

    operations: Array
    """[O, 5] function, argument and column as tokens or `NO_TOKEN`; features; words covered."""
    steps: Array
    """[P, N] each program's operations, counted from 1, and padded with 0."""
    traits: Array
    """[P, F] categories of the whole program and its result, numbered through all columns."""
    tokens: Callable[[int], Tokens]
    answer: Callable[[int], tuple[str, ...]]


@runtime_checkable
class ProgramEnv(ForkingEnv[Choice, int | str], Protocol):
    def systematic(self) -> "ProgramEnv":
        """One in which no program is written twice, until none is left for that task."""
