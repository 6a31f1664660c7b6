"""The Q-learner with an answerer: it searches until it stops, and then answers."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from lit_rl.core.protocols import Actor, RowGenerators, Sample
from lit_rl.core.records import (
    Array,
    Columns,
    Decision,
    Episode,
    HasText,
    Percept,
    Spec,
    Step,
    TextObservation,
    object_array,
)
from lit_rl.loop import Stream
from lit_rl.replay import RingBuffer
from lit_rl.replay.adders import reward_help, reward_part
from lit_rl.systems.text.actor import SHOWN
from lit_rl.systems.text.answerer import Answerer
from lit_rl.systems.text.graph_answerer import GraphAnswerer
from lit_rl.systems.text.graph_learning import GraphDQN
from lit_rl.systems.text.memory import Memory
from lit_rl.text.commands import ANSWER, FINISH, STOP
from lit_rl.text.specs import QuestionSpec

TEACHER, _COMMANDS = "answer", "admissible_commands"


@dataclass(frozen=True)
class AnswerReplay:
    """The answerer's replay stream, with the final situation and true answer of each episode.

    Args:
        capacity: The most examples that are kept.
        batch_size: The number of examples in an update.
        needs: The name of a reward part. Only episodes that earned some of it give an example.
    """

    capacity: int = 50_000
    batch_size: int = 32
    needs: str | None = None

    @property
    def condition(self) -> str:
        earned = f", and earn some {self.needs}" if self.needs else ""
        return f"an episode must have its true answer among the answerer's options{earned}"

    def __call__(self, episode: Episode) -> Columns:
        reading, truth = episode.choices["reading"][-1], episode.labels[TEACHER][-1]
        unearned = self.needs is not None and reward_part(episode, self.needs).sum() <= 0
        if unearned or reading is None or truth is None:
            return {}
        for spelling in (truth, truth.lower()) if isinstance(truth, str) else (truth,):
            with suppress(ValueError):
                answer = np.array([reading.options.index(spelling)])
                return {"view": np.array([reading.view], dtype=object), "answer": answer}
        return {}


class Examples(NamedTuple):
    views: Array  # [B, parts]
    answers: Tensor  # [B]

    @classmethod
    def of(cls, sample: Sample) -> "Examples":
        return cls(sample.items["view"], torch.from_numpy(sample.items["answer"]))

    def to(self, device: torch.device) -> "Examples":
        return self._replace(answers=self.answers.to(device))


class AnsweringActor(Actor[TextObservation, str]):
    """Where `searcher` stops, it answers instead. It notes its likeliest `answers`.

    Among the admissible commands, the searcher is offered a way to stop in place of any answers.
    Its state must be a `Memory` for each row. An answer is typed as it is listed there, or else
    as `questions` spells it.
    """

    observation_type = HasText

    def __init__(self, searcher: Actor, answerer: Answerer, questions: QuestionSpec) -> None:
        self._searcher, self._answerer, self._questions = searcher, answerer, questions

    @property
    def help(self) -> frozenset[str]:
        return self._searcher.help | self._answerer.help

    def initial_state(self, count: int) -> tuple[list[Memory], list[Any], dict[int, Any]]:
        """By row: the searcher's memory, the answerer's labels and the admissible commands."""
        return self._searcher.initial_state(count), [{} for _ in range(count)], {}

    def observe(self, state: Any, rows: Array, step: Step[TextObservation]) -> Percept:
        memories, labels, admissible = state
        for name in self._answerer.help:
            for row, value in zip(rows.tolist(), step.labels[name], strict=True):
                labels[row][name] = value
        if lists := step.labels.get(_COMMANDS):
            admissible.update(zip(rows.tolist(), lists, strict=True))
            step = replace(step, labels={**step.labels, _COMMANDS: [*map(_searches, lists)]})
        return self._searcher.observe(memories, rows, step)

    def act(self, state: Any, rows: Array, rngs: RowGenerators) -> Decision[str]:
        memories, labels, admissible = state
        decision = self._searcher.act(memories, rows, rngs)
        actions = list(decision.actions)
        readings = {
            index: self._answerer.encode(memories[row].situation._replace(labels=labels[row]))
            for index, row in enumerate(rows.tolist())
            if actions[index] in (STOP, FINISH)
        }
        ranked: list[list[tuple[str, float]]] = [[] for _ in actions]
        if readings:
            views = np.array([reading.view for reading in readings.values()], dtype=object)
            ordered = self._answerer(views).float().sort(dim=1, descending=True, stable=True)
            best = (part[:, :SHOWN].tolist() for part in ordered)
            for (index, reading), *top in zip(readings.items(), *best, strict=True):
                pairs = [pair for pair in zip(*top, strict=True) if pair[0] > -math.inf]
                ranked[index] = [(reading.options[at], math.exp(log_p)) for log_p, at in pairs]
                row = int(rows[index])
                memory, listed = memories[row], admissible.get(row, ())
                texts = [memory.situation.observation.goal, *(text for _, text in memory.trail)]
                answer = self._questions.spelled(ranked[index][0][0], texts)
                actions[index] = _as_listed(f"{ANSWER} {answer}", listed)
        column = object_array([readings.get(index) for index in range(len(actions))])
        return replace(
            decision,
            actions=actions,
            choices=decision.choices | {"reading": column},
            notes={**decision.notes, "answers": ranked},
        )


def _as_listed(command: str, admissible: Sequence[str]) -> str:
    alike = (listed for listed in admissible if listed.lower() == command.lower())
    return command if command in admissible else next(alike, command)


def _searches(commands: Sequence[str]) -> list[str]:
    kept = [command for command in commands if command.partition(" ")[0].lower() != ANSWER]
    return kept if STOP in kept or FINISH in kept else [*kept, STOP]


class QuestionDQN(GraphDQN):
    """Q-learning of a search, with an answerer that learns the true answers by cross-entropy.

    Its submodules make it the QA-DQN of QAit (https://arxiv.org/abs/1908.10909) or of iMRC
    (https://arxiv.org/abs/1908.10449), or one of ours.

    Args:
        answerer: The class, or function of the spec, that answers once the search stops. By
            default it is `GraphAnswerer`.
        answers: The answerer's replay stream.
    """

    requires = (QuestionSpec,)

    def __init__(
        self,
        spec: Spec,
        answerer: Callable[[Spec], Answerer] | None = None,
        answers: AnswerReplay = AnswerReplay(),
        **kwargs: Any,
    ) -> None:
        super().__init__(spec, **kwargs)
        self.answerer = (answerer or GraphAnswerer)(spec)
        self.answerer.connect(self.command_generator)
        if any(True for _ in self.answerer.parameters()):
            buffer = RingBuffer(answers.capacity)
            self.streams["answers"] = Stream(answers, buffer, answers.batch_size, Examples.of)
            self.teaching_labels = frozenset({TEACHER})
            self.training_aids |= reward_help([answers.needs])

    def player(self, explore: bool) -> Actor:
        return AnsweringActor(self.searcher(explore), self.answerer, QuestionSpec.of(self.spec))

    def training_step(self, batches: dict[str, Any], batch_idx: int) -> Tensor:
        """The TD loss of `lit_rl.loop.q_agent`, plus the answerer's cross-entropy."""
        if "answers" not in batches:
            return super().training_step(batches, batch_idx)
        views, answers = batches["answers"]
        log_p = self.answerer(views)
        loss = nn.functional.nll_loss(log_p, answers)
        accuracy = (log_p.argmax(dim=1) == answers).float().mean()
        self.record(answer_loss=loss.item(), answer_accuracy=accuracy.item())
        return super().training_step(batches, batch_idx) + loss

    def learned(self) -> Iterable[nn.Parameter]:
        return [*super().learned(), *self.answerer.parameters()]
