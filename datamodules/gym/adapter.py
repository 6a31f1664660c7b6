"""A user's Gymnasium-style text environment, in the terms of our text agents."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

from lit_rl.core.errors import UserError, require
from lit_rl.core.records import Info, Task, TextObservation

from .checked import CheckedEnv, brief

_COMMANDS = "admissible_commands"


class TextAdapter:
    """Adds the step limit, and takes the labels that were asked for out of `info`."""

    def __init__(
        self,
        env_for: Callable[[Task, CheckedEnv | None], CheckedEnv],
        max_steps: int,
        max_score: float,
    ) -> None:
        """`env_for` is given the environment so far, and returns the one that plays a task."""
        self._env_for, self._max_steps, self._max_score = env_for, max_steps, max_score
        self._made: CheckedEnv | None = None

    def reset(self, *, seed: int | None, options: Info) -> tuple[TextObservation, Info]:
        """With `options["optional"]`, a label that is missing or malformed is left out."""
        self._env = self._made = self._env_for(options["task"], self._made)
        self._name, self._optional = self._env.name, options.get("optional", False)
        self._wanted, self._steps, self._score = options["labels"], 0, 0.0
        self._goal: str | None = None
        observation, info = self._env.reset(seed)
        return self._observation(observation), self._info(info)

    def step(self, command: str) -> tuple[TextObservation, float, bool, bool, Info]:
        observation, reward, terminated, truncated, given = self._env.step(command)
        self._steps, self._score = self._steps + 1, self._score + reward
        truncated = not terminated and (truncated or self._steps >= self._max_steps)
        info = self._info(given, terminated or truncated, terminated)
        if terminated or truncated:
            info["outcome"] = self._outcome(given.get("outcome"))
        return self._observation(observation), reward, terminated, truncated, info

    def close(self) -> None:
        if self._made is not None:
            self._made.close()

    def _observation(self, given: Any) -> TextObservation:
        """Without a goal, an episode has its opening for one."""
        parts = given if isinstance(given, Mapping) else {"text": given}
        if (text := _text(parts.get("text"))) is None:
            raise UserError(
                f"{self._name} gave an observation of type {type(given).__name__}, {brief(given)}: "
                "it must be text, or a dict with `text` and perhaps `goal`"
            )
        if (goal := parts.get("goal")) is not None:
            self._goal = _text(goal) if isinstance(goal, bytes) else str(goal)
            require(self._goal is not None, f"{self._name} gave a goal that is not UTF-8")
        self._goal = text if self._goal is None else self._goal
        return TextObservation(text, self._goal)

    def _info(self, given: Mapping[str, Any], is_over: bool = False, ended: bool = False) -> Info:
        if is_over and given.get(_COMMANDS) is None:
            given = {**given, _COMMANDS: ()}
        if is_over:
            given = {"expert_command": None, **given}
        if not ended:  # The answer may be told only at the end.
            given = {"answer": None, **given}
        labels, owner = {}, self._name
        for name in self._wanted:
            with suppress(*[UserError] * self._optional):
                require(name in given, f"the agent needs info[{name!r}], which {owner} lacks")
                read = _LABELS.get(name)
                labels[name] = read(given[name], owner, is_over) if read else copy.copy(given[name])
        return {"labels": labels}

    def _outcome(self, given: Any) -> dict[str, float]:
        require(
            given is None or isinstance(given, Mapping),
            f"{self._name} gave {brief(given)} as info['outcome'], which must be a dict of numbers",
        )
        outcome = {"score": self._score / self._max_score}
        for name, value in (given or {}).items():
            outcome[str(name)] = number = self._env.number(value, f"info['outcome'][{name!r}]")
            is_missing = math.isnan(number) and name != "score"
            require(is_missing or math.isfinite(number), f"{self._name} gave the {name} {number}")
        return outcome


def _text(given: Any) -> str | None:
    """Of a str, or of bytes in UTF-8."""
    with suppress(UnicodeError):
        given = given.decode() if isinstance(given, bytes) else given
    return str(given) if isinstance(given, str) else None


def _items(given: Any) -> list[Any] | None:
    """Of any collection but a text."""
    is_collection = isinstance(given, Iterable) and getattr(given, "ndim", None) != 0
    return list(given) if is_collection and not isinstance(given, str | bytes) else None


def _commands(given: Any, owner: str, is_over: bool) -> tuple[str, ...]:
    """A set gets an order. An agent values the last state too, so that needs some command."""
    items = _items(given)
    commands = [text for text in map(_text, items or ()) if text is not None]
    if items is None or len(commands) < len(items) or not (is_over or commands):
        raise UserError(
            f"{owner}: {_COMMANDS} must list one str or more, and not be {brief(given)}"
        )
    return tuple(sorted(commands) if isinstance(given, set | frozenset) else commands) or ("",)


def _graph(given: Any, owner: str, is_over: bool) -> frozenset[tuple[str, ...]]:
    items = _items(given)
    triples = [_items(triple) or () for triple in items or ()]
    if items is None or any(len(triple) != 3 for triple in triples):
        raise UserError(f"{owner}: a graph holds (subject, object, relation)s, not {brief(given)}")
    graph = frozenset(tuple(map(folded_name, triple)) for triple in triples)
    require(all(map(all, graph)), f"{owner}: a graph has an empty name or relation")
    return graph


def folded_name(given: Any) -> str:
    """In lower case, as the tokens of a text are."""
    return _name(given).lower()


def _name(given: Any) -> str:
    text = given if type(given) is str else _text(given)
    return " ".join((str(given) if text is None else text).split())


def _answer(given: Any, owner: str, is_over: bool) -> str | None:
    return None if given is None else _name(given)


def _advice(given: Any, owner: str, is_over: bool) -> str | None:
    is_command = given is None or _text(given) is not None
    require(is_command, f"{owner}: expert_command must be a str or None, not {brief(given)}")
    return _text(given)


_LABELS = {
    _COMMANDS: _commands,
    "expert_command": _advice,
    "seen_graph": _graph,
    "full_graph": _graph,
    "answer": _answer,
}
