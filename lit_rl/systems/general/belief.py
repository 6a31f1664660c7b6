"""The belief: the sentences that were read, joined through the things that they mention."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count, pairwise
from typing import Any

from lit_rl.core.errors import require
from lit_rl.systems.general.lexicon import (
    Lexicon,
    Parsed,
    Span,
    sentences_of,
    split_name,
    tokens_of,
)
from lit_rl.systems.general.places import PlaceMap, first_steps
from lit_rl.text.triples import PLAYER, Triple

MOST_CHARACTERS = 20_000
"""Of one observation or goal."""
GOAL_STEP = -1
TEXTS = 4
"""A node keeps its mentions in the goal, in the first text with any, and in this many latest."""
_MOST_KINDS = 3


@dataclass(eq=False, repr=False, slots=True)
class Node:
    """A thing that was mentioned.

    Attributes:
        spelling: As it was first written.
        kinds: The nodes with a more general name, such as `apple` for `apple 2`, and whether the
            likeness is only in the letters, as with `counter` and `countertop 1`.
        mentions: Those that are still held, the oldest first.
        words: Those of the sentences that have mentioned it.
        typed: The commands that have named it, or a thing of its kind.
        is_linked: Whether it can join anything: it is in two sentences, in a command or of a kind.
        encoded: Its features, until something about it changes.
    """

    number: int
    name: str
    spelling: str
    is_argument: bool
    kinds: list[tuple["Node", bool]] = field(default_factory=list)
    mentions: list["Mention"] = field(default_factory=list)
    words: set[str] = field(default_factory=set)
    typed: int = 0
    is_linked: bool = False
    encoded: Any = None

    def link(self) -> None:
        if not self.is_linked:
            self.is_linked = True
            self.changed()

    def changed(self) -> None:
        self.encoded = None
        for mention in self.mentions:
            mention.sentence.encoded = None


@dataclass(eq=False, repr=False, slots=True)
class Mention:
    """An edge between a sentence and a node.

    Attributes:
        parsed: The sentence or the command in which it stands.
        index: Which of its spans it is.
        rank: How many later texts mention the node.
        is_used: Whether a command has named the node since. Each command uses one mention of it in
            each text, the first that is left: this follows instructions that repeat a name.
        before: The previous argument in the same text.
        after: The next one.
        order: How many arguments of that text come before it.
    """

    node: Node
    sentence: "Sentence"
    parsed: Parsed
    index: int
    rank: int = 0
    is_used: bool = False
    before: "Mention | None" = None
    after: "Mention | None" = None
    order: int = 0


@dataclass(eq=False, repr=False, slots=True)
class Sentence:
    """Something that was read. A command is joined with the start of its reply.

    Attributes:
        key: The command, if any, and the text.
        step: When it was last read.
        encoded: Its features and edges, until something about them changes.
    """

    key: tuple[str, str]
    parsed: Parsed
    step: int
    command: Parsed | None = None
    mentions: list[Mention] = field(default_factory=list)
    place: Node | None = None
    times: int = 1
    triples: Sequence[Triple] = ()
    encoded: Any = None


class Belief:
    """What one episode has shown. It changes in place, and a step's cost has a bound.

    Args:
        lexicon: How to read.
        capacity: The most sentences that are held, besides the goal's.

    Attributes:
        sentences: The least recently read first.
        cursor: How many of the goal's arguments have been typed in their order.
        replies: For each command that was typed: how often, when last, and the reply's opener.
        commands: For what a reader works out once about a command.
    """

    def __init__(self, lexicon: Lexicon, capacity: int) -> None:
        self.lexicon, self.capacity = lexicon, capacity
        self.step, self.text = -1, ""
        self.nodes: dict[str, Node] = {}
        self.sentences: dict[tuple[str, str], Sentence] = {}
        self.map = PlaceMap(lexicon)
        self.replies: dict[str, tuple[int, int, str]] = {}
        self.commands: dict[str, Any] = {}
        self.goal_text, self.goal, self.cursor = "", list[Sentence](), 0
        self.goal_mentions: list[Mention] = []
        self.goal_arguments: list[Mention] = []
        self._latest: list[Sentence] = []
        self._numbers = count()
        self._by_word: dict[str, list[Node]] = defaultdict(list)
        self._relations: dict[str, dict[str, dict[str, str]]] = {}
        self._triples = set[Triple]()

    def read(self, command: str, text: str) -> None:
        """Take in a command, which is empty at the start, and its reply."""
        _check_size("an observation", text)
        self.step, self.text = self.step + 1, text.lower()
        lines = [("", line) for line in sentences_of(text) or ("",)]
        if command:
            first = self.lexicon.parse(lines[0][1], False)
            self._use(command)
            self.replies[command] = self.replies.get(command, (0,))[0] + 1, self.step, first.opener
            is_list = len(first.spans) > 2  # It stays apart, so that a repeat of it is known.
            lines[: not is_list] = [(command, "" if is_list else lines[0][1])]
        self.map.advance(command, text)
        for sentence in self._latest:
            sentence.encoded = None
        place = self.named(self.map.here) if self.map.here else None
        lines = [*dict.fromkeys(lines)]
        times = [self._forget(self.sentences[key]) if key in self.sentences else 0 for key in lines]
        self._latest = self._text(lines, self.step)
        for number, sentence in enumerate(self._latest):
            sentence.place, sentence.times = place, times[number] + 1
            sentence.triples = _triples(sentence, f"#{self.step}.{number + 1}")
            self.sentences[sentence.key] = sentence
            self._triples.update(sentence.triples)
            self._relate(sentence.parsed)
        for node in dict.fromkeys(m.node for sentence in self._latest for m in sentence.mentions):
            self._outdate(node)
        while len(self.sentences) > max(self.capacity, len(self._latest)):
            self._forget(min(self.sentences.values(), key=self._worth))

    def set_goal(self, text: str) -> None:
        if text == self.goal_text:
            return
        _check_size("a goal", text)
        for mention in self.goal_mentions:
            mention.node.mentions.remove(mention)
        self.goal = self._text([("", line) for line in sentences_of(text)], GOAL_STEP)
        self.goal_mentions = [mention for sentence in self.goal for mention in sentence.mentions]
        self.goal_arguments = [m for m in self.goal_mentions if m.node.is_argument]
        self.goal_text, self.cursor, self.commands = text, 0, {}
        for mention in self.goal_mentions:
            mention.node.link()
        for node in self.nodes.values():
            self._liken_to_goal(node)
            node.changed()

    def node(self, span: Span, source: str) -> Node:
        """The node of a mention in the sentence `source`. It is made if it is new."""
        found = self.nodes.get(span.name)
        return found or self._add(span.name, source[span.start : span.end], span.is_argument)

    def named(self, name: str) -> Node:
        return self.nodes.get(name) or self._add(name, name, False)

    def pointers(self) -> dict[str, list[Mention]]:
        """By name: the goal's mentions that a thing is the first step towards, from the place.

        A path follows sentences of one kind, such as those of a map that was read.
        """
        found, here = defaultdict(list), self.map.here
        for leads in self._relations.values():
            steps = first_steps(here, leads) if here in leads else {}
            for mention in self.goal_mentions if steps else ():
                if mention.node.name in steps:
                    found[steps[mention.node.name][0]].append(mention)
        return found

    def triples(self) -> frozenset[Triple]:
        """For people to see: what each sentence `says`, the names `in` it, and the map."""
        here = self.map.here
        walks = ((a, b, move) for a, leads in self.map.leads.items() for move, b in leads.items())
        return frozenset(self._triples).union(walks, [(PLAYER, here, "at")] * bool(here))

    def _text(self, lines: Iterable[tuple[str, str]], step: int) -> list[Sentence]:
        sentences, arguments = [], []
        for command, line in lines:
            sentence = Sentence((command, line), self.lexicon.parse(line, False), step)
            sentences.append(sentence)
            self._mention(sentence, sentence.parsed, line)
            for mention in sentence.mentions if not command else ():
                mention.node.words.update(tokens_of(line))
            arguments += [mention for mention in sentence.mentions if mention.node.is_argument]
            if command:
                sentence.command = self.lexicon.parse(command, True)
                self._mention(sentence, sentence.command, command)
        for before, after in pairwise(arguments):
            before.after, after.before, after.order = after, before, before.order + 1
        return sentences

    def _mention(self, sentence: Sentence, parsed: Parsed, source: str) -> None:
        for index, span in enumerate(parsed.spans):
            node = self.node(span, source)
            if node.mentions and node.mentions[0].sentence.key[1] != sentence.key[1]:
                node.link()
            sentence.mentions.append(mention := Mention(node, sentence, parsed, index))
            node.mentions.append(mention)

    def _outdate(self, node: Node) -> None:
        """It was just mentioned. A sentence goes with the last of its mentions."""
        earlier = [m for m in node.mentions if GOAL_STEP < m.sentence.step < self.step]
        steps = sorted({mention.sentence.step for mention in earlier}, reverse=True)
        for mention in earlier:
            sentence, rank = mention.sentence, 1 + steps.index(mention.sentence.step)
            if mention.rank != rank:
                mention.rank, sentence.encoded = rank, None
            if TEXTS <= rank < len(steps):
                node.mentions.remove(mention)
                sentence.mentions.remove(mention)
                if not sentence.mentions:
                    self._forget(sentence)

    def _add(self, name: str, spelling: str, is_argument: bool) -> Node:
        node = self.nodes[name] = Node(next(self._numbers), name, spelling, is_argument)
        keys = dict.fromkeys([*split_name(name)[0], name.split()[0]])
        for other in dict.fromkeys(other for key in keys for other in self._by_word[key]):
            for general, specific in ((node, other), (other, node)):
                if _is_kind_of(specific.name, general.name):
                    self._make_kind(specific, general, False)
        for key in keys:
            self._by_word[key] = [*self._by_word[key][-63:], node]
        self._liken_to_goal(node)
        return node

    def _liken_to_goal(self, node: Node) -> None:
        for mention in self.goal_mentions if node.is_argument else ():
            general = mention.node
            if _is_alike(node.name, general.name) and all(general is not k for k, _ in node.kinds):
                self._make_kind(node, general, True)

    def _make_kind(self, specific: Node, general: Node, is_rough: bool) -> None:
        if len(specific.kinds) == _MOST_KINDS:
            return
        specific.kinds.append((general, is_rough))
        specific.is_linked = True
        specific.changed()
        general.link()
        if general.number > specific.number:  # A command that was worked out may name it.
            self.commands = {}

    def _use(self, command: str) -> None:
        named = [self.node(span, command) for span in self.lexicon.parse(command, True).spans]
        nodes = {*named, *(kind for node in named for kind, _ in node.kinds)}
        for node in nodes:
            node.typed, node.encoded, texts = node.typed + 1, None, set()
            for mention in node.mentions:
                if not mention.is_used and mention.sentence.step not in texts:
                    mention.is_used = True
                    texts.add(mention.sentence.step)
                    for near in filter(None, (mention, mention.before, mention.after)):
                        near.sentence.encoded = None
        for mention in self.goal_arguments[self.cursor :]:
            if mention.node not in nodes:
                break
            nodes.remove(mention.node)
            self.cursor += 1
            for sentence in self.goal:
                sentence.encoded = None

    def _relate(self, parsed: Parsed) -> None:
        if self.lexicon.place and len(parsed.spans) > 1:
            leads = self._relations.setdefault(parsed.opener, defaultdict(dict))
            first = parsed.spans[0].name
            for span in parsed.spans[1:]:
                leads[first][span.name], leads[span.name][first] = span.name, first

    def _worth(self, sentence: Sentence) -> tuple[bool, int]:
        """A sentence goes first if it is the latest on nothing that is linked, and then by age."""
        is_latest = any(m.node.is_linked and not m.rank for m in sentence.mentions)
        return is_latest or sentence.step == self.step, sentence.step

    def _forget(self, sentence: Sentence) -> int:
        """Returns how often it was read."""
        del self.sentences[sentence.key]
        for mention in sentence.mentions:
            mention.node.mentions.remove(mention)
        self._triples.difference_update(sentence.triples)
        return sentence.times


def _triples(sentence: Sentence, label: str) -> list[Triple]:
    command, line = sentence.key
    said = f"> {command} | {line}".removesuffix(" | ") if command else line
    return [(label, said, "says"), *((m.node.name, label, "in") for m in sentence.mentions)]


@lru_cache(maxsize=1 << 15)
def _is_kind_of(specific: str, general: str) -> bool:
    """Whether the general name leaves out some of the other's words, or its number."""
    (words, number), (fewer, other) = split_name(specific), split_name(general)
    if other is not None:
        is_amount = specific[0].isdecimal()  # A bare number is no name's serial number.
        return number == other and set(fewer) < set(words) and (bool(fewer) or is_amount)
    if number is not None:
        return bool(words) and (set(fewer) <= set(words) or set(words) <= set(fewer))
    return set(fewer) < set(words)


@lru_cache(maxsize=1 << 15)
def _is_alike(first: str, second: str) -> bool:
    """Whether a word of one begins or ends a word of the other."""
    pairs = (sorted((a, b), key=len) for a in split_name(first)[0] for b in split_name(second)[0])
    return first != second and any(
        3 <= len(short) < len(long) and (long.startswith(short) or long.endswith(short))
        for short, long in pairs
    )


def _check_size(what: str, text: str) -> None:
    require(
        len(text) <= MOST_CHARACTERS,
        f"{what} has {len(text):,} characters, and the agent reads at most {MOST_CHARACTERS:,}: "
        "show it in parts",
    )
