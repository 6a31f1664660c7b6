"""Ours, and no decoder: a softmax over all programs that the enumerator lists for a question."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor

from lit_rl.core.errors import require
from lit_rl.core.protocols import Actor, RowGenerators, Sample
from lit_rl.core.records import Array, Columns, Decision, Percept, Round, Spec, Step
from lit_rl.core.schedule import Schedule
from lit_rl.loop.dataset import Stream
from lit_rl.loop.optimising import GradientAgent, OptimizerChoice, SchedulerChoice
from lit_rl.losses import memory_loss
from lit_rl.losses.programs import Objective
from lit_rl.replay import FreshBuffer
from lit_rl.systems.mapo.calibration import PlattScaling
from lit_rl.systems.mapo.encoder import ProgramEncoder, Sizes
from lit_rl.systems.mapo.scorer import ProgramScorer
from lit_rl.systems.mapo.types import (
    ENUMERATED,
    ENUMERATED_REWARDS,
    NO_TOKEN,
    Choice,
    EnumeratedPrograms,
    LinkedQuestion,
    ProgramSpec,
)
from lit_rl.systems.mapo.voting import Proposal, decision

_CHUNK, _SHARE = 4096, "uncalibrated"


class ProgramRanker(GradientAgent):
    """Scores every program that the enumerator lists for a question, and runs the best.

    It sees each program's result, so `enumerated_programs` is its privileged information. The
    objectives are those of MAPO (Liang et al., 2018): https://arxiv.org/abs/1807.02322

    In the `everyday` dialect it also scores giving no answer, and each validation of a fit
    calibrates the probability of its answers, if it has 200 questions or more. Giving no answer
    only takes probability from the programs: a test is always answered.

    Args:
        objective: One of `ProgramWriter`'s but reinforce. The right programs are the memory.
        sizes: The sizes of the encoder and the scorer.
        right: How many of a question's likeliest right programs are in an update's softmax.
        wrong: How many of its likeliest wrong programs are in that softmax.
        least_weight: MAPO clips the weight of the right programs from below at this value.
        votes: This many of the likeliest programs vote for the answer.
        learning_rate: The optimiser's learning rate, as a number or a schedule.
        optimizer: A name, or a class or function that makes an optimiser from the parameters.
        lr_scheduler: A class or function that makes a learning-rate scheduler from the optimiser.
    """

    requires = (ProgramSpec,)
    collection: ClassVar = {"episodes": 40, "steps_per_update": 0, "warmup_steps": 0}

    def __init__(
        self,
        spec: Spec,
        objective: Objective = "mml",
        sizes: Sizes = Sizes(),
        right: int = 8,
        wrong: int = 32,
        least_weight: float = 0.1,
        votes: int = 8,
        learning_rate: Schedule | float = 3e-3,
        optimizer: OptimizerChoice = "adam",
        lr_scheduler: SchedulerChoice = None,
    ) -> None:
        super().__init__(spec, optimizer, learning_rate, lr_scheduler)
        require(objective != "reinforce", "the ranker draws no samples: use another objective")
        require(min(right, wrong, votes) > 0, "right, wrong and votes must be positive")
        self.objective, self.least_weight, self.votes = objective, least_weight, votes
        self.right, self.wrong = right, wrong
        tables = ProgramSpec.of(spec)
        self.encoder, self.scorer = ProgramEncoder(tables, sizes), ProgramScorer(tables, sizes)
        self.calibration = PlattScaling() if tables.may_decline else None
        self.training_aids = tables.search_aids
        self.streams = {"shortlists": Stream(_Adder(), FreshBuffer(), 1, _Shortlists.collate)}

    def actor(self, explore: bool) -> Actor:
        return _Ranking(self, explore)

    def present_training_help(self) -> list[str]:
        """The label of the programs' rewards says what `rewarded_programs` does."""
        return [name for name in super().present_training_help() if name != ENUMERATED_REWARDS]

    def training_step(self, batches: dict[str, Any], batch_idx: int) -> Tensor:
        batch: _Shortlists = batches["shortlists"]
        encoded = self.encoder(batch.questions)
        vectors = self.scorer.operations(encoded, batch.operations, batch.owners)
        scores = self.scorer(
            encoded.needs, encoded.summary, vectors, batch.steps, batch.traits, batch.covered
        )
        log_probs = scores.masked_fill(batch.verdicts == 0, -math.inf).log_softmax(dim=1)
        loss = memory_loss(log_probs, batch.verdicts > 0, self.objective, self.least_weight).mean()
        self.record(loss=loss)
        return loss

    def on_validation_epoch_end(self) -> None:
        if self.calibration and self.trainer.state.fn == "fit":
            shares = [episode.notes[_SHARE][0] for episode in self.evaluated]
            scores = [episode.outcome["score"] for episode in self.evaluated]
            self.calibration.fit(torch.tensor(shares), torch.tensor(scores))
        super().on_validation_epoch_end()

    def log_probs(
        self, questions: Sequence[LinkedQuestion], lists: Sequence[EnumeratedPrograms]
    ) -> list[Array]:
        """[P] for each question."""
        encoded = self.encoder([*map(self.encoder.pack, questions)])
        counts = [len(programs.operations) for programs in lists]
        operations = np.concatenate([programs.operations for programs in lists])
        owners = np.repeat(np.arange(len(lists)), counts)
        vectors = self.scorer.operations(encoded, *map(self._tensor, (operations, owners)))
        by_question, found = torch.split(vectors, counts), []
        for row, (operations, steps, traits, _, _) in enumerate(lists):
            needs = encoded.needs[row, None, : len(questions[row].words)]
            score = partial(self.scorer, needs, encoded.summary[row, None], by_question[row])
            arrays = steps, traits.astype(np.int32), covered_words(operations, steps)
            scores = map(score, *(torch.split(self._tensor(a)[None], _CHUNK, 1) for a in arrays))
            found.append(torch.cat([*scores], dim=1)[0].log_softmax(dim=0).cpu().numpy())
        return found

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.device)


class _Ranking(Actor[Choice, str]):
    """While it collects, a view is a question's shortlist, as `_Shortlists.collate` reads it."""

    def __init__(self, agent: ProgramRanker, collects: bool) -> None:
        self._agent, self._collects = agent, collects

    @property
    def help(self) -> frozenset[str]:
        return frozenset([ENUMERATED, *[ENUMERATED_REWARDS] * self._collects])

    def initial_state(self, count: int) -> Any:
        return []

    def observe(self, state: Any, rows: Array, step: Step[Choice]) -> Percept:
        views = np.full((len(rows), 3), b"", object)
        if step.observations[0].read == NO_TOKEN:
            agent, lists, collects = self._agent, step.labels[ENUMERATED], self._collects
            questions = [choice.linked for choice in step.observations]
            for row, log_probs in enumerate(agent.log_probs(questions, lists)):
                order, programs = np.argsort(-log_probs, kind="stable"), lists[row]
                proposals = []
                runnable = order[programs.steps.any(axis=1)[order]]
                for number in runnable[: 1 if collects else agent.votes].tolist():
                    text = questions[row].spell(programs.tokens(number))
                    answer = () if collects else programs.answer(number)
                    proposals.append(Proposal(text, answer, float(log_probs[number])))
                state.append(proposals)
                if collects and (is_right := step.labels[ENUMERATED_REWARDS][row]).any():
                    shortlist = self._shortlist(programs, order, is_right)
                    views[row] = agent.encoder.pack(questions[row]), *shortlist
        return Percept(views if self._collects else None)

    def act(self, state: Any, rows: Array, rngs: RowGenerators) -> Decision[str]:
        voted = decision([state[row] for row in rows])
        if self._collects or not (calibration := self._agent.calibration):
            return voted
        shares = voted.notes["probability"]
        probabilities = calibration(torch.tensor(shares)).tolist()
        return replace(voted, notes={"probability": probabilities, _SHARE: shares})

    def _shortlist(
        self, candidates: EnumeratedPrograms, order: Array, is_right: Array
    ) -> tuple[bytes, bytes]:
        """The operations that it uses; and [K, 2 + N + F] verdict, N, steps and traits."""
        right, wrong = self._agent.right, self._agent.wrong
        kept = np.concatenate([order[is_right[order]][:right], order[~is_right[order]][:wrong]])
        steps, traits = candidates.steps[kept], candidates.traits[kept]
        used = np.union1d(steps, 0)
        programs = np.zeros((right + wrong, 2 + steps.shape[1] + traits.shape[1]), np.int32)
        programs[:, 1] = steps.shape[1]
        programs[: len(kept), 0] = 2 * is_right[kept] - 1
        programs[: len(kept), 2:] = np.hstack([used.searchsorted(steps), traits])
        header = np.array(programs.shape, np.int32)
        return candidates.operations[used[1:] - 1].tobytes(), header.tobytes() + programs.tobytes()


class _Adder:
    """An item for each question that has a right program."""

    def of_round(self, episodes: Round) -> Columns:
        assert episodes.views is not None
        views = episodes.views[::2]
        views = views[views[:, 0] != b""]
        names = "question", "operations", "programs"
        return dict(zip(names, views.T, strict=True)) if len(views) else {}


class _Shortlists(NamedTuple):
    """As `ProgramScorer` takes them."""

    questions: list[bytes]
    operations: Tensor
    owners: Tensor
    steps: Tensor
    traits: Tensor
    covered: Tensor
    verdicts: Tensor
    """[Q, K] 1 for a right program, -1 for a wrong one, and 0 for padding."""

    @classmethod
    def collate(cls, sample: Sample) -> "_Shortlists":
        items = sample.items
        by_question = [np.frombuffer(b, np.int64).reshape(-1, 5) for b in items["operations"]]
        numbers = np.stack([np.frombuffer(packed, np.int32) for packed in items["programs"]])
        programs = numbers[:, 2:].reshape(-1, *numbers[0, :2]).astype(np.int64)
        steps, traits = np.split(programs[..., 2:], [programs[0, 0, 1]], axis=2)
        counts, operations = np.array([*map(len, by_question)]), np.concatenate(by_question)
        steps = steps + (steps > 0) * (counts.cumsum() - counts)[:, None, None]
        owners = np.repeat(np.arange(len(by_question)), counts)
        covered = covered_words(operations, steps)
        arrays = operations, owners, steps, traits, covered, programs[..., 0]
        return cls(items["question"].tolist(), *map(torch.from_numpy, arrays))

    def to(self, device: torch.device) -> "_Shortlists":
        return _Shortlists(self.questions, *(part.to(device) for part in self[1:]))


def covered_words(operations: Array, steps: Array) -> Array:
    """[...] the words that the operations of `steps` [..., N] stand for."""
    covered: Array = np.bitwise_or.reduce(np.append(0, operations[:, 4])[steps], axis=-1)
    return covered
