"""Neural Symbolic Machines (Liang et al., 2017), trained by MAPO (2018) or one of its rivals."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, cast

import numpy as np
import torch
from torch import Tensor

from lit_rl.acting import beam_search, rollout
from lit_rl.acting.beam import Hypothesis
from lit_rl.core.errors import UserError, require
from lit_rl.core.protocols import Env, RowGenerators
from lit_rl.core.records import Array, Episode, Round, Spec, Task
from lit_rl.core.schedule import Schedule
from lit_rl.loop.dataset import Stream
from lit_rl.loop.optimising import GradientAgent, OptimizerChoice, SchedulerChoice
from lit_rl.losses import memory_loss, memory_weight, policy_entropy, sample_loss
from lit_rl.losses.programs import Objective
from lit_rl.replay import TaskMemory
from lit_rl.systems.mapo.actor import Copier, GuidedWriter, Writer
from lit_rl.systems.mapo.decoder import ProgramDecoder
from lit_rl.systems.mapo.encoder import ProgramEncoder, Sizes
from lit_rl.systems.mapo.programs import EXPLORED, SAMPLED, SEARCHED, MemoryAdder, MemoryBatch
from lit_rl.systems.mapo.types import NO_TOKEN, ProgramEnv, ProgramSpec, Tokens
from lit_rl.systems.mapo.voting import Proposal, Submitter

_Written = tuple[Task, Tokens, float]


class ProgramWriter(GradientAgent):
    """A Neural Symbolic Machine: it decodes a program, and learns from the answer alone.

    It keeps a memory of each training question's rewarded programs, as in Memory Augmented Policy
    Optimization (MAPO; Liang et al., 2018): https://arxiv.org/abs/1807.02322

    Beyond the paper's decoder, each key attends to the question, and it tracks the words that the
    program has yet to account for. The set of explored programs grows with `explorations`, and is
    saved in last.ckpt.

    Args:
        objective: Maximum marginal likelihood (mml), mapo, hard_em, iterative maximum likelihood
            (iml) or reinforce. `mapo` and `reinforce` also learn from on-policy samples.
        sizes: The sizes of the encoder and the decoder.
        batch_size: The number of questions in an update.
        memory_capacity: How many programs a question keeps: its likeliest, or for `iml` its newest.
        search: Whenever a question comes up, a beam as wide as the memory picks from the programs
            that the enumerator found to be right. `reinforce` never searches.
        explorations: How many new programs systematic exploration writes for each question.
        samples: How many on-policy samples a question gets, if the objective or bonus uses any.
        least_weight: MAPO clips the weight of the memory from below at this value (its alpha).
        entropy_weight: The coefficient of the entropy bonus, over the steps of the samples.
        beam: The width of the beam search in evaluation.
        vote: Give the answer with the most probability in the beam, and not the top program's.
        learning_rate: The optimiser's learning rate, as a number or a schedule.
        optimizer: A name, or a class or function that makes an optimiser from the parameters.
        lr_scheduler: A class or function that makes a learning-rate scheduler from the optimiser.
    """

    watched = "train/memory_probability", "val/score"
    requires = (ProgramSpec,)
    collection: ClassVar = {"episodes": 128, "steps_per_update": 0, "warmup_steps": 0}

    def __init__(
        self,
        spec: Spec,
        objective: Objective = "mml",
        sizes: Sizes = Sizes(),
        batch_size: int = 32,
        memory_capacity: int = 4,
        search: bool = True,
        explorations: int = 0,
        samples: int = 1,
        least_weight: float = 0.1,
        entropy_weight: float = 0.0,
        beam: int = 5,
        vote: bool = True,
        learning_rate: Schedule | float = 3e-3,
        optimizer: OptimizerChoice = "adam",
        lr_scheduler: SchedulerChoice = None,
    ) -> None:
        super().__init__(spec, optimizer, learning_rate, lr_scheduler)
        require(min(beam, samples) > 0, "beam and samples must be positive")
        require(
            min(explorations, entropy_weight) >= 0,
            "explorations and entropy_weight cannot be negative",
        )
        require(0 <= least_weight <= 1, f"least_weight is a weight from 0 to 1, not {least_weight}")
        self.objective, self.least_weight = objective, least_weight
        self.entropy_weight, tables = entropy_weight, ProgramSpec.of(spec)
        self.search = search and objective != "reinforce"
        self.explorations = explorations * (objective != "reinforce")
        self.samples = samples * (objective in ("mapo", "reinforce") or entropy_weight > 0)
        self.beam, self.vote, self.batch_size = beam, vote, batch_size
        self.encoder, self.decoder = ProgramEncoder(tables, sizes), ProgramDecoder(tables, sizes)
        self.memory = TaskMemory(memory_capacity)
        self.training_aids = frozenset({"shaped_reward"})  # A program with unused results earns 0.
        if self.search:
            self.training_aids |= tables.search_aids
        stream = Stream(MemoryAdder(), self.memory, batch_size, MemoryBatch.collate)
        self.streams = {"memory": stream}

    def actor(self, explore: bool) -> Writer:
        return Writer(self.encoder, self.decoder, samples=explore)

    def training_step(self, batches: dict[str, Any], batch_idx: int) -> Tensor:
        batch: MemoryBatch = batches["memory"]
        by_program, entropies = self._log_probs(batch)
        log_probs, fresh, rewarded, remembered = map(
            batch.by_question, (by_program, batch.fresh, batch.rewarded, batch.remembered)
        )
        in_memory = remembered & ~fresh
        loss = memory_loss(log_probs, in_memory, self.objective, self.least_weight)
        if self.objective == "mapo":
            outside = sample_loss(log_probs, rewarded & ~remembered, fresh)
            loss = loss + (1 - memory_weight(log_probs, in_memory, self.least_weight)) * outside
        elif self.objective == "reinforce":
            loss = loss + sample_loss(log_probs, rewarded, fresh)
        bonus = self.entropy_weight * entropies[batch.fresh].sum() / max(self.samples, 1)
        total = (loss.sum() - bonus) / self.batch_size

        priorities = by_program.detach().cpu().double().numpy()
        if self.objective == "iml":
            priorities = np.full(len(by_program), -np.inf)
        self.memory.update_priorities(batch.keys, priorities)
        self.record(
            loss=total.item(),
            memory_probability=memory_weight(log_probs, in_memory, 0).mean().item(),
            questions_with_programs=len(self.memory.memories),
            entropy=(entropies.sum() / len(batch.actions)).item(),
        )
        return total

    def play(
        self, env: Env, tasks: Sequence[Task], seeds: int | Sequence[int] = 0
    ) -> list[Episode]:
        """Each episode submits, as one action, the program that a beam search chose."""
        with self._acting():
            beams = beam_search(self.actor(False), cast(ProgramEnv, env), tasks, self.beam)
        proposals = [[*map(_proposal, beam if self.vote else beam[:1])] for beam in beams]
        return self.judge(list(rollout(Submitter(proposals), env, tasks, transcript=True)))

    def collect(
        self, env: Env, tasks: Sequence[Task], seeds: int | Sequence[int] | Array = 0
    ) -> Round:
        """The programs that search and exploration found to be right, and the on-policy samples."""
        if not isinstance(env, ProgramEnv):
            raise UserError("this agent writes programs: give it questions about tables")
        rng = np.random.default_rng(np.ravel(seeds).tolist())
        with self._acting():
            written = [*self._searched(env, tasks, rng)] if self.search else []
            for _ in range(self.explorations):
                written += self._drawn(env.systematic(), tasks, rng, EXPLORED)
            for _ in range(self.samples or not written):
                written += self._drawn(env, tasks, rng, SAMPLED)
        written_tasks, programs, log_probs = zip(*written, strict=True)
        return rollout(Copier(self.encoder, programs, log_probs), env, written_tasks)

    def _searched(
        self, env: ProgramEnv, tasks: Sequence[Task], rng: np.random.Generator
    ) -> Iterator[_Written]:
        width, rngs = self.memory.capacity, RowGenerators(rng.integers(2**63, size=len(tasks)))
        drawn = width if self.objective == "iml" else None
        beams = beam_search(
            GuidedWriter(self.encoder, self.decoder, drawn, rngs), env, tasks, width
        )
        for task, beam in zip(tasks, beams, strict=True):
            yield from ((task._replace(group=SEARCHED), _tokens(h), h.log_prob) for h in beam)

    def _drawn(
        self, env: ProgramEnv, tasks: Sequence[Task], rng: np.random.Generator, group: str
    ) -> Iterator[_Written]:
        for episode in rollout(self.actor(True), env, tasks, rng.integers(2**63, size=len(tasks))):
            if group == SAMPLED or episode.rewards["score"][-1]:
                tokens, log_prob = episode.choices["token"], episode.choices["log_prob"].sum()
                yield episode.task._replace(group=group), tuple(tokens.tolist()), float(log_prob)

    def _log_probs(self, batch: MemoryBatch) -> tuple[Tensor, Tensor]:
        """[R] of each program, and [R] the sum of its steps' entropies."""
        decoder, steps, is_step = self.decoder, batch.steps, batch.is_step
        encoded, owners = self.encoder(batch.questions), batch.is_program.nonzero()[:, 0]
        read, write = (batch.by_program(tokens, NO_TOKEN) for tokens in (steps.read, steps.write))
        outputs, writing = decoder.advance(encoded, decoder.begin(encoded, owners), read, write)
        queries = decoder.queries(encoded, owners, outputs, batch.by_program(steps.covered))
        programs, places = is_step.nonzero()[:, 0], is_step.flatten().nonzero()[:, 0]
        queries = queries.flatten(0, 1).index_select(0, places)
        log_probs = decoder.log_probs(encoded, writing, programs, queries, steps)
        chosen = log_probs.gather(1, batch.actions[:, None])[:, 0]
        with torch.set_grad_enabled(self.entropy_weight > 0):
            entropies = policy_entropy(log_probs[:, None], steps.counts[:, None] > 0)
        return batch.by_program(chosen).sum(dim=1), batch.by_program(entropies).sum(dim=1)


def _tokens(hypothesis: Hypothesis) -> Tokens:
    return tuple(choice.read for choice in hypothesis.observations[1:])


def _proposal(hypothesis: Hypothesis) -> Proposal:
    last = hypothesis.observations[-1]
    return Proposal(last.linked.spell(_tokens(hypothesis)), last.answer, hypothesis.log_prob)
