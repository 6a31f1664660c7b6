"""One game in real TextWorld, reported in the terms of our engine. Imports `textworld`."""

import re
from collections.abc import Iterable
from typing import Any

import textworld

from .facts import Fact, Facts, Move, seen_after, to_graph

_BANNER = re.compile(r"\A.*\$\$\$\$\$\$\$ *\n", re.DOTALL)
_STATUS_LINE = re.compile(r"\n>[^\n]*\Z")  # It would leak the score.
_TRACE = re.compile(r"\[[^]]*\]\n?|<(\w+)>.*?</\1>", re.DOTALL)  # What the tracker would take out.
_END_MENU = re.compile(r"Would you like to .*\Z", re.DOTALL)
_LEAVES_THE_GAME = re.compile(
    r"(?:^|[.,]|\bthen\b)\s*(?:quit|q|restart|save|restore|undo|script|transcript|tw-\S*)\b",
    re.IGNORECASE,
)
_MAX_COMMAND = 110  # A story file's input buffer ends soon after.

Report = dict[str, Any]


def clean(text: str) -> str:
    """What the game said, without the banner, the status line and the closing menu."""
    text = _END_MENU.sub("", _STATUS_LINE.sub("", _BANNER.sub("", text)))
    return re.sub(r"\n\s*\n", "\n\n", re.sub(r" {4,}\*\*\*", "***", text)).strip()


class Session:
    def __init__(self, story: str) -> None:
        asked = ("admissible_commands", "facts", "last_action", "score", "won", "lost")
        self._env = textworld.start(story, textworld.EnvInfos(**dict.fromkeys(asked, True)))

    def reset(self) -> Report:
        self._state = state = self._env.reset()
        game = state["game"]
        self._unnamed = {key for key, info in game.infos.items() if not info.name}
        self._unnamed -= {"P", "I", "RECIPE"}
        self._facts = Facts(_plain(state["facts"]))
        self._seen = self._facts.in_sight()
        about = {"objective": state["objective"] or "", "max_score": state["max_score"]}
        return self._report(clean(state.feedback)) | about

    def send(self, command: str) -> Report:
        # Control characters are keys to the interpreter, and a backslash starts its own commands.
        command = re.sub(r"[^ -\[\]-~]", " ", command)[:_MAX_COMMAND].strip()
        if _LEAVES_THE_GAME.search(command):
            return self._report("That isn't available here.")
        moves_before = self._tracker_moves()
        self._state, _, _ = self._env.step(command)
        self._facts = Facts(_plain(self._state["facts"]))
        action, moves = self._state.get("last_action"), []
        if action is not None and self._tracker_moves() != moves_before:
            before, after = _plain(action.preconditions), _plain(action.postconditions)
            moves.append(Move(action.name, before, after))
        self._seen = seen_after(self._seen, self._facts, command, moves)
        return self._report(clean(self._state.feedback))

    def aside(self, name: str) -> Any:
        game = self._state["game"]
        if name == "word_masks":
            return game.entity_names
        if name == "recipe":
            return str(game.metadata.get("recipe", "")).strip()
        machine = self._env.unwrapped._jericho  # Behind the tracker's back, and undone.
        before = machine.get_state()
        text = machine.step({"description": "look", "inventory": "inventory"}[name])[0]
        machine.set_state(before)
        return clean(_TRACE.sub("", text))

    def close(self) -> None:
        self._env.close()

    def _tracker_moves(self) -> int:
        """`last_action` keeps its old value when a command fails; this count tells them apart."""
        return int(self._env._moves)

    def _report(self, text: str) -> Report:
        state = self._state
        return {
            "text": text,
            "score": state["score"] or 0,
            "won": bool(state["won"]),
            "lost": bool(state["lost"]),
            "admissible": state["admissible_commands"],
            "seen": sorted(to_graph(self._seen, self._unnamed)),
            "full": sorted(to_graph(self._facts.full(), self._unnamed)),
        }


def _plain(propositions: Iterable[Any]) -> frozenset[Fact]:
    return frozenset((fact.name, *fact.names) for fact in propositions)
