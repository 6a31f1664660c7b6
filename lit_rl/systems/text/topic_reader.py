"""Reads what a freely worded question asks, so that the other submodules see one plain wording."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, embedding_bag

from lit_rl.core.protocols import Actor, RowGenerators
from lit_rl.core.records import Array, Columns, Decision, Episode, HasText, Percept, Spec, Step
from lit_rl.nn.packing import pack, unpack
from lit_rl.nn.recurrent import both_ways_unpadded
from lit_rl.text.specs import TopicSpec

TOPIC = "topic"
_WIDTH, _HASHES, _DROPOUT = 32, 4096, 0.2


class TopicReader(nn.Module):
    """Classifies a question by its topic, with a bidirectional LSTM.

    A token is the sum of hashed embeddings of itself, its beginning and its ending, so that a new
    form of a known word is understood. The question's subject is masked.
    """

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.topics = TopicSpec.of(spec)
        self.piece = nn.Embedding(_HASHES, _WIDTH)
        nn.init.normal_(self.piece.weight, std=0.1)
        self.onward, self.back = (nn.LSTM(_WIDTH, _WIDTH) for _ in range(2))
        self.head = nn.Linear(3 * _WIDTH, len(self.topics.topics))

    @staticmethod
    def encode(tokens: Sequence[str]) -> bytes:
        pieces = (piece for t in tokens for piece in (t, f"{t[:4]}<", f">{t[-3:]}"))
        return pack(zlib.crc32(piece.encode(errors="replace")) % _HASHES for piece in pieces)

    def forward(self, views: Array) -> Tensor:
        """[B, topics] log-probabilities for views [B, 1]."""
        ids, _, starts = unpack(views[:, 0], 3)
        device = self.piece.weight.device
        pieces = self.piece(torch.from_numpy(ids).to(device))  # [all L, 3, D]
        kept = dropout(torch.ones_like(pieces[:, :, :1]), _DROPOUT, self.training)
        kept = kept * dropout(torch.ones_like(kept[:, :1]), _DROPOUT / 2, self.training)
        words = (pieces * kept).sum(dim=1)
        read = both_ways_unpadded(self.onward, self.back, words, np.diff(starts, append=len(ids)))
        states, every = torch.cat([read, words], dim=1), torch.arange(len(ids), device=device)
        pooled = embedding_bag(every, states, torch.from_numpy(starts).to(device), mode="max")
        return self.head(dropout(pooled, _DROPOUT, self.training)).log_softmax(dim=1)  # type: ignore[no-any-return]


def topic_example(episode: Episode) -> Columns:
    """The adder: an episode's question, and the number of its true topic as the answer."""
    view, topic = episode.choices["wording"][:1], episode.choices[TOPIC][:1]
    return {"view": view[:, None], "answer": topic}


@dataclass(frozen=True)
class _Question:
    plain: str
    view: bytes
    topic: int


@dataclass
class RewordingActor(Actor[HasText, str]):
    """Shows `player` each question in the plain wording of its topic.

    The topic is the true one if it is `taught`, and else the one that `reader` finds. A question
    without a known subject is passed on as it is.
    """

    player: Actor
    reader: TopicReader
    taught: bool

    observation_type = HasText

    @property
    def help(self) -> frozenset[str]:
        return self.player.help | {TOPIC} if self.taught else self.player.help

    def initial_state(self, count: int) -> tuple[Any, dict[int, _Question]]:
        return self.player.initial_state(count), {}

    def observe(self, state: Any, rows: Array, step: Step[Any]) -> Percept:
        inner, questions = state
        if rows[0] not in questions:
            questions.update(zip(rows.tolist(), self._read(step), strict=True))
        plain = (questions[row].plain for row in rows.tolist())
        observations = [
            seen._replace(text=seen.text.replace(seen.goal, goal), goal=goal)
            for seen, goal in zip(step.observations, plain, strict=True)
        ]
        labels = {name: step.labels[name] for name in self.player.help}
        return self.player.observe(
            inner, rows, replace(step, observations=observations, labels=labels)
        )

    def act(self, state: Any, rows: Array, rngs: RowGenerators) -> Decision[str]:
        decision = self.player.act(state[0], rows, rngs)
        questions = [state[1][row] for row in rows.tolist()]
        choices = {
            "wording": np.array([question.view for question in questions], dtype=object),
            TOPIC: np.array([question.topic for question in questions]),
        }
        return replace(decision, choices=decision.choices | choices)

    def _read(self, step: Step[Any]) -> list[_Question]:
        spec, goals = self.reader.topics, [seen.goal for seen in step.observations]
        subjects, wordings = zip(*map(spec.split, goals), strict=True)
        views = np.array([[self.reader.encode(tokens)] for tokens in wordings], dtype=object)
        if self.taught:
            topics = [[*spec.topics].index(topic) for topic in step.labels[TOPIC]]
        else:
            topics = self.reader(views).argmax(dim=1).tolist()
        templates = [*spec.topics.values()]
        return [
            _Question(templates[topic].format(subject) if subject else goal, view, topic)
            for goal, subject, view, topic in zip(goals, subjects, views[:, 0], topics, strict=True)
        ]
