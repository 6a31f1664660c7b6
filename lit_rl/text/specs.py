"""What a text world tells agents about itself. Submodules list these classes in `requires`."""

import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from lit_rl.core.errors import require
from lit_rl.core.specs import TypedSpec
from lit_rl.text.mentions import find_mentions
from lit_rl.text.tokens import tokenise
from lit_rl.text.triples import PLACING, PLAYER, RELATIONS, STATES, Graph, location

OTHER = "<other>"
"""In a schema that has it, this relation stands for any that the schema does not list."""


@dataclass(frozen=True)
class WordSpec(TypedSpec):
    """The vocabulary of the training tasks.

    Args:
        words: The tokens of their text and commands.
        nodes: Every name of a thing in them, however rare.
        word_vectors: Pretrained embeddings, for the words that have one.
    """

    describes = "a vocabulary"
    supplied_by = "use a text world, such as your own with --data.env module.Class"

    words: Sequence[str]
    nodes: Sequence[str] | None = None
    word_vectors: dict[str, list[float]] | None = None

    def plain_words(self) -> list[str]:
        """The words that are in no name, and so mean the same in a task with other names."""
        in_names = {word for name in self.nodes or () for word in tokenise(name)}
        return [word for word in self.words if word not in in_names]


@dataclass(frozen=True)
class NameSpec(TypedSpec):
    """The things of a world, and the commands that act on them.

    Args:
        names: The names that are common enough to get an embedding. All others share one.
        templates: The commands, with `_` for each argument, such as `cook _ with _`.
    """

    describes = "named things to act on"
    supplied_by = "use cooking, QAit or your own world, with --data.env module.Class"

    names: Sequence[str]
    templates: Sequence[str]


@dataclass(frozen=True)
class QuestionSpec(TypedSpec):
    """A world in which the goal is a question, and `answer ...` ends the episode.

    Args:
        verbs: The verbs of the search for the answer.
        answers: Yes, no, and the training answers that are no node of the graph. None stands for
            QAit's: yes and no, and the inventory in the place of the player's node.
        spellings: The training answers as the world spells them, if any has a capital.
    """

    describes = "questions to answer"
    supplied_by = "use QAit, iMRC or --data.env with an environment that gives info['answer']"

    verbs: Sequence[str]
    answers: Sequence[str] | None = None
    spellings: Sequence[str] | None = None

    def spelled(self, answer: str, texts: Sequence[str]) -> str:
        """An answer in lower case, as the world would spell it after showing those texts."""
        if not (known := self.spellings):
            return answer
        if trained := [spelling for spelling in known if spelling.lower() == answer]:
            return trained[0]
        pattern = re.compile(rf"(?<!\w){re.escape(answer)}(?!\w)", re.IGNORECASE)
        read = [found for text in texts for found in pattern.findall(text) if found != answer]
        if all(map(str.isupper, known)):
            return answer.upper()
        return read[-1] if read else answer.title() if all(map(str.istitle, known)) else answer


@dataclass(frozen=True)
class TopicSpec(TypedSpec):
    """A world whose questions have few topics and many wordings. Its label `topic` names the one.

    Args:
        topics: The plain wording of each topic, with `{}` for the subject.
        subjects: What a question can be about. Of those that it names, the first is its subject.
    """

    describes = "questions in many wordings"
    supplied_by = "use QAit, with --data.wordings varied or a file"

    topics: Mapping[str, str]
    subjects: Sequence[str]

    def split(self, question: str) -> tuple[str, tuple[str, ...]]:
        """Its subject, which is empty if it has none, and its tokens with `{}` in that place."""
        tokens = tokenise(question)
        if not (mentions := find_mentions(tokens, self.subjects)):
            return "", tokens
        name, start, end = min(mentions, key=lambda mention: self.subjects.index(mention.name))
        return name, (*tokens[:start], "{}", *tokens[end:])


@dataclass(frozen=True)
class GraphSchema(TypedSpec):
    """What the triples of a world's graphs are made of. The defaults are TextWorld's.

    Args:
        relations: The labels of the edges.
        states: The nodes that are at hand without being mentioned, such as open.
        player: The node of the player.
        located: The relation from the player to its room.
        placing: The relations that put their subject where their object is.
    """

    describes = "a graph schema"
    supplied_by = "data that names none has TextWorld's"

    relations: Sequence[str] = RELATIONS
    states: Sequence[str] = STATES
    player: str = PLAYER
    located: str = "at"
    placing: Sequence[str] = PLACING

    def number(self, relation: str) -> int:
        """The place in `relations`. An unknown one is `OTHER`, with a warning, or is refused."""
        if relation not in self._numbers:
            fault = f"a graph has the relation {relation!r}, which the agent's schema lacks"
            require(OTHER in self._numbers, f"{fault}: train an agent on this world")
            remedy = "list it in --data.relations when you train"
            warnings.warn(f"{fault}, so it is read as {OTHER}: {remedy}", stacklevel=1)
            relation = OTHER
        return self._numbers[relation]

    def location(self, graph: Graph) -> str | None:
        """The room that the graph puts the player in."""
        return location(graph, self.player, self.located)

    def carried(self, graph: Graph) -> set[str]:
        """The things whose edges end at the player."""
        player = self.player
        return {thing for thing, holder, _ in graph if holder == player}

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {relation: number for number, relation in enumerate(self.relations)}


DEFAULT_SCHEMA = GraphSchema()
