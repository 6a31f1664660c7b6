"""Checks that a game file's PDDL domain and grammar are those that the engine implements.

Each file carries its own copy of both. They are known here by digests, which spaces and comments
do not change. What differs raises `ValueError`.
"""

import json
import re
from functools import lru_cache
from typing import NamedTuple

from lit_rl.core.digests import digest

from . import prose
from .pddl import tokens
from .scene import Wording

ACTIONS = {
    "look": "2939d695f297",
    "inventory": "889e446f6c2d",
    "examinereceptacle": "8a0686a71f13",
    "examineobject": "b1d0cdfbe362",
    "gotolocation": "459a8aa1845b",
    "openobject": "0790bdc33e85",
    "closeobject": "72c9fb859c41",
    "pickupobject": "ec268cb774ae",
    "putobject": "38ea3b58fe32",
    "cleanobject": "8c8b73d27355",
    "heatobject": "18a651321a5f",
    "coolobject": "a58dfdcb0681",
    "toggleobject": "7bf696011108",
    "sliceobject": "515c2c58fbbe",
    "help": "fa6802a4a249",
}
"""The digest of each action of the domain."""
GRAMMAR = "0d78b83df59c"
"""That of the grammar in the wording `put`, without the goal."""

_SINK = "( receptacletype ?r sinktype ) "  # Only some copies let a sink clean, beside its basin.
_TASK = re.compile(rf'{prose.TASK}((?:[^"\\]|\\.)*)\."')
_HELP = re.compile(r'action help \{.*?"(\s|\\n)(Available commands:.*?)".*\}', re.DOTALL)
_REWORDED = {
    "You arrive at {r.name}.": "You arrive at {lend.name}.",
    "move {o} to {r}": "put {o} in/on {r}",
    "You move the {o.name} to the {r.name}.": "You put the {o.name} in/on the {r.name}.",
}


class Rules(NamedTuple):
    objective: str
    wording: Wording
    sinks: tuple[str, ...]


def read_rules(domain: str, grammar: str) -> Rules:
    if (task := _TASK.search(grammar)) is None:
        raise ValueError("its grammar states no task")
    wording = _wording(grammar[: task.start(1)] + grammar[task.end(1) :])
    return Rules(json.loads(f'"{task[1]}"', strict=False), wording, _sinks(domain, wording))


def action_digests(domain: str) -> dict[str, str]:
    text = " ".join(tokens(domain)).replace(_SINK, "").removesuffix(")")
    return {part.split()[0]: digest(part.strip()) for part in text.split("( :action ")[1:]}


def grammar_digest(grammar: str) -> str:
    return digest(*grammar.split())


@lru_cache(maxsize=16)
def _sinks(domain: str, wording: Wording) -> tuple[str, ...]:
    found = action_digests(domain)
    wanted = {name: known for name, known in ACTIONS.items() if name != "help" or wording == "move"}
    if other := [name for name in found | wanted if found.get(name) != wanted.get(name)]:
        raise ValueError(f"its rules differ from those that lit-rl implements: {', '.join(other)}")
    return ("sinkbasin", "sink") if _SINK in " ".join(tokens(domain)) else ("sinkbasin",)


@lru_cache(maxsize=16)
def _wording(grammar: str) -> Wording:
    wording: Wording = "put"
    usage = _HELP.search(grammar)
    if (
        usage is not None
        and usage[2].replace("\\n", "\n") == prose.HELP
        and not any(old in grammar for old in _REWORDED.values())
    ):
        wording, grammar = "move", grammar.replace(usage[0], "")
        for new, old in _REWORDED.items():
            grammar = grammar.replace(new, old)
    if grammar_digest(grammar) != GRAMMAR:
        raise ValueError("its grammar differs from the two wordings that lit-rl implements")
    return wording
