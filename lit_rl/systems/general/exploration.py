"""Exploration that needs nothing of the world: a bonus for kinds of step that are rare."""

import zlib
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from torch import Tensor

from lit_rl.core.protocols import Actor, RowGenerators
from lit_rl.core.records import Array, Decision, Percept, Step
from lit_rl.systems.general.lexicon import sentences_of
from lit_rl.systems.general.submodules import MentionTriples
from lit_rl.systems.text.memory import Memory
from lit_rl.text.tokens import tokenise

EVENTS = 1 << 12
NEWS = "event", "new_words", "new_sentences"


class Explorer(Actor):
    """Adds what a learner needs to know of each step.

    The choice `anchor` stands for the observation. The reward part `event` is 0 unless the step's
    kind is new in the episode, and then it is that kind's number. The parts `new_words` and
    `new_sentences` count those of the reply that are new in the episode.
    """

    def __init__(self, player: Actor) -> None:
        self._player = player
        self.observation_type = player.observation_type  # type: ignore[attr-defined]

    @property
    def help(self) -> frozenset[str]:
        return self._player.help

    def initial_state(self, count: int) -> list[Memory]:
        return [*self._player.initial_state(count)]

    def observe(self, state: list[Memory], rows: Array, step: Step) -> Percept:
        percept = self._player.observe(state, rows, step)
        news = np.array([_news(state[row]) for row in rows.tolist()]).T
        return replace(percept, rewards=percept.rewards | dict(zip(NEWS, news, strict=True)))

    def act(self, state: list[Memory], rows: Array, rngs: RowGenerators) -> Decision:
        decision = self._player.act(state, rows, rngs)
        anchors = [_checksum(state[row].situation.observation.text) for row in rows.tolist()]
        return replace(decision, choices=decision.choices | {"anchor": np.array(anchors)})


def novelty(events: Tensor, new_words: Tensor, new_sentences: Tensor, episodes: int) -> Tensor:
    """[S] a count-based bonus for the steps of a round, from the reward parts of `Explorer` [S].

    An event pays from 1, if every episode has it, to 5. A new word pays a half, and each new
    sentence after a reply's second pays 3: a long reply, such as a recipe, may matter much later.
    """
    read = new_words / 2 + 3 * (new_sentences - 2).clamp(min=0)
    shares = events.bincount(minlength=EVENTS) / episodes
    return shares[events].clamp(min=0.04).rsqrt().where(events > 0, 0) + read.clamp(max=20)


def _news(memory: Memory) -> tuple[int, int, int]:
    def count_new(items: Iterable[object]) -> int:
        known = len(memory.met)
        memory.met.update(items)
        return len(memory.met) - known

    text, event = memory.situation.observation.text, 1 + _checksum(_kind(memory)) % (EVENTS - 1)
    sentences = ((sentence,) for sentence in sentences_of(text))  # Apart from the words.
    return event * count_new([event]), count_new(tokenise(text)), count_new(sentences)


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
