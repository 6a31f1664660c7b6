"""A search so far, as the small tables that `DocumentSearcher` reads.

No word has an embedding here, apart from the two that ask. A word counts by how rare it is, how it
is written and where it was seen, so what is learned carries over to any subject.

A sentence is described by the words and word pairs that it shares with the question, whole or by
their first five letters, and by cues: numbers, years, capitals, a leading pronoun, and short lists
of words for reasons and for naming.
"""

import struct
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, chain, combinations, pairwise
from typing import NamedTuple

import numpy as np

from lit_rl.core.records import TextObservation
from lit_rl.nn.packing import pack
from lit_rl.systems.imrc.idf import DocumentSpec, Idf
from lit_rl.systems.imrc.search_history import History, stems_of, tokens_of
from lit_rl.systems.text.command_generator import Situation
from lit_rl.text.commands import FIND, FINISH, NEXT, SEARCH_VERBS
from lit_rl.text.prose import REFERRING, content_words, is_word, stem, words
from lit_rl.text.triples import Graph

SCALE = 64
"""Features are stored as whole numbers of 64ths."""
ASKING = 512
"""The rows of the table that embeds how a question asks."""
COLUMNS = {"state": 10, "sentences": 16, "matches": 14, "commands": 20, "reach": 5, "links": 3}
"""Of each table of a view. The last two, and `matches`, begin with the rows that they join."""

_MAX_QUERIES, _LARGEST = 24, 2**15 - 1
_EXPLORING_STEPS = 15
_VERBS = {verb: [float(verb == other) for other in SEARCH_VERBS] for verb in SEARCH_VERBS}
_ASKERS = ("what", "which", "who", "whom", "whose", "when", "where", "why", "how")
_REASONS = frozenset({"because", "due", "since", "order", "result"})
_NAMING = frozenset({"called", "known", "named", "termed", "term", "("})

Row = Sequence[float]


class _Asked(NamedTuple):
    words: dict[str, Row]
    """The features of each content word, its IDF first."""
    asking: Row
    total: float
    """The sum of those rarities."""
    stems: tuple[str, ...]


class SearchViews:
    def __init__(self, spec: DocumentSpec) -> None:
        self.idf, self.in_questions = spec.idf(), Idf(spec.words, spec.questions)

    # By identity, so that it can key the caches, and a copied network shares it.
    def __deepcopy__(self, memo: object) -> "SearchViews":
        return self

    def encode(
        self, situation: Situation, best: int | None = None
    ) -> tuple[Sequence[str], tuple[bytes, ...]]:
        """The candidate commands, and the tables of `COLUMNS`.

        Args:
            best: The number of the sentence at which the search is to stop, if it must be one.
        """
        observation, history = situation.observation, History(situation.trail)
        question, seen = observation.goal, history.sentences
        asked = read_question(self, question)
        readings = [read_sentence(self, question, sentence) for sentence in seen]
        holders = [word for _, matches in readings for word in matches]
        sentences: list[float] = []
        matches: list[float] = []
        for number, (cues, by_word) in enumerate(readings):
            sentences += (*cues, number in history.memory, number == history.here, number == 0)
            for word, features in by_word.items():
                count = holders.count(word)
                matches += (number, *features, count == 1, count / len(seen))
        commands, rows, reach = self._commands(observation, history, asked, best)
        ring = all((number, NEXT) in history.led for number in range(len(seen)))
        state = (
            *asked.asking,
            (len(situation.trail) - 1) / 10,
            observation.last,
            min(len(seen), 12) / 6,
            ring,
            len(history.memory) / 3,
            asked.total / 4,
            sum(row[0] for word, row in asked.words.items() if word not in holders) / asked.total,
            len(history.typed.keys() & commands) / len(commands),
        )
        links = self._links(situation.graph, seen)
        return commands, packed_tables(state, sentences, matches, rows, reach, links)

    def _commands(
        self, observation: TextObservation, history: History, asked: _Asked, best: int | None
    ) -> tuple[Sequence[str], Row, Row]:
        """With their features, and for each sentence that one may reach: whether it is known to,
        its probability, and whether the sentence is in the command's course at all."""
        seen, here, allowed = history.sentences, history.here, observation.queries
        if allowed is None:  # If any word is, a sentence's rarest leads back to it.
            marks = (self.rarest(content_words(words(sentence).folded))[:1] for sentence in seen)
            allowed = tuple(dict.fromkeys(chain(asked.words, *marks)))
        offered = _offered(self, observation.goal, observation.moves, allowed)
        if best is not None and not observation.last:
            offered = {
                command: offered[command] for command in _purposeful([*offered], history, best)
            }
        tokens, stems = list(enumerate(map(tokens_of, seen))), set().union(*map(stems_of, seen))
        rows: list[float] = []
        on_show = history.memory if FINISH in offered else ()
        reach: list[float] = [cell for shown in on_show for cell in (0, shown, 1, 1, 1)]
        for number, (command, (verb, word, root, features)) in enumerate(offered.items()):
            landing = history.led.get((here, command))
            holders = [at for at, folded in tokens if word in folded] if root in stems else []
            if verb == FIND:
                others = [holder for holder in holders if holder != here] if holders else ()
                probs = dict.fromkeys(others, 1 / len(others)) if others else {}
            else:
                probs = {at: 1 / steps for steps, at in enumerate(history.walk(verb), start=1)}
            if landing is not None:
                probs[landing] = 1
            for at, p in probs.items():
                reach += (number, at, at == landing, p, 1)
            rows += features
            rows += (here in holders, min(len(holders), 4) / 2, root in stems)
            if typed := history.typed.get(command, 0):
                fruitful, spent = min(history.fruitful[command], 6) / 3, command in history.spent
                rows += (1.0, min(typed, 6) / 3, fruitful, spent)
            else:
                rows += (0.0, 0.0, 0.0, 0.0)
            is_absent = typed > 0 and verb == FIND and not holders
            rows += (landing is not None, landing == here, is_absent)
        return list(offered), rows, reach

    def rarest(self, candidates: Iterable[str]) -> list[str]:
        return sorted(candidates, key=lambda word: -self.idf[word])

    def _links(self, graph: Graph, seen: list[str]) -> Row:
        """Pairs of sentences whose nodes share words, with the sum of those words' rarities."""
        if not graph:
            return ()
        nodes: dict[str, set[str]] = defaultdict(set)
        for word, node, _ in graph:
            nodes[node].add(word)
        held = {
            number: content
            for number, sentence in enumerate(seen)
            if (content := set(content_words(words(sentence).folded))) in nodes.values()
        }
        links: list[float] = []
        for (first, content), (second, other) in combinations(held.items(), 2):
            if weight := min(sum(self.idf[word] for word in sorted(content & other)) / 2, 1):
                links += (first, second, weight, second, first, weight)
        return links


def _purposeful(commands: Sequence[str], history: History, best: int) -> list[str]:
    """The way back to the best sentence, or `stop` there, and for a while those that explore."""
    moves = [command for command in commands if command != FINISH]
    back = None if best in history.memory else history.way_to(best, moves)
    is_early = sum(history.typed.values()) <= _EXPLORING_STEPS
    return [*dict.fromkeys([back or FINISH, *filter(history.may_show_more, moves * is_early)])]


@lru_cache(maxsize=1 << 10)
def read_question(views: SearchViews, question: str) -> _Asked:
    tokens, starts, _ = words(question)
    asker = next((at for at, token in enumerate(tokens) if token in _ASKERS), 0)
    features: dict[str, Row] = {}
    for word in views.rarest(content_words(tokens))[:_MAX_QUERIES]:
        at = tokens.index(word)
        features[word] = (
            views.idf[word],
            views.in_questions[word],
            at > 0 and question[starts[at]].isupper(),
            word[0].isdigit(),
            0 < at - asker <= 2,
            (at + 1) / len(tokens),
        )
    phrases = (" ".join(tokens[asker : asker + length]) for length in (1, 2))
    first, second = (zlib.crc32(phrase.encode(errors="replace")) % ASKING for phrase in phrases)
    total = sum(row[0] for row in features.values())
    return _Asked(
        features, (first / SCALE, second / SCALE), max(total, 0.01), tuple(map(stem, tokens))
    )


@lru_cache(maxsize=1 << 10)
def _offered(
    views: SearchViews, question: str, moves: tuple[str, ...], allowed: tuple[str, ...]
) -> dict[str, tuple[str, str, str, Row]]:
    """By command: its verb, word, stem and fixed features. The queries are the rarest allowed."""
    asked = read_question(views, question).words
    queries = sorted(views.rarest(allowed), key=lambda word: word not in asked)[:_MAX_QUERIES]
    offered: dict[str, tuple[str, str, str, Row]] = {}
    for verb, word in (
        *((name, "") for name in (FINISH, *moves)),
        *((FIND, name) for name in queries),
    ):
        features = asked.get(word) or (views.idf[word] if word else 0, *[0] * 5)
        offered[f"{verb} {word}" if word else verb] = (
            verb,
            word,
            stem(word),
            (*_VERBS[verb], *features),
        )
    return offered


@lru_cache(maxsize=1 << 12)
def read_sentence(views: SearchViews, question: str, sentence: str) -> tuple[Row, dict[str, Row]]:
    """The sentence's own cues, and the features of each word of the question that it matches."""
    asked, (tokens, starts, _) = read_question(views, question), words(sentence)
    stems, wanted = list(map(stem, tokens)), asked.stems
    held, beginnings = tokens_of(sentence), {token[:4] for token in tokens}
    pairs, places = set(pairwise(stems)), []
    matches: dict[str, Row] = {}
    for word, features in asked.words.items():
        if word[:4] in beginnings:
            root = stem(word)
            at, same = wanted.index(root), root in stems
            follows, leads = wanted[at - 1 : at + 1] in pairs, wanted[at : at + 2] in pairs
            share = features[0] / asked.total
            matches[word] = (*features, word in held, same, follows, leads, share)
            places += [stems.index(root)] if same else []
    known = tokens_of(question)
    fresh = [token for token in tokens if token not in known]
    initials = [
        sentence[at] for token, at in zip(tokens, starts, strict=True) if token not in known
    ]
    numbers = [token for token in fresh if token[0].isdigit()]
    years = sum(len(token) == 4 and token.isdigit() for token in numbers)
    cues = (
        sum(asked.words[word][0] for word in matches) / asked.total,
        len(pairs.intersection(pairwise(wanted))) / 4,
        len(known & held) / len(known),
        (len(places) / (max(places) - min(places) + 1)) if len(places) > 1 else 0,
        len(tokens) / 40,
        min(sum(map(views.idf.__getitem__, filter(is_word, fresh))) / 10, 3),
        years > 0,
        len(numbers) > years,
        min(sum(map(str.isupper, initials[1:])), 6) / 3,
        tokens[0] in REFERRING,
        not _REASONS.isdisjoint(held),
        not _NAMING.isdisjoint(held),
        "%" in held or "percent" in held,
    )
    return cues, matches


def packed_tables(*tables: Row) -> tuple[bytes, ...]:
    """Each given as its cells, a row after another. One conversion serves them all."""
    values = np.frombuffer(struct.pack(f"{sum(map(len, tables))}f", *chain(*tables)), np.float32)
    packed = pack(np.minimum(values * SCALE + 0.5, _LARGEST))
    ends = accumulate((2 * len(table) for table in tables), initial=0)
    return tuple(packed[start:end] for start, end in pairwise(ends))
