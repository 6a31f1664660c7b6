"""Exploration that needs nothing of the world: a bonus for kinds of step that are rare."""

import zlib
from dataclasses import replace
from typing import Any

import numpy as np
from torch import Tensor

from lit_rl.core.protocols import Actor, RowGenerators
from lit_rl.core.records import Array, Decision, Percept, Step
from lit_rl.systems.general.submodules import MentionTriples
from lit_rl.systems.text.memory import Memory
from lit_rl.text.tokens import tokenise

EVENTS = 1 << 12


class Explorer(Actor):
    """Adds what a learner needs to know of each step.

    The choice `anchor` stands for the observation. The reward part `event` is 0 unless the step's
    kind is new in the episode, and then it is that kind's number. The part `new_words` counts the
    reply's words that are new in the episode.
    """

    def __init__(self, player: Actor) -> None:
        self._player = player
        self.observation_type = player.observation_type  # type: ignore[attr-defined]

    @property
    def help(self) -> frozenset[str]:
        return self._player.help

    def initial_state(self, count: int) -> tuple[list[Memory], list[set[object]]]:
        """By row: the player's memory, and the events and words that it has met."""
        return self._player.initial_state(count), [set() for _ in range(count)]

    def observe(self, state: Any, rows: Array, step: Step) -> Percept:
        memories, met = state
        percept, events, new_words = self._player.observe(memories, rows, step), [], []
        for row in rows.tolist():
            event = 1 + _checksum(_kind(memories[row])) % (EVENTS - 1)
            events.append(0 if event in met[row] else event)
            met[row].add(event)
            known = len(met[row])
            met[row].update(tokenise(memories[row].situation.observation.text))
            new_words.append(len(met[row]) - known)
        parts = {"event": np.array(events), "new_words": np.array(new_words, np.float32)}
        return replace(percept, rewards=percept.rewards | parts)

    def act(self, state: Any, rows: Array, rngs: RowGenerators) -> Decision:
        decision = self._player.act(state[0], rows, rngs)
        anchors = [_checksum(state[0][row].situation.observation.text) for row in rows.tolist()]
        return replace(decision, choices=decision.choices | {"anchor": np.array(anchors)})


def novelty(events: Tensor, new_words: Tensor, episodes: int) -> Tensor:
    """[S] a count-based bonus for the steps of a round, from the reward parts of `Explorer` [S].

    An event pays from 1, if every episode has it, to 5. A new word pays a half.
    """
    shares = events.bincount(minlength=EVENTS) / episodes
    return shares[events].clamp(min=0.04).rsqrt().where(events > 0, 0) + new_words.clamp(max=20) / 2


def _kind(memory: Memory) -> object:
    """The forms of the command and its reply, and which of the goal's names it acted on."""
    if not isinstance(memory.graph, MentionTriples):
        return memory.trail[-1]
    belief = memory.graph.belief
    typed = belief.lexicon.parse(memory.command, True)
    named = [mention.node for mention in belief.goal_arguments]
    roles = []
    for node in (belief.nodes[span.name] for span in typed.spans if span.is_argument):
        like = {node, *(kind for kind, _ in node.kinds)}
        roles.append(next((min(at, 2) for at, goal in enumerate(named) if goal in like), None))
    return typed.words, roles, belief.replies.get(memory.command, ())[2:]


def _checksum(value: object) -> int:
    return zlib.crc32(str(value).encode(errors="replace"))
