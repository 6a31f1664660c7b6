"""Which words mean which verb. The forms are those that TextWorld's games accept."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from . import food, verbs
from .verbs import Verb

DIRECTIONS = {
    **{name: name for name in ("north", "south", "east", "west", "up", "down")},
    **{name[0]: name for name in ("north", "south", "east", "west", "up", "down")},
    **{a + b: a + b for a in ("north", "south") for b in ("east", "west")},
    **{a[0] + b[0]: a + b for a in ("north", "south") for b in ("east", "west")},
    **dict.fromkeys(("in", "inside"), "inside"),
    **dict.fromkeys(("out", "outside"), "outside"),
}

PREPOSITIONS = frozenset(
    {"from", "with", "using", "in", "into", "inside", "on", "onto", "off", "up", "down", "to", "at"}
)

SLOTS = frozenset({"THING", "HELD", "THINGS", "HELDS", "OTHERS", "INSIDE", "DIRECTION", "TEXT"})
"""THING is one thing in reach and HELD one that is preferably carried. THINGS and HELDS may be
several. So may OTHERS (not the second noun) and INSIDE (in or on the second noun)."""


class Form(NamedTuple):
    """One way to continue after the first word of a command."""

    tokens: tuple[str | frozenset[str], ...]
    """Each is a slot, or the words that may stand there."""
    verb: Verb
    shown: tuple[str, ...]
    """For each token, the word to print or assume when the player leaves it out."""


Grammar = dict[str, tuple[Form, ...]]
Rule = tuple[str, str, Verb | str]
"""First words, the rest (such as "OTHERS in/into THING"), and a verb or a fixed reply."""


def make_grammar(rules: Iterable[Rule]) -> Grammar:
    """A word's forms are tried in the order given."""
    grammar: Grammar = {}
    for first_words, rest, verb in rules:
        pieces = rest.split()
        form = Form(
            tuple(piece if piece in SLOTS else frozenset(piece.split("/")) for piece in pieces),
            partial(_say, verb) if isinstance(verb, str) else verb,
            tuple(piece.split("/")[0] for piece in pieces),
        )
        for word in first_words.split():
            grammar[word] = (*grammar.get(word, ()), form)
    return grammar


def _say(reply: str, *_: object) -> str:
    return reply


CUT_VERBS: dict[str, Verb] = {word: partial(food.cut, word) for word in food.CUTS}

_TAKE, _DROP, _GO = "take carry hold", "drop throw discard", "go walk run"
_OPEN, _CLOSE = "open unwrap uncover", "close shut cover"
_NOT_INSIDE = "But you aren't in anything at the moment."
_NOTHING_HAPPENS = "Nothing obvious happens."
_NOT_TO_WEAR = "That is not something to wear."
_NOBODY = "There is nobody else here."

STANDARD_RULES: tuple[Rule, ...] = (
    (f"{_TAKE} get", "all/each/everything", "You have to be more specific!"),
    ("pick", "up all/each/everything", "You have to be more specific!"),
    (_TAKE, "inventory", verbs.inventory),
    (_TAKE, "THING", verbs.take),
    (_TAKE, "THINGS", verbs.take),
    (_TAKE, "off THING", _NOT_TO_WEAR),
    (_TAKE, "THING off", _NOT_TO_WEAR),
    (_TAKE, "INSIDE from/off THING", verbs.take_from),
    ("get", "in/on/out/off/down/up", _NOT_INSIDE),
    ("get", "THINGS", verbs.take),
    ("get", "in/into/on/onto THING", verbs.enter),
    ("get remove", "INSIDE from THING", verbs.take_from),
    ("pick", "up THINGS", verbs.take),
    ("pick", "THINGS up", verbs.take),
    (_DROP, "HELDS", verbs.drop),
    (_DROP, "OTHERS in/into/down THING", verbs.insert),
    (_DROP, "OTHERS on/onto THING", verbs.put_on),
    ("put", "down HELDS", verbs.drop),
    ("put", "HELDS down", verbs.drop),
    ("put", "on HELD", _NOT_TO_WEAR),
    ("put", "HELD on", _NOT_TO_WEAR),
    ("put", "OTHERS in/inside/into THING", verbs.insert),
    ("put", "OTHERS on/onto THING", verbs.put_on),
    ("insert", "OTHERS in/into THING", verbs.insert),
    (_GO, "", "You'll have to say which compass direction to go in."),
    (_GO, "DIRECTION", verbs.go),
    (_GO, "THING", verbs.enter),
    (_GO, "into/in/inside/through THING", verbs.enter),
    ("enter cross", "", "There is nothing here to get into."),
    ("enter cross", "THING", verbs.enter),
    ("sit stand", "on/in/inside THING", verbs.enter),
    ("exit leave stand", "", _NOT_INSIDE),
    ("inventory i inv", "", verbs.inventory),
    ("look l", "", verbs.look),
    ("look l", "at THING", verbs.examine),
    ("look l", "THING", verbs.examine),
    ("look l", "inside/in/into/through THING", verbs.search),
    ("look l", "under THING", "You find nothing of interest."),
    ("search", "THING", verbs.search),
    ("examine x watch describe check read", "THING", verbs.examine),
    (_OPEN, "THING", verbs.open_),
    (_CLOSE, "THING", verbs.close),
    (_CLOSE, "up THING", verbs.close),
    (f"{_OPEN} lock unlock", "THING with HELD", "That doesn't seem to fit the lock."),
    ("eat", "HELD", food.eat),
    ("drink swallow sip", "THING", food.drink),
    *((word, "THING with/using THING", verb) for word, verb in CUT_VERBS.items()),
    ("cut", "THING", "You need to specify how you want to cut it. Either slice, dice, or chop it."),
    ("cook", "THING with/in/on/using THING", food.cook),
    # The rest change nothing.
    ("wait z", "", "Time passes."),
    ("smell sniff", "TEXT", "You smell nothing unexpected."),
    ("listen hear", "TEXT", "You hear nothing unexpected."),
    ("taste", "THING", "You taste nothing unexpected."),
    ("touch feel", "THING", "You feel nothing unexpected."),
    ("wear don shed doff disrobe remove", "HELD", _NOT_TO_WEAR),
    ("push move shift clear press pull drag squeeze squash", "THING", _NOTHING_HAPPENS),
    ("rub shine polish sweep clean dust wipe scrub", "THING", _NOTHING_HAPPENS),
    ("turn rotate twist unscrew screw switch set adjust", "TEXT", _NOTHING_HAPPENS),
    ("wave swing climb scale jump skip hop tie attach fasten consult", "TEXT", _NOTHING_HAPPENS),
    ("attack break smash hit fight torture wreck crack", "THING", "Violence isn't the answer."),
    ("destroy murder kill punch thump burn light", "THING", "Violence isn't the answer."),
    ("give pay offer feed show present display buy purchase", "TEXT", _NOBODY),
    ("ask tell answer say shout speak kiss embrace hug sorry", "TEXT", _NOBODY),
    ("think sleep nap wake awake awaken yes y no", "TEXT", "This is no time for that."),
    ("quit q restart save restore undo oops verify version", "TEXT", "That isn't available here."),
    ("script transcript superbrief nouns pronouns notify", "TEXT", "That isn't available here."),
    (
        "help",
        "",
        "Commands: look, goal, inventory, go DIRECTION, examine X, open X, close X, take X, "
        "take X from Y, drop X, put X on Y, insert X into Y, eat X, drink X, cook X with Y, "
        "slice X with Y, dice X with Y, chop X with Y.",
    ),
)
