"""The templates of a language model's prompts, and how its replies are read."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from string import Formatter

from lit_rl.core.errors import UserError, did_you_mean, require
from lit_rl.core.records import TextObservation

TEMPLATE = """{instructions}

{examples}

You know: {belief}

{history}

Goal: {goal}
Commands: {commands}
Next command:"""
"""What matters most comes last, since a short context loses the start."""
INSTRUCTIONS = "You are playing a text game. Reply with your next command alone."
ANSWER_TEMPLATE = "You know: {belief}\n\n{history}\n\nQuestion: {goal}\nAnswer:"
ACTION = r"(?i)\baction(?:\*\*)?:(?:\*\*(?=\s))?\s*(.*)"

_FIELDS = "instructions", "examples", "belief", "actions", "history", "goal", "commands"
_THOUGHT = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_WRAPPED = re.compile(r""">(?P<prompted>.+)|(?P<sentence>.*[^.])\.|([`*"'])(?P<quoted>.+)\3""")


class Template:
    """A line whose fields are all empty is left out, and so is a paragraph with no line left.

    >>> Template("Goal: {goal}\\nCommands: {commands}", "template").fill(goal="win", commands="")
    'Goal: win'
    """

    def __init__(self, text: str, option: str) -> None:
        self._paragraphs = [
            [(line, _fields(line, option)) for line in paragraph.split("\n")]
            for paragraph in text.split("\n\n")
        ]
        self.fields = {name for lines in self._paragraphs for _, names in lines for name in names}

    def fill(self, **values: str) -> str:
        kept = (
            [line for line, names in lines if not names or any(map(values.get, names))]
            for lines in self._paragraphs
        )
        return "\n\n".join("\n".join(lines).format_map(values) for lines in kept if lines)


class Prompter:
    """Makes a step's prompt. The arguments are those of `LanguageModelActor`."""

    def __init__(
        self, instructions: str, history: int, template: str, answer_template: str
    ) -> None:
        require(history > 0, f"history must be positive, not {history}")
        self.template = Template(template, "template")
        self._answer_template = Template(answer_template, "answer_template")
        self._instructions, self._history, self.examples = instructions, history, ""

    def __call__(
        self,
        seen: TextObservation,
        trail: Sequence[tuple[str, str]],
        commands: Sequence[str],
        belief: str,
    ) -> str:
        """`trail` holds each command with its reply, after an empty one with the opening."""
        first = max(len(trail) - self._history, 0)
        turns = (
            f"> {command}\n{text}" if number else text
            for number, (command, text) in enumerate(trail[first:], first)
        )
        return (self._answer_template if seen.last else self.template).fill(
            instructions=self._instructions,
            examples=self.examples,
            belief=belief,
            actions=_summary([command for command, _ in trail[1:]]),
            history="\n\n".join(turns),
            goal=seen.goal,
            commands="; ".join(commands),
        )


def _summary(commands: Sequence[str]) -> str:
    """Each command once, in the order of its latest use.

    >>> _summary(["go east", "go west", "go east"])
    'go west; go east (2 times)'
    """
    counts = reversed(Counter(reversed(commands)).items())
    return "; ".join(command + f" ({count} times)" * (count > 1) for command, count in counts)


def action_pattern(pattern: str) -> re.Pattern[str]:
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise UserError(f"action is no regular expression: {error}") from None
    require(compiled.groups == 1, "action must have one group in brackets, for the command")
    return compiled


def command_in(reply: str, action: re.Pattern[str], shown: Sequence[str]) -> str:
    """The first line of the action, or else of the reply after any `<think>` block.

    It loses spare white space, a leading `>`, a full stop, and quotes or Markdown around it.
    """
    text = _THOUGHT.sub("", reply)
    if found := action.search(text):
        text = found[1] or ""
    line = " ".join(text.strip().partition("\n")[0].split())
    while line not in shown and (unwrapped := _WRAPPED.fullmatch(line)):
        line = (unwrapped["prompted"] or unwrapped["sentence"] or unwrapped["quoted"]).strip()
    return line


def _fields(line: str, option: str) -> Collection[str]:
    hint = "; a plain brace is written twice"
    try:
        parts = [part[1:] for part in Formatter().parse(line) if part[1] is not None]
    except ValueError as error:
        raise UserError(f"{option}: {error}{hint}") from None
    for name, *options in parts:
        near = did_you_mean(str(name), _FIELDS) or hint
        require(name in _FIELDS and not any(options), f"{option} has no field {{{name}}}{near}")
    return [str(part[0]) for part in parts]
