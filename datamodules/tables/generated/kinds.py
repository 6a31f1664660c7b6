"""Draws a question of some kind, with or without an answer."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from .adding import aggregate, count, distinct, done_by, grouped, percentage
from .asked import Asked
from .columns import Flag, Label, Measure
from .comparing import choice, difference, yes_or_no
from .invention import World
from .picking import extreme, listing, lookup, nth, top
from .selections import Scene, Unsuitable, inverted
from .words import VERBS, Chooser, either

_FORMS = {
    "BE": ("is are", "was were"),
    "HAVE": ("has have", "had had"),
    "DO": ("does do", "did did"),
}


_OPENINGS = "[can|could] you tell me|please,|I'd like to know|quick one:|do you know|just checking,"


def draw_question(
    rng: Chooser, world: World, is_answerable: bool
) -> tuple[str, Sequence[str], frozenset[str | int]]:
    """Its text, its answer and its `TableQuestion.outline`."""
    kinds = _KINDS if is_answerable else _KINDS | {_beyond: 12, lookup: 40}
    while True:
        scene = Scene(rng, world, is_answerable)
        with suppress(Unsuitable):
            grammar, answer, needs = rng.choices([*kinds], [*kinds.values()])[0](scene)
            is_hidden = scene.names_hidden_row or not needs.isdisjoint(world.hidden)
            if is_answerable == bool(answer and not is_hidden):
                break
    text = _finished(rng, grammar)
    if not is_answerable:
        return text, (), frozenset()
    return text, answer, frozenset(n if isinstance(n, str) else world.shown.index(n) for n in needs)


def _finished(rng: Chooser, grammar: str) -> str:
    text, tense = rng.say(grammar), rng.chance(0.4)
    number = "+" in text

    def verb(match: re.Match[str]) -> str:
        return _FORMS[match[0]][tense].split()[number]

    text = " ".join(re.sub("|".join(_FORMS), verb, text).replace("+", "").split())
    if rng.chance(0.06):
        text = f"{rng.say(_OPENINGS)} {text}"
    return f"{text[0].upper()}{text[1:]}?"


def _beyond(s: Scene) -> Asked:
    """Reasons, forecasts and advice."""
    rng, subject, column = s.rng, s.named().predicate, s.column(Measure, Label, Flag)
    verb, later = rng.word(VERBS), "[next [year|month|week|season]|tomorrow|in the future]"
    fact = s.conditions(0, 1)[0].predicate
    grammar = either(
        f"why {inverted(subject, rng.say(fact))}",
        f"why [BE the {column.noun} of {subject} so [high|low]|DO {subject} {verb}]",
        f"what will [the {column.noun} of {subject} be|{subject} {verb}] {later}",
        f"[which {s.thing}|how many {s.things}|who] will {verb} [the most|] {later}",
        f"[should I {verb}|how do I {verb}|what caused|what do people think of] {subject}",
        f"who {rng.word(VERBS, 'ed')} the {rng.invented()} [of|for|in] {subject}",
    )
    return Asked(grammar, (), frozenset())


_KINDS: dict[Callable[[Scene], Asked], float] = {
    lookup: 12,
    extreme: 15,
    nth: 5,
    top: 4,
    listing: 13,
    done_by: 3,
    count: 11,
    aggregate: 15,
    choice: 5,
    difference: 5,
    grouped: 10,
    distinct: 3.5,
    percentage: 3.5,
    yes_or_no: 9,
}
