"""QAit's own verbs. A command has room for one thing, so the game finds the tool or the place.

`slice carrot` uses the sharp thing taken last, `cook egg` the room's source of heat, and `put key`
its supporter. The reply names what was used, and each kind of failure has its own. `slice carrot
with knife` works too.
"""

from functools import partial

from ..textgame import food, verbs
from ..textgame.engine import PlainForm, TextGame
from ..textgame.grammar import STANDARD_RULES, Rule, make_grammar
from ..textgame.narration import capital, the
from ..textgame.verbs import Verb, must_hold
from ..textgame.world import Event, Thing, World

SEARCH_VERBS = ("go", "open", "examine", "inventory", "wait")
ALL_VERBS = (
    *SEARCH_VERBS,
    *("chop", "close", "cook", "dice", "drink", "drop", "eat", "enter", "insert", "lock"),
    *("put", "slice", "take", "unlock"),
)
"""Attribute questions have all of them."""


def has(thing: Thing, attribute: str) -> bool:
    """As the game began."""
    return attribute in thing.entity.traits


def blade_for(world: World, thing: Thing) -> Thing | None:
    return next((t for t in world.carried if has(t, "sharp") and t is not thing), None)


def heat_source(world: World) -> Thing | None:
    return next((t for t in world.room.contents if t.entity.heat), None)


def cut(verb: str, world: World, thing: Thing, tool: Thing | None = None) -> str:
    for needed in (thing, tool):
        if needed and needed.holder is not world.player:
            return must_hold(world, needed)
    if tool is thing:
        return "Nothing can cut itself."
    if tool and not has(tool, "sharp"):
        return f"{capital(the(tool))} is too blunt to cut with."
    tool = tool or blade_for(world, thing)
    if tool is None:
        return f"You hold nothing sharp to {verb} {the(thing)} with."
    if not has(thing, "cuttable"):
        return f"{capital(the(thing))} is not something you can cut."
    if thing.cut:
        return f"{capital(the(thing))} is already {thing.cut}."
    thing.cut = food.CUTS[verb]
    world.events.append(Event("cut", thing, tool))
    return f"You {verb} {the(thing)} with {the(tool)}."


def cook(world: World, thing: Thing, source: Thing | None = None) -> str:
    if source and not source.entity.heat:
        return f"{capital(the(source))} gives off no heat."
    source = source or heat_source(world)
    if thing.holder is not world.player and (source is None or thing.holder is not source):
        return must_hold(world, thing)
    if source is None:
        return f"There is no source of heat here to cook {the(thing)} with."
    if not has(thing, "cookable"):
        return f"{capital(the(thing))} is not something you can cook."
    told = food.heat(world, thing, source)
    return f"{told[:-1]} with {the(source)}{told[-1]}"


def _stow(kind: str, verb: Verb, refusal: str, world: World, thing: Thing) -> str:
    """A room has at most one container and one supporter."""
    if thing.holder is not world.player:
        return must_hold(world, thing)
    place = next((t for t in world.room.contents if t.kind == kind), None)
    return refusal.format(the(thing)) if place is None else verb(world, thing, place)


def _turn_lock(verb: str, world: World, thing: Thing) -> str:
    if thing.open is None:
        return f"{capital(the(thing))} is not something you can {verb}."
    return "No key fits that." if verb == "lock" else "That isn't locked."


CUTS: dict[str, Verb] = {word: partial(cut, word) for word in food.CUTS}
_WITH_TOOL: dict[str, Verb] = {**CUTS, "cook": cook}
_ONE_THING: dict[str, Verb] = {
    **_WITH_TOOL,
    "put": partial(_stow, "supporter", verbs.put_on, "There is nothing here to put {} on."),
    "insert": partial(_stow, "container", verbs.insert, "There is nothing here to put {} into."),
    "lock": partial(_turn_lock, "lock"),
    "unlock": partial(_turn_lock, "unlock"),
}

_RULES: list[Rule] = [
    *((word, "THING", verb) for word, verb in _ONE_THING.items()),
    *((word, "THING with/using THING", verb) for word, verb in CUTS.items()),
    ("cook", "THING with/in/on/using THING", cook),
    (
        "help",
        "",
        "Commands: look, goal, inventory, go DIRECTION, examine X, open X, close X, take X, "
        "drop X, put X, insert X, eat X, drink X, cook X, slice X, dice X, chop X. "
        "When you know the answer, type wait.",
    ),
    *(rule for rule in STANDARD_RULES if rule[0] not in (*_WITH_TOOL, "help")),
]
GRAMMAR = make_grammar(_RULES)
PLAIN_VERBS: dict[PlainForm, Verb] = {
    **TextGame.plain_verbs,
    **{(word, 1, None): verb for word, verb in _ONE_THING.items()},
    **{(word, 2, "with"): verb for word, verb in _WITH_TOOL.items()},
    ("drink", 1, None): food.drink,
    ("enter", 1, None): verbs.enter,
}


def admissible_commands(world: World, listed: list[str]) -> list[str]:
    """The engine's `listed`, with cutting and cooking by QAit's rules."""
    commands = [*(c for c in listed if not c.startswith("cook ")), "wait"]
    source = heat_source(world)
    for thing in world.carried:
        if has(thing, "cuttable") and not thing.cut and blade_for(world, thing):
            commands += (f"{verb} {thing.name}" for verb in CUTS)
    if source is not None:
        within = source.contents if source.shows_contents else ()
        commands += (f"cook {t.name}" for t in (*world.carried, *within) if has(t, "cookable"))
    return commands
