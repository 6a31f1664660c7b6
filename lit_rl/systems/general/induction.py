"""Learns a `Lexicon` from a sample of play, by counting. It knows no word of any language."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

from lit_rl.systems.general.lexicon import SLOT, Lexicon, sentences_of, tokens_of
from lit_rl.systems.general.places import places_told

_MANDATORY = 0.4
"""A word in more than this share of a verb's commands may be part of its template."""
_SIBLINGS, _RARE_SIBLINGS = 3, 8
"""The words that must share a context, for them to count as names."""


class Turn(NamedTuple):
    command: str
    """Empty for the opening."""
    text: str
    listed: Sequence[str]
    """Commands that are known to be admissible next."""


class Transcript(NamedTuple):
    goal: str
    turns: Sequence[Turn]


def induce(sample: Sequence[Transcript]) -> Lexicon:
    texts = [{s for text in _texts(play) for s in sentences_of(text)} for play in sample]
    sentences = [tokens_of(sentence) for sentence in sorted(set().union(*texts))]
    commands = {c for play in sample for turn in play.turns for c in (turn.command, *turn.listed)}
    tokenised = [tokens for command in sorted(commands) if (tokens := tokens_of(command))]
    arguments = _arguments(tokenised, sentences)
    joiners = frozenset(_inner(tokenised, arguments, 1.0) - _inner(sentences, arguments, 0.5))
    arguments -= joiners
    in_commands = {word for tokens in tokenised for word in tokens}
    plays = Counter(word for group in texts for word in {w for s in group for w in tokens_of(s)})
    known = {word for word, count in plays.items() if count > 1 or len(sample) == 1} | in_commands
    frame = frozenset(word for word in known - arguments if not word[0].isdecimal())
    lexicon = Lexicon(frame, joiners=joiners)

    forms = {lexicon.parse(" ".join(tokens), False).form for tokens in sentences}
    rare = {word for word in lexicon.frame if plays[word] < len(sample) / 2}
    linking = {word for tokens in tokenised for word in tokens[1:]}
    marks = frozenset(_varying(forms, rare) & lexicon.frame - linking)
    return _with_places(Lexicon(frame - marks, marks, joiners), sample)


def _texts(play: Transcript) -> list[str]:
    return [play.goal, *(turn.text for turn in play.turns)]


def _arguments(commands: Sequence[list[str]], sentences: Sequence[list[str]]) -> set[str]:
    """The words that some verb can do without, and those that the text treats as it does them."""
    verbs = Counter(tokens[0] for tokens in commands if len(tokens) > 1)
    pairs = Counter((tokens[0], word) for tokens in commands for word in set(tokens[1:]))
    found = {word for (verb, word), count in pairs.items() if count <= _MANDATORY * verbs[verb]}
    found |= {tokens[-1] for tokens in commands if len(tokens) > 1}

    def neighbours(words: set[str]) -> Iterator[tuple[str, str]]:
        pairs = (pair for tokens in sentences for pair in pairwise(tokens))
        return ((before, word) for before, word in pairs if word in words and before not in words)

    leading = Counter(before for before, _ in neighbours(found))
    articles = {word for word, count in leading.items() if count >= 0.1 * leading.total()}
    articles = {word for word in articles if word.isalpha()}
    doubtful = {word for _, word in pairs} - found - articles
    uses = Counter(word for tokens in sentences for word in tokens if word in doubtful)
    as_names = Counter(word for before, word in neighbours(doubtful) if before in articles)
    found |= {word for word, count in as_names.items() if count >= uses[word] / 2}
    # A preposition that its verb can do without stands between arguments that vary.
    before, after = defaultdict(set), defaultdict(set)
    ends = {tokens[at] for tokens in commands if len(tokens) > 1 for at in (1, -1)}
    for tokens in commands:
        for left, word, right in zip(tokens[1:], tokens[2:], tokens[3:], strict=False):
            before[word].add(left)
            after[word].add(right)
    between = {word for word in before if min(len(before[word]), len(after[word])) >= _SIBLINGS}
    return {word for word in found - (between - ends) if word[0].isalnum()}


def _inner(lines: Sequence[list[str]], arguments: set[str], share: float) -> set[str]:
    """The words of `arguments` that stand between two others in at least a share of their uses."""
    uses = Counter(word for tokens in lines for word in tokens)
    runs = (run for tokens in lines for run in zip(tokens, tokens[1:], tokens[2:], strict=False))
    inner = Counter(run[1] for run in runs if arguments.issuperset(run) and run[1].isalpha())
    return {word for word, count in inner.items() if count >= share * uses[word]}


def _varying(forms: Iterable[tuple[str, ...]], rare: set[str]) -> set[str]:
    """The words that mostly stand where several others do. Rare ones need only a like beginning."""
    around, after = defaultdict(set), defaultdict(set)
    uses = defaultdict(list)
    for form in forms:
        padded = ("", "", *form, "", "")
        for at, word in enumerate(form):
            if word[0].isalpha():
                left, right = padded[at : at + 2], padded[at + 3 : at + 5]
                around[left, right].add(word)
                after[left].add(word)
                uses[word].append((left, right))

    def varies(word: str, left: tuple[str, ...], right: tuple[str, ...]) -> bool:
        is_like_rare = word in rare and left[1] and len(after[left] & rare) >= _RARE_SIBLINGS
        return len(around[left, right]) >= _SIBLINGS or bool(is_like_rare)

    return {word for word, found in uses.items() if fmean(varies(word, *c) for c in found) >= 0.5}


def _with_places(lexicon: Lexicon, sample: Sequence[Transcript]) -> Lexicon:
    """Finds the kind of sentence that tells the place, and then the moves between places."""
    told = [[places_told(lexicon, turn.text) for turn in play.turns] for play in sample]
    lists = [[frozenset(turn.listed) for turn in play.turns] for play in sample]
    openers = Counter(opener for play in told for opener in set().union(*play))

    def places(opener: str) -> list[list[str]]:
        """After each turn of each episode. Empty until one is told."""
        named: list[list[str]] = [[turn.get(opener, "") for turn in play] for play in told]
        return [[*accumulate(names, _latest)] for names in named]

    common = sorted(opener for opener, count in openers.items() if count >= len(sample) / 2)
    fits = {opener: _place_fit(places(opener), sample, lists) for opener in common}
    distinct = {o: sum(len({*walk}) for walk in places(o)) for o in common if fits[o] >= 0.45}
    if not distinct:
        return lexicon
    best = max(distinct, key=lambda o: fits[o] + distinct[o] / max(distinct.values()))

    moves, backs = set[str](), defaultdict[str, Counter[str]](Counter)
    for play, walk in zip(sample, places(best), strict=True):
        walked = {}
        for (here, there), turn in zip(pairwise(walk), play.turns[1:], strict=True):
            if here and here != there:
                walked[here, there] = turn.command
        for (here, there), command in walked.items():
            moves.add(form := " ".join(lexicon.parse(command, True).form))
            if back := walked.get((there, here)):
                backs[command][back] += 1
                backs[form][form if back == command else ""] += SLOT in form
    inverses = {
        command: back
        for command, counts in sorted(backs.items())
        for back, count in counts.most_common(1)
        if back and count >= max(0.95 * counts.total(), 5)
    }
    return replace(lexicon, place=best, moves=frozenset(moves), inverses=inverses)


def _place_fit(
    walks: Sequence[list[str]], sample: Sequence[Transcript], lists: Sequence[list[frozenset[str]]]
) -> float:
    """High if it is told from the start, and a return to a place brings back its commands."""
    gains, regular = [], []
    for walk, play, listed in zip(walks, sample, lists, strict=True):
        left, leads = dict[str, frozenset[str]](), dict[object, str]()
        for step, (here, there) in enumerate(pairwise(walk), start=1):
            if here != there:
                left[here], move = listed[step - 1], (here, play.turns[step].command)
                if there in left and listed[step]:
                    gains.append(
                        _overlap(listed[step], left[there]) - _overlap(listed[step], left[here])
                    )
                regular += [leads[move] == there] if move in leads else []
                leads[move] = there
    if len(gains) < len(walks) / 10 or fmean(regular or [1]) < 0.9:
        return 0.0
    return (
        0.5 * fmean(bool(walk[0]) for walk in walks)
        + fmean(gains)
        - 3 * (1 - fmean(regular or [1]))
    )


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / max(len(first | second), 1)


def _latest(earlier: str, told: str) -> str:
    return told or earlier
