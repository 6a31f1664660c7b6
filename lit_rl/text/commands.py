"""A command as a template and its arguments."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import filterfalse

import numpy as np

from lit_rl.core.errors import UserError

MAX_ARGUMENTS = 2

STOP = "wait"
"""Ends the search for an answer."""
ANSWER = "answer"
"""`answer kitchen` ends it and answers in one line."""
NO_ANSWER = "(no answer)"
"""The answer that declines: the text does not say."""
SEARCH_VERBS = FINISH, FIND, NEXT, PREVIOUS = "stop", "ctrl+f", "next", "previous"
"""Those of a search through a document. `FINISH` is its `STOP`."""
YES_NO = ("yes", "no")
INVENTORY = "inventory"
"""The command, and the answer to where a carried thing is."""
ALONE = (STOP, INVENTORY, "look")
"""The verbs that take no noun."""

_FORM = re.compile(r"(\S*)(?: (.+?)(?: (from|on|onto|in|into|with|to) (.+))?)?", re.DOTALL)


@lru_cache(maxsize=1 << 14)
def split_command(command: str) -> tuple[str, tuple[str, ...]]:
    """Blank out what a command acts on.

    >>> split_command("cook red apple with BBQ")
    ('cook _ with _', ('red apple', 'bbq'))
    >>> split_command("look")
    ('look', ())
    """
    match = _FORM.fullmatch(" ".join(command.lower().split()))
    assert match is not None  # Every text matches.
    verb, first, preposition, second = match.groups()
    if first is None:
        return verb, ()
    if second is None:
        return f"{verb} _", (first,)
    return f"{verb} _ {preposition} _", (first, second)


def template_of(verb: str) -> str:
    """Of the verb with at most one noun."""
    return verb if verb in ALONE else f"{verb} _"


def fill(template: str, arguments: Sequence[str]) -> str:
    """The reverse of `split_command`."""
    remaining = iter(arguments)
    return " ".join(next(remaining) if word == "_" else word for word in template.split())


def draw_by_template(commands: Sequence[str], rng: np.random.Generator) -> int:
    """The number of a random command. A template is drawn first, so that rare verbs come up."""
    by_template: dict[str, list[int]] = {}
    for index, command in enumerate(commands):
        by_template.setdefault(split_command(command)[0], []).append(index)
    group = list(by_template.values())[int(rng.random() * len(by_template))]
    return group[int(rng.random() * len(group))]


class CommandFilter:
    """Leaves out the commands that match a regular expression whole, unless that leaves none."""

    def __init__(self, ignore: str | None) -> None:
        try:
            self._ignore = re.compile(ignore or "(?!)")
        except re.error as error:
            raise UserError(
                f"ignore_commands {ignore!r} is no regular expression: {error}"
            ) from None

    def __call__(self, commands: Sequence[str]) -> Sequence[str]:
        return list(filterfalse(self._ignore.fullmatch, commands)) or commands


def as_listed(command: str, admissible: Sequence[str]) -> str:
    """Spelt as the admissible command that differs from it only in case, if there is one."""
    alike = (listed for listed in admissible if listed.lower() == command.lower())
    return command if command in admissible else next(alike, command)
