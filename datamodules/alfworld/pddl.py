"""A game's PDDL problem as a `Scene`. What the engine cannot play raises `ValueError`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from .scene import Goal, Receptacle, Scene, TaskType, Thing

_COMMENT = re.compile(r";.*")
_ATOM = re.compile(r"\(\s*([^\s()]+)([^()]*)\)")
_TOKEN = re.compile(r"[()]|[^\s()]+")

_TRAITS = {
    **{name: name for name in ("pickupable", "toggleable", "sliceable")},
    **{name: name for name in ("cleanable", "heatable", "coolable")},
    **{f"is{name}": name for name in ("clean", "hot", "cool", "sliced")},
    "istoggled": "on",
    "isreceptacleobject": "container",
}
_RELATIONS = {
    *("atlocation", "receptacleatlocation", "objectatlocation", "inreceptacle"),
    *("inreceptacleobject", "receptacletype", "objecttype", "cancontain"),
}
_FLAGS = {"openable", "opened", *_TRAITS}
_UNUSED = {"ison", "moveable", "full", "checked", "wasinreceptacle", "distance", "total-cost"}
"""No rule or text depends on these."""

_IN = "objecttype o THING", "receptacletype r TARGET", "inreceptacle o r"
_GOALS: dict[TaskType, set[str]] = {
    "place": {*_IN},
    "clean": {*_IN, "cleanable o", "isclean o"},
    "heat": {*_IN, "heatable o", "ishot o"},
    "cool": {*_IN, "coolable o", "iscool o"},
    "two": {*(atom.replace(" o", f" o{n}") for atom in _IN for n in "12"), "differ o1 o2"},
    "look": {
        *("objecttype o THING", "holds a o", "atlocation a l", "receptacleatlocation r l"),
        *("objecttype ot TARGET", "toggleable ot", "istoggled ot", "inreceptacle ot r"),
    },
}
"""The atoms that each kind of goal joins."""
_NOT_EQUAL = re.compile(r"\(\s*not\s*\(\s*=([^()]*)\)\s*\)")


def tokens(text: str) -> list[str]:
    """Without comments, and in lower case."""
    return _TOKEN.findall(_COMMENT.sub("", text).lower())


def read_problem(problem: str, sinks: tuple[str, ...]) -> Scene:
    """`sinks` are the kinds of receptacle that clean, under the game's domain."""
    text = _COMMENT.sub("", problem).lower()
    start, end = text.find(":init"), text.find(":goal")
    if not 0 <= start < end or text.count("(") != text.count(")"):
        raise ValueError("its problem is cut off, or has no :init and :goal")
    facts: dict[str, list[list[str]]] = defaultdict(list)
    for predicate, arguments in _ATOM.findall(text, start, end):
        facts[predicate].append(arguments.split())
    for predicate in facts.keys() - _UNUSED:
        arity = 2 if predicate in _RELATIONS else 1 if predicate in _FLAGS else None
        if any(len(fact) != arity for fact in facts[predicate]):
            raise ValueError(f"its problem has a fact that lit-rl does not implement: {predicate}")
    try:
        return _scene(facts, _goal(text[end:]), sinks)
    except KeyError as error:
        raise ValueError(f"its problem gives {error} no type or no location") from None


def _scene(facts: dict[str, list[list[str]]], goal: Goal, sinks: tuple[str, ...]) -> Scene:
    def related(predicate: str, reverse: bool = False) -> dict[str, set[str]]:
        found = defaultdict(set)
        for first, second in facts[predicate]:
            found[second if reverse else first].add(first if reverse else second)
        return found

    def unique(predicate: str) -> dict[str, str]:
        found = related(predicate)
        if several := [name for name, values in found.items() if len(values) > 1]:
            raise ValueError(f"its problem gives {several[0]} more than one {predicate}")
        return {name: found[name].pop() for name in sorted(found)}

    names = _names({name for group in facts.values() for fact in group for name in fact})
    kinds, places = unique("receptacletype"), unique("receptacleatlocation")
    doors, opened = ({name for (name,) in facts[flag]} for flag in ("openable", "opened"))
    receptacles = [
        Receptacle(names[r], _kind(kinds[r]), names[places[r]], r in doors, r in opened)
        for r in sorted(kinds | places)
    ]
    traits = defaultdict(set)
    for predicate, trait in _TRAITS.items():
        for (name,) in facts[predicate]:
            traits[name].add(trait)
    types, inside = unique("objecttype"), related("inreceptacle")
    located, holds = related("objectatlocation"), related("inreceptacleobject", reverse=True)
    numbers = {name: n for group in (kinds, types) for n, name in enumerate(group)}
    things = [
        Thing(
            names[thing],
            _kind(types[thing]),
            frozenset(traits[thing]),
            tuple(sorted(numbers[name] for name in inside[thing])),
            tuple(sorted(names[name] for name in located[thing])),
            tuple(sorted(numbers[name] for name in holds[thing])),
        )
        for thing in sorted({*types, *inside})
    ]
    fits = {_kind(r): frozenset(map(_kind, held)) for r, held in related("cancontain").items()}
    if len(players := [*unique("atlocation").values()]) != 1:
        raise ValueError(f"its problem has {len(players)} players")
    return Scene(receptacles, things, names[players[0]], fits, goal, sinks)


def _names(ids: Iterable[str]) -> dict[str, str]:
    """An id is a kind and coordinates. Of one kind, the last id in sorted order is number 1."""
    names, counts = {}, Counter[str]()
    for key in sorted(ids, reverse=True):
        kind, bar, _ = key.partition("_bar_")
        kind += "basin" * (bool(bar) and "basin" in key)
        counts[kind] += 1
        names[key] = f"{kind} {counts[kind] if bar else ''}"
    return names


def _kind(type_name: str) -> str:
    return type_name.removesuffix("type")


def _goal(text: str) -> Goal:
    text = _NOT_EQUAL.sub(r"(differ\1)", text.partition(":metric")[0])
    atoms = [(name, rest.split()) for name, rest in _ATOM.findall(text) if name[0] != "?"]
    kinds = {
        arguments[0]: arguments[1]
        for name, arguments in atoms
        if name in ("objecttype", "receptacletype") and len(arguments) == 2
    }
    thing, target = kinds.get("?o") or kinds.get("?o1"), kinds.get("?r") or kinds.get("?ot")
    roles = {thing: "THING", target: "TARGET"}
    found = {
        " ".join([name, *(roles.get(word, word.removeprefix("?")) for word in arguments)])
        for name, arguments in atoms
    }
    if thing and target and not {"or", "not", "forall", "imply"}.intersection(tokens(text)):
        for task_type, wanted in _GOALS.items():
            if found == wanted:
                return Goal(task_type, _kind(thing), _kind(target))
    raise ValueError("its goal is of none of ALFWorld's six task types")
