"""Reads QAit's prose by rule. It knows the sentences and the names, and nothing of any world."""

import re

from lit_rl.core.errors import UserError
from lit_rl.text.mentions import find_mentions
from lit_rl.text.tokens import tokenise
from lit_rl.text.triples import EXIT, OPPOSITE, PLAYER, Triple

from .catalogue import DOORS, ITEMS, MADE_UP
from .prose import QUESTIONS, ROOMS

_NAMES = (*ITEMS, *DOORS, *MADE_UP)
_TITLE = re.compile(r"-= (\w+) =-")
_SENTENCE = re.compile(r"[^.\n]+\.")


def _pattern(sentence: str) -> str:
    return "(.+)".join(map(re.escape, re.split(r"\{\w*\}", sentence)))


_SIGHTING = re.compile("|".join(map(_pattern, ROOMS.sightings)))
_QUESTIONS = {topic: re.compile(_pattern(text)) for topic, text in QUESTIONS.items()}


def read_question(text: str) -> tuple[str, str]:
    """Its topic and its subject."""
    for topic, pattern in _QUESTIONS.items():
        if match := pattern.fullmatch(text):
            return topic, match[1]
    raise UserError(f"this player knows only QAit's questions, not {text[:60]!r}")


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
