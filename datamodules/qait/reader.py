"""Reads QAit's prose by rule. It knows the sentences and the names, and nothing of any world."""

import math
import re
from collections import Counter
from functools import cache
from itertools import pairwise

from lit_rl.core.errors import require
from lit_rl.text.mentions import find_mentions
from lit_rl.text.prose import stem
from lit_rl.text.tokens import tokenise
from lit_rl.text.triples import EXIT, OPPOSITE, PLAYER, Triple

from .catalogue import DOORS, ITEMS, MADE_UP
from .prose import ROOMS
from .questions import TOPICS
from .wordings import named_wordings

_NAMES = (*ITEMS, *DOORS, *MADE_UP)
_TITLE = re.compile(r"-= (\w+) =-")
_SENTENCE = re.compile(r"[^.\n]+\.")


def _pattern(sentence: str) -> str:
    return "(.+)".join(map(re.escape, re.split(r"\{\w*\}", sentence)))


_SIGHTING = re.compile("|".join(map(_pattern, ROOMS.sightings)))


def read_question(text: str) -> tuple[str, str]:
    """Its topic, by naive Bayes over the training wordings, and its subject."""
    subject, tokens = TOPICS.split(text)
    require(bool(subject), f"this player knows only QAit's questions, not {text[:60]!r}")
    counts, features = _feature_counts(), _features(tokens)

    def likelihood(topic: str) -> tuple[int, float]:
        seen = counts[topic]
        return seen[tokens], sum(math.log(seen[feature] + 0.1) for feature in features)

    return max(counts, key=likelihood), subject


def _features(tokens: tuple[str, ...]) -> list[tuple[object, ...]]:
    """Each stem with its side of the subject, and pairs of stems."""
    stems, slot = [stem(token) for token in tokens], tokens.index("{}")
    return [*((word, at < slot) for at, word in enumerate(stems)), *pairwise(stems)]


@cache
def _feature_counts() -> dict[str, Counter[tuple[object, ...]]]:
    """By topic, each with about as many wordings. A whole wording is counted too."""
    counts: dict[str, Counter[tuple[object, ...]]] = {}
    for topic, templates in named_wordings("varied")["train"].items():
        wordings = [TOPICS.split(template.format(MADE_UP[0]))[1] for template in templates]
        counts[topic] = Counter(each for t in wordings for each in (t, *_features(t)))
    return counts


def room_of(text: str) -> str:
    """The room that a reply describes, if any."""
    match = _TITLE.search(text)
    return match[1].lower() if match else ""


def names_in(text: str) -> list[str]:
    return [mention.name for mention in find_mentions(tokenise(text), _NAMES)]


def read_room(text: str) -> list[Triple]:
    """The facts of a room's description. Whatever a holder has counts as `in` it."""
    room = holder = room_of(text)
    facts = [(PLAYER, room, "at")]
    for sentence in map(str.strip, _SENTENCE.findall(text.partition("=-")[2])):
        words, names = tokenise(sentence), names_in(sentence)
        if direction := next((word for word in words if word in OPPOSITE), None):
            facts += ((way, room, f"{direction}_of") for way in (EXIT, *names))
        elif "floor" in words or _SIGHTING.fullmatch(sentence):
            facts += ((name, room, "at") for name in names)
            holder = names[0]
        else:
            facts += ((name, holder, "in") for name in names if name != holder)
        facts += ((names[0], state, "is") for state in ("open", "closed") if state in words)
    return facts
