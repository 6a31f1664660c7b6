"""A step of a game as the edge classifier sees it: tokens, and the pairs of nodes in question."""

from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from lit_rl.core.records import Array, Spec
from lit_rl.modules.graph_updater import Lesson
from lit_rl.modules.layers.packing import pack
from lit_rl.text.graph_commands import SEPARATOR
from lit_rl.text.mentions import Mention, find_mentions, hidden_words, tags_of
from lit_rl.text.tokens import NEW_LINE, tokenise
from lit_rl.text.triples import EXIT, OPPOSITE, PLAYER, RELATIONS, STATES, Graph, location, nodes_of
from lit_rl.text.vocabulary import UNKNOWN, Vocabulary

MAX_TOKENS = 2000
"""The rest of a longer reply is not read."""

ROLES = len(RELATIONS) + 4
"""A node's bits: the relations that it is the subject of, and whether it was known, was carried,
was the player's room, and is named in the command."""

_MAX_MENTIONS_APART, _MAX_SENTENCES_APART = 6, 2
GAPS = (2 * _MAX_MENTIONS_APART + 3) * (2 * _MAX_SENTENCES_APART + 1)
"""How many ways two nodes' nearest mentions can lie to each other."""

_FIXED = (PLAYER, EXIT, *STATES)
_BITS = {relation: 1 << number for number, relation in enumerate(RELATIONS)}
_KNOWN, _CARRIED, _ROOM, _COMMANDED = (1 << bit for bit in range(len(RELATIONS), ROLES))
_DIRECTION_BITS = {direction: 1 << number for number, direction in enumerate(OPPOSITE)}
_SENTENCE_ENDS = frozenset((".", "!", "?", NEW_LINE, SEPARATOR))
_FAR = 1 << 20
_WORD_DROPOUT = 0.02


class Question(NamedTuple):
    """The edges that a step may have changed."""

    names: list[str]
    nodes: bytes  # [N, 3] name, roles, a bit for each direction that it is mentioned with
    spans: bytes  # [M, 2] node, token; by node
    pairs: bytes  # [P, 4] subject, object, the bits of their old edges, gap


class EdgeViews:
    def __init__(self, spec: Spec) -> None:
        self.words = Vocabulary([SEPARATOR, NEW_LINE, *spec["words"]])
        self.names = Vocabulary(dict.fromkeys([*_FIXED, *spec["names"]]))

    def tokens(self, command: str, text: str) -> tuple[str, ...]:
        return (*tokenise(command), SEPARATOR, *tokenise(text, lines=True))[:MAX_TOKENS]

    def mentions(
        self, tokens: tuple[str, ...], graph: Graph, new: Collection[str]
    ) -> list[Mention]:
        """Of common names, of those in the graph, and of `new` ones."""
        return find_mentions(tokens, nodes_of(graph).union(self.names, new).difference(_FIXED))

    def lesson(self, lesson: Lesson, hide: float, rng: np.random.Generator) -> tuple[bytes, ...]:
        """Word ids, tags, the tables of a `Question`, and the bits of each pair's new edges."""
        tokens = self.tokens(lesson.command, lesson.text)
        mentions = self.mentions(tokens, lesson.before, nodes_of(lesson.after))
        hidden = hidden_words(mentions, hide, rng)
        ids = np.array([self.words[token] for token in tokens])
        if hide:
            ids[rng.random(len(ids)) < _WORD_DROPOUT] = UNKNOWN
        for name, start, _ in mentions:
            for at in hidden.get(name, ()):
                ids[start + at] = UNKNOWN
        names, nodes, spans, pairs = self.question(tokens, mentions, lesson.before, hidden)
        subjects, objects = np.frombuffer(pairs, np.int16).reshape(-1, 4).T[:2]
        edges = _edge_bits(lesson.after, {name: at for at, name in enumerate(names)})
        tags = tags_of(mentions, len(tokens))
        return pack(ids), pack(tags), nodes, spans, pairs, pack(edges[subjects, objects])

    def question(
        self,
        tokens: tuple[str, ...],
        mentions: Sequence[Mention],
        graph: Graph,
        hidden: Collection[str] = (),
    ) -> Question:
        """New edges may join what is mentioned, the player, its room and the exits, or give a state
        to what is mentioned. Old edges may go if they start at those, or at something carried."""
        room = location(graph)
        mentioned = dict.fromkeys(mention.name for mention in mentions)
        active = dict.fromkeys([*mentioned, PLAYER, EXIT, *([room] if room else [])])
        carried = {thing for thing, holder, _ in graph if holder == PLAYER}
        roles = dict.fromkeys(carried, _CARRIED) | ({room: _ROOM} if room else {})
        bystanders: set[str] = set()
        for subject, object_, relation in graph:
            roles[subject] = roles.get(subject, 0) | _BITS[relation] | _KNOWN
            roles[object_] = roles.get(object_, 0) | _KNOWN
            if subject in mentioned or subject in carried or subject == PLAYER:
                bystanders.update((subject, object_))
        for name, start, _ in mentions:
            if start < tokens.index(SEPARATOR):
                roles[name] = roles.get(name, 0) | _COMMANDED

        names = list(dict.fromkeys([*active, *STATES, *sorted(bystanders)]))
        numbers = {name: number for number, name in enumerate(names)}
        old = _edge_bits(graph, numbers)
        asked = np.zeros_like(old, bool)
        asked[: len(active), : len(active)] = True
        asked[: len(mentioned), len(active) : len(active) + len(STATES)] = True
        loose = [numbers[name] for name in (*mentioned, *carried, PLAYER)]
        asked[loose] |= old[loose] > 0
        asked[:, numbers[EXIT]] = False
        np.fill_diagonal(asked, False)

        sentences = list(accumulate(token in _SENTENCE_ENDS for token in tokens))
        gaps, ways = _gaps(sentences, mentions, numbers), _directions(tokens, sentences, mentions)
        nodes = [
            (UNKNOWN if n in hidden else self.names[n], roles.get(n, 0), ways.get(n, 0))
            for n in names
        ]
        spans = sorted((numbers[n], at) for n, start, end in mentions for at in range(start, end))
        pairs = np.stack([*asked.nonzero(), old[asked], gaps[asked]], axis=1)
        return Question(names, pack(np.array(nodes)), pack(np.array(spans)), pack(pairs))


def _edge_bits(graph: Graph, numbers: dict[str, int]) -> Array:
    """[N, N] the relations between each two nodes, a bit each."""
    bits = np.zeros((len(numbers), len(numbers)), np.int16)
    for subject, object_, relation in graph:
        if subject in numbers and object_ in numbers:
            bits[numbers[subject], numbers[object_]] |= _BITS[relation]
    return bits


def _directions(
    tokens: Sequence[str], sentences: Sequence[int], mentions: Sequence[Mention]
) -> dict[str, int]:
    """For each name, the directions in its sentences. The exit has all those of the reply."""
    reply, found = tokens.index(SEPARATOR), {EXIT: 0}
    by_sentence: dict[int, int] = {}
    for at, token in enumerate(tokens):
        if token in _DIRECTION_BITS:
            by_sentence[sentences[at]] = by_sentence.get(sentences[at], 0) | _DIRECTION_BITS[token]
            found[EXIT] |= _DIRECTION_BITS[token] * (at > reply)
    for name, start, _ in mentions:
        found[name] = found.get(name, 0) | by_sentence.get(sentences[start], 0)
    return found


def _gaps(sentence: Sequence[int], mentions: Sequence[Mention], numbers: dict[str, int]) -> Array:
    """[N, N] how the nearest mentions of two nodes lie, in mentions and sentences. 0 for none."""
    gaps = np.full((len(numbers), len(numbers)), _FAR * GAPS)
    if len(mentions) > 1:
        nodes, sentences = np.array([(numbers[m.name], sentence[m.start]) for m in mentions]).T
        order = np.arange(len(mentions))
        apart, between = order - order[:, None], sentences - sentences[:, None]
        code = apart.clip(-_MAX_MENTIONS_APART, _MAX_MENTIONS_APART) + _MAX_MENTIONS_APART + 1
        code *= 2 * _MAX_SENTENCES_APART + 1
        code += between.clip(-_MAX_SENTENCES_APART, _MAX_SENTENCES_APART) + _MAX_SENTENCES_APART
        nearness = np.minimum(abs(between) * 100 + abs(apart), _FAR - 1)
        np.minimum.at(gaps, (nodes[:, None], nodes), nearness * GAPS + code)
    return np.asarray(gaps % GAPS)
