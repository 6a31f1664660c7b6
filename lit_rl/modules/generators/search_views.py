"""A search so far, as the small tables that `DocumentSearcher` reads.

No word has an embedding here, apart from the two that ask. A word counts by how rare it is, how it
is written and where it was seen, so what is learned carries over to any subject.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, combinations, pairwise
from typing import NamedTuple

import numpy as np

from lit_rl.core.records import Spec, TextObservation
from lit_rl.modules.command_generator import Situation
from lit_rl.modules.generators.search_history import History, stems_of, tokens_of
from lit_rl.modules.layers.packing import pack
from lit_rl.text.commands import FIND, FINISH, NEXT, SEARCH_VERBS
from lit_rl.text.prose import content_words, is_word, stem, words
from lit_rl.text.rarity import Rarity
from lit_rl.text.triples import Graph

SCALE = 64
"""Features are stored as whole numbers of 64ths."""
ASKING = 512
"""The rows of the table that embeds how a question asks."""
COLUMNS = {"state": 10, "sentences": 16, "matches": 14, "commands": 20, "reach": 5, "links": 3}
"""Of each table of a view. The last two, and `matches`, begin with the rows that they join."""

_MAX_QUERIES = 24
_ASKERS = ("what", "which", "who", "whom", "whose", "when", "where", "why", "how")
_REFERRING = ("he", "she", "it", "they", "this", "these", "his", "her", "its", "their")
_REASONS = frozenset({"because", "due", "since", "order", "result"})
_NAMING = frozenset({"called", "known", "named", "termed", "term", "("})

Row = Sequence[float]


class _Asked(NamedTuple):
    words: dict[str, Row]
    """The features of each content word, its rarity first."""
    asking: Row
    total: float
    """The sum of those rarities."""


class SearchViews:
    def __init__(self, spec: Spec) -> None:
        self.rarity, self.in_questions = Rarity(spec), Rarity(spec, "questions")

    # By identity, so that it can key the caches, and a copied network shares it.
    def __deepcopy__(self, memo: object) -> "SearchViews":
        return self

    def encode(self, situation: Situation) -> tuple[list[str], tuple[bytes, ...]]:
        """The candidate commands, and the tables of `COLUMNS`."""
        observation, history = situation.observation, History(situation.trail)
        question, seen = observation.goal, history.sentences
        asked = _asked(self, question)
        readings = [_read(self, question, sentence) for sentence in seen]
        holders = Counter(word for _, matches in readings for word in matches)
        sentences, matches = [], []
        for number, (cues, own) in enumerate(readings):
            places = number in history.memory, number == history.here, number == 0
            sentences.append((*cues, *places))
            for word, features in own.items():
                alone = holders[word] == 1
                matches.append((number, *features, alone, holders[word] / len(seen)))
        commands, rows, reach = self._commands(observation, history, asked)
        ring = all((number, NEXT) in history.led for number in range(len(seen)))
        state = (
            *asked.asking,
            (len(situation.trail) - 1) / 10,
            observation.last,
            min(len(seen), 12) / 6,
            ring,
            len(history.memory) / 3,
            asked.total / 4,
            sum(own[0] for word, own in asked.words.items() if word not in holders) / asked.total,
            sum(map(bool, (history.typed[command] for command in commands))) / len(commands),
        )
        links = self._links(situation.graph, seen)
        tables: list[Iterable[Row]] = [[state], sentences, matches, rows, reach, links]
        return commands, tuple(map(_table, tables))

    def _commands(
        self, observation: TextObservation, history: History, asked: _Asked
    ) -> tuple[list[str], list[Row], list[Row]]:
        """With their features, and for each sentence that one may reach: whether it is known to,
        its chance, and whether the sentence is in the command's course at all."""
        seen, here = history.sentences, history.here
        queries = self._queries(observation, seen, asked)
        commands = [FINISH, *observation.moves, *(f"{FIND} {word}" for word in queries)]
        rows: list[Row] = []
        reach: list[Row] = [(0, shown, 1, 1, 1) for shown in history.memory]
        for number, command in enumerate(commands):
            verb, _, word = command.partition(" ")
            landing = history.led.get((here, command))
            holders = [n for n, sentence in enumerate(seen) if word in tokens_of(sentence)]
            if verb == FIND:
                others = [holder for holder in holders if holder != here]
                chances = dict.fromkeys(others, 1 / max(len(others), 1))
            else:
                chances = {at: 1 / steps for steps, at in enumerate(history.walk(verb), start=1)}
            if landing is not None:
                chances[landing] = 1
            reach += [(number, at, at == landing, chance, 1) for at, chance in chances.items()]
            typed = history.typed[command]
            rows.append(
                (
                    *(verb == own for own in SEARCH_VERBS),
                    *(asked.words.get(word) or (self.rarity[word] if word else 0, *[0] * 5)),
                    here in holders,
                    min(len(holders), 4) / 2,
                    any(stem(word) in stems_of(sentence) for sentence in seen),
                    typed > 0,
                    min(typed, 6) / 3,
                    min(history.fruitful[command], 6) / 3,
                    command in history.spent,
                    landing is not None,
                    landing == here,
                    typed > 0 and verb == FIND and not holders,
                )
            )
        return commands, rows, reach

    def _queries(self, observation: TextObservation, seen: list[str], asked: _Asked) -> list[str]:
        """The rarest that are allowed. If any word is, a sentence's rarest leads back to it."""
        allowed = observation.queries
        if allowed is None:
            marks = (self.rarest(content_words(words(own).folded))[:1] for own in seen)
            allowed = tuple(dict.fromkeys(chain(asked.words, *marks)))
        return sorted(self.rarest(allowed), key=lambda word: word not in asked.words)[:_MAX_QUERIES]

    def rarest(self, candidates: Iterable[str]) -> list[str]:
        return sorted(candidates, key=lambda word: -self.rarity[word])

    def _links(self, graph: Graph, seen: list[str]) -> list[Row]:
        """Pairs of sentences whose nodes share words, with the sum of those words' rarities."""
        nodes: dict[str, set[str]] = defaultdict(set)
        for word, node, _ in graph:
            nodes[node].add(word)
        held = {
            number: own
            for number, sentence in enumerate(seen if graph else ())
            if (own := set(content_words(words(sentence).folded))) in nodes.values()
        }
        links: list[Row] = []
        for (first, own), (second, other) in combinations(held.items(), 2):
            if weight := min(sum(self.rarity[word] for word in sorted(own & other)) / 2, 1):
                links += [(first, second, weight), (second, first, weight)]
        return links


@lru_cache(maxsize=1 << 10)
def _asked(views: SearchViews, question: str) -> _Asked:
    tokens, starts, _ = words(question)
    asker = next((at for at, token in enumerate(tokens) if token in _ASKERS), 0)
    features: dict[str, Row] = {}
    for word in views.rarest(content_words(tokens))[:_MAX_QUERIES]:
        at = tokens.index(word)
        features[word] = (
            views.rarity[word],
            views.in_questions[word],
            at > 0 and question[starts[at]].isupper(),
            word[0].isdigit(),
            0 < at - asker <= 2,
            (at + 1) / len(tokens),
        )
    phrases = (" ".join(tokens[asker : asker + length]) for length in (1, 2))
    first, second = (zlib.crc32(own.encode(errors="replace")) % ASKING for own in phrases)
    total = sum(own[0] for own in features.values())
    return _Asked(features, (first / SCALE, second / SCALE), max(total, 0.01))


@lru_cache(maxsize=1 << 12)
def _read(views: SearchViews, question: str, sentence: str) -> tuple[Row, dict[str, Row]]:
    """The sentence's own cues, and the features of each word of the question that it matches."""
    asked, (tokens, starts, _) = _asked(views, question), words(sentence)
    stems, wanted = [stem(token) for token in tokens], [stem(t) for t in words(question).folded]
    pairs, places = set(pairwise(stems)), []
    matches: dict[str, Row] = {}
    for word, features in asked.words.items():
        exact, own = word in tokens_of(sentence), stem(word)
        akin = len(word) > 3 and any(token.startswith(word[:4]) for token in tokens)
        if exact or akin or own in stems_of(sentence):
            at = wanted.index(own)
            follows, leads = tuple(wanted[at - 1 : at + 1]), tuple(wanted[at : at + 2])
            same = own in stems_of(sentence)
            matches[word] = (
                *features,
                exact,
                same,
                follows in pairs,
                leads in pairs,
                features[0] / asked.total,
            )
            places += [stems.index(own)] if same else []
    known = tokens_of(question)
    fresh = [
        (token, sentence[at])
        for token, at in zip(tokens, starts, strict=True)
        if token not in known
    ]
    numbers = [token for token, _ in fresh if token[0].isdigit()]
    years = sum(len(token) == 4 and token.isdigit() for token in numbers)
    cues = (
        sum(asked.words[word][0] for word in matches) / asked.total,
        len(pairs.intersection(pairwise(wanted))) / 4,
        len(known & tokens_of(sentence)) / len(known),
        (len(places) / (max(places) - min(places) + 1)) if len(places) > 1 else 0,
        len(tokens) / 40,
        min(sum(views.rarity[token] for token, _ in fresh if is_word(token)) / 10, 3),
        years > 0,
        len(numbers) > years,
        min(sum(letter.isupper() for _, letter in fresh[1:]), 6) / 3,
        tokens[0] in _REFERRING,
        not _REASONS.isdisjoint(tokens),
        not _NAMING.isdisjoint(tokens),
        "%" in tokens or "percent" in tokens,
    )
    return cues, matches


def _table(rows: Iterable[Row]) -> bytes:
    values = np.fromiter(chain.from_iterable(rows), np.float32)
    return pack(np.minimum(values * SCALE + 0.5, np.iinfo(np.int16).max))
