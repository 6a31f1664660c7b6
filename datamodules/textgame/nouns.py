"""Finding the things that a noun phrase names, and choosing among them as Inform does."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from .layout import Entity
from .world import Thing, World

ALL = frozenset({"all", "each", "every", "everything", "both"})
_ANY = frozenset({"a", "an", "some", "other"})
NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen"),
    *("eighteen", "nineteen", "twenty"),
)
_COUNTS = {word: n for n, name in enumerate(NUMBER_WORDS) for word in (name, str(n)) if n}
_SIGNIFICANT_LETTERS = 9  # A story file's dictionary keeps no more of a word.
_EVERY_ONE = 1000


class Phrase(NamedTuple):
    """What the words from some position on can mean."""

    things: list[Thing]
    start: int
    """Where the name begins, after any article."""
    end: int
    wanted: int = 0
    """0 for a definite thing, 1 for any one of them, more for that many."""

    @property
    def means_all(self) -> bool:
        return self.wanted == _EVERY_ONE


def in_reach(world: World) -> list[Thing]:
    return [*world.carried, *world.in_sight()]


def read_phrase(world: World, words: Sequence[str], position: int) -> Phrase:
    """The things in reach whose names match the most words. With no words left, all of them."""
    scope = in_reach(world)
    wanted = 0
    while position < len(words):
        word = words[position]
        if word in ALL:
            wanted = _EVERY_ONE
            position += words[position + 1 : position + 2] == ["of"]
        elif word in _ANY or word in _COUNTS:
            wanted = max(wanted, _COUNTS.get(word, 1))
        elif word == "my":
            wanted = max(wanted, 1)
            scope = list(world.carried)
        elif word != "the":
            break
        position += 1
    if position == len(words):
        return Phrase(scope, position, position, wanted)
    if words[position] == "it":
        known = [world.it] if world.it is not None and world.it in scope else []
        return Phrase(known, position, position + 1)
    lengths = {thing: _matched_words(thing, words, position) for thing in (*scope, world.player)}
    longest = max(lengths.values())
    if longest == 0:
        return Phrase(scope if wanted > 1 else [], position, position, wanted)
    things = [thing for thing, length in lengths.items() if length == longest]
    return Phrase(things, position, position + longest, wanted)


def likeliest(
    world: World,
    things: Sequence[Thing],
    fits: Callable[[Thing], bool],
    likelihood: Callable[[Thing], int],
    taking: bool,
) -> list[Thing]:
    """The things that rank best; more than one if the player must be asked.

    Args:
        fits: whether a thing suits the slot, such as a carried one for `drop`.
        likelihood: from 0 (very unlikely) to 4 (very likely), by the game's own rules.
        taking: things on the floor then outrank carried ones; otherwise it is the reverse.
    """
    fitting = [thing for thing in things if fits(thing)]
    if len(fitting) == 1:
        return fitting
    ranks = [(fits(t) + likelihood(t), nearness(world, t, taking)) for t in things]
    best = max(ranks)
    return [thing for thing, rank in zip(things, ranks, strict=True) if rank == best]


def nearness(world: World, thing: Thing, taking: bool) -> int:
    if thing.holder is world.player:
        return 1 if taking else 2
    if thing.holder is world.room or thing.kind == "door":
        return 2 if taking else 1
    return 0


def _matched_words(thing: Thing, words: Sequence[str], start: int) -> int:
    single, whole = _name_words(thing.entity)
    if thing.kind == "food":
        states = {thing.cooking or "raw", thing.cut or "uncut"}
        single |= states - {"raw", "uncut"} if "nondescript" in thing.entity.traits else states
    position = start
    while position < len(words):
        if whole and list(words[position : position + len(whole)]) == whole:
            position += len(whole)
        elif words[position][:_SIGNIFICANT_LETTERS] in single:
            position += 1
        else:
            break
    return position - start


@lru_cache(maxsize=1 << 12)
def _name_words(entity: Entity) -> tuple[frozenset[str], list[str]]:
    """The words that name an entity by themselves ("of" does not), and its whole name."""
    whole = entity.name.lower().split()
    single = {*whole, *(synonym.lower() for synonym in entity.synonyms)} - {"of", "the"}
    return frozenset(word[:_SIGNIFICANT_LETTERS] for word in single), whole
