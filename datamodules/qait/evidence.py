"""What the player has been shown: how much of the house, and whether it settles the question.

The evidence for an attribute of X, if it is true and if it is false:

- holder: something is seen in or on X; `take X`.
- portable: X is seen to be held; `take X`.
- openable: X was opened or closed; either was tried.
- edible, drinkable: X was eaten, or drunk; that was tried (for drinking, with X in hand).
- cuttable: X was cut; that was tried, holding X and something sharp.
- sharp: X cut something; that was tried on a cuttable thing, holding X and nothing else sharp.
- cookable: X was cooked; that was tried, holding X near a source of heat.
- heat source: X cooked something; `take X` if X is portable, and else cooking was tried beside it.

`take X` also settles that a fixed X is not edible, drinkable, cuttable, sharp or cookable.
"""

from typing import NamedTuple

from ..textgame import food, verbs
from ..textgame.verbs import Verb
from ..textgame.world import Event, Thing, World
from .verbs import CUTS, blade_for, cook, has

_ACTS: dict[Verb, str] = {
    verbs.take: "take",
    verbs.take_from: "take",
    verbs.open_: "lid",
    verbs.close: "lid",
    verbs.inventory: "inventory",
    food.eat: "edible",
    food.drink: "drinkable",
    cook: "cook",
    **dict.fromkeys(CUTS.values(), "cut"),
}
_OF_PORTABLES = ("edible", "drinkable", "cuttable", "sharp", "cookable")


class Attempt(NamedTuple):
    """An action that has just been tried."""

    act: str = ""
    thing: Thing | None = None
    tool: Thing | None = None
    """The second thing, if the command named one."""
    event: Event | None = None
    """None if it failed."""

    @classmethod
    def of(cls, verb: Verb, nouns: tuple[Thing | str, ...], event: Event | None) -> "Attempt":
        thing, tool, *_ = *(noun if isinstance(noun, Thing) else None for noun in nouns), None, None
        return cls(_ACTS.get(verb, ""), thing, tool, event)


def in_view(world: World, thing: Thing, attempt: Attempt) -> bool:
    """Whether the room's description or the reply to `attempt` names it."""
    if thing.holder is not world.player and world.can_reach(thing):
        return True
    listed = attempt.act == "inventory" and thing.holder is world.player
    return listed or (attempt.event is not None and thing in attempt.event[1:])


def shows_attribute(world: World, subject: Thing, attribute: str, attempt: Attempt) -> bool:
    """Whether the world after `attempt` is evidence for the true answer."""
    act, thing, _, event = attempt
    truth, held = has(subject, attribute), subject.holder is world.player
    on_subject = thing is subject
    if act == "take" and on_subject and not truth:
        if attribute in ("holder", "portable"):
            return True
        return attribute == "heat_source" if subject.portable else attribute in _OF_PORTABLES
    match attribute:
        case "holder":
            return bool(subject.contents) and subject.shows_contents and world.can_reach(subject)
        case "portable":
            return held and in_view(world, subject, attempt)
        case "openable":
            return act == "lid" and on_subject and (event is not None) == truth
        case "edible" | "drinkable":
            # `drink` asks for the thing to be taken before it says anything else.
            refused = subject.portable and (held or attribute == "edible") and not subject.cooked
            return act == attribute and on_subject and (bool(event) if truth else refused)
        case "cuttable" | "sharp":
            return act == "cut" and _cut_shows(world, subject, attribute, attempt)
    return act == "cook" and _cooking_shows(world, subject, attribute, attempt)


def _cut_shows(world: World, subject: Thing, attribute: str, attempt: Attempt) -> bool:
    _, thing, tool, event = attempt
    assert thing is not None
    if has(subject, attribute):
        return event is not None and subject is (thing if attribute == "cuttable" else event.second)
    tool = tool or blade_for(world, thing)
    if event or any(t and t.holder is not world.player for t in (subject, thing, tool)):
        return False
    if attribute == "cuttable":
        return thing is subject and tool is not None and tool is not thing and has(tool, "sharp")
    return (
        has(thing, "cuttable")
        and not thing.cut
        and thing is not subject
        and tool in (None, subject)
    )


def _cooking_shows(world: World, subject: Thing, attribute: str, attempt: Attempt) -> bool:
    _, thing, named, event = attempt
    assert thing is not None
    if has(subject, attribute):
        cooked = event is not None and not thing.burned
        return cooked and event is not None and subject in event[1:]
    if thing.holder is not world.player:
        return False
    if attribute == "cookable":
        hot = named.entity.heat if named else any(t.entity.heat for t in world.room.contents)
        return thing is subject and bool(hot)
    was_raw = has(thing, "cookable") and (not thing.burned if event else not thing.cooked)
    return (
        was_raw
        and subject.holder is world.room
        and not subject.portable
        and named in (None, subject)
    )


class Coverage:
    """The share of the rooms and containers seen into, of those not on show at the start."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._unseen = {t for t in world.things.values() if t.kind in ("room", "container")}
        self.look()
        self._total = len(self._unseen)

    def look(self) -> None:
        room = self._world.room
        self._unseen.difference_update([room, *(thing for thing in room.contents if thing.open)])

    @property
    def share(self) -> float:
        return 1 - len(self._unseen) / self._total
