"""The three kinds of question."""

from random import Random
from typing import NamedTuple

from lit_rl.text.commands import INVENTORY
from lit_rl.text.specs import TopicSpec

from ..textgame.layout import PLAYER_ID, Entity, WorldLayout
from .catalogue import ATTRIBUTES, DOORS, FAMILIES, ITEMS, MADE_UP
from .options import Kind, Mode
from .prose import QUESTIONS

_NAMES = (*ITEMS, *DOORS)
_EVERY_NAME = tuple(dict.fromkeys([*_NAMES, *(name.split()[-1] for name in _NAMES)]))
"""With bare nouns, doors and barbecues, none of which is ever the subject of a yes."""

TOPICS = TopicSpec(QUESTIONS, [*MADE_UP, *_EVERY_NAME])
"""A wording may name a thing too ("as one would with water"), but never a made-up one."""


class HouseQuestion(NamedTuple):
    topic: str
    """location, existence or an attribute."""
    subject: str
    answer: str
    wording: str = ""
    """A template, unless it is the topic's plain one."""

    @property
    def text(self) -> str:
        return (self.wording or QUESTIONS[self.topic]).format(self.subject)


def draw_question(layout: WorldLayout, kind: Kind, mode: Mode, rng: Random) -> HouseQuestion:
    things = [entity for entity in layout.entities if entity.holder is not None]
    if kind == "location":
        return _location(layout, things, mode, rng)
    truth = rng.random() < 0.5
    if kind == "attribute":
        topic, subject = _attribute(things, truth, rng)
    elif mode == "corrected":
        topic, subject = kind, _balanced_name(things, truth, rng)
    else:
        topic, subject = kind, rng.choice([t.name for t in things] if truth else _absent(layout))
    return HouseQuestion(topic, subject, "yes" if truth else "no")


def _location(layout: WorldLayout, things: list[Entity], mode: Mode, rng: Random) -> HouseQuestion:
    names = {entity.id: entity.name for entity in layout.entities} | {PLAYER_ID: INVENTORY}
    questions = [HouseQuestion("location", t.name, names[str(t.holder)]) for t in things]
    return rng.choice([q for q in questions if mode == "corrected" or " " not in q.answer])


def _balanced_name(things: list[Entity], truth: bool, rng: Random) -> str:
    """The family is drawn blind to the answer, and its names are all placed alike. So every name
    is as likely for a yes as for a no, in a house of any size."""
    present = {thing.name for thing in things}
    families = [[item.name for item in family] for family in FAMILIES.values()]
    counts = [len(present.intersection(names)) for names in families]
    weights = [count % len(names) for count, names in zip(counts, families, strict=True)]
    (names,) = rng.choices(families, weights)
    return rng.choice([name for name in names if (name in present) == truth])


def _absent(layout: WorldLayout) -> list[str]:
    """A fridge is not absent from a house with a black fridge."""
    present = {entity.name for entity in layout.entities}
    present.update([name.split()[-1] for name in present])
    return [name for name in _EVERY_NAME if name not in present]


def _attribute(things: list[Entity], truth: bool, rng: Random) -> tuple[str, str]:
    made_up = [thing for thing in things if thing.name in MADE_UP]
    askable = [a for a in ATTRIBUTES if len({a in thing.traits for thing in made_up}) == 2]
    attribute = rng.choice(askable)
    return attribute, rng.choice([t.name for t in made_up if (attribute in t.traits) == truth])
