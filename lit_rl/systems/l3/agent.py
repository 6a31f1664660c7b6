"""Adapts to a new task by searching over descriptions of it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from lit_rl.core.errors import require
from lit_rl.core.protocols import Actor
from lit_rl.core.records import Array, Spec
from lit_rl.core.schedule import Schedule
from lit_rl.core.specs import TypedSpec
from lit_rl.loop import Stream
from lit_rl.loop.optimising import ManualAgent, OptimizerChoice, SchedulerChoice
from lit_rl.replay import RingBuffer
from lit_rl.systems.l3.actor import Solver, Teacher
from lit_rl.systems.l3.batches import TaskAdder, TaskBatch
from lit_rl.systems.l3.networks.editor import LetterEditor
from lit_rl.systems.l3.networks.followers import AttendingFollower
from lit_rl.systems.l3.networks.images import ImageClassifier, ImageEncoder
from lit_rl.systems.l3.networks.interfaces import ExampleEncoder, Interpreter, NoExamples
from lit_rl.systems.l3.networks.letters import LetterEncoder
from lit_rl.systems.l3.networks.proposer import Proposer
from lit_rl.systems.l3.types import (
    DescriptionSpec,
    Examples,
    ImageSpec,
    Puzzle,
    Solution,
    StringSpec,
)

Concept = Literal["description", "true_description", "examples", "task"]

_TUNING_RATE = 0.1
_MOST_FITTED = 500
"""Concepts times examples in one pass, which bounds the memory."""


class Concepts(NamedTuple):
    """The C candidates for one task."""

    descriptions: list[str]
    """Empty where a concept comes from no language."""
    concepts: Tensor
    log_priors: Tensor


class LatentLanguage(ManualAgent):
    """L3: an interpreter learns to follow descriptions, and a proposer to write them from examples.

    A new task has no description, so the agent samples some and keeps the one that fits best.
    See Andreas, Klein and Levine (2018): https://arxiv.org/abs/1711.00482

    The first candidate is greedy, and the earliest of the best wins. Our encoder and interpreter
    are `LetterEncoder` and `LetterEditor` for strings, `ImageEncoder` and `ImageClassifier` for
    images, and `NoExamples` and `AttendingFollower` for control.

    Args:
        spec: The datamodule's spec, with its vocabulary and sizes.
        interpreter: The network that solves a task, given its concept. If it is None, ours for
            that kind of data is taken, and so is our encoder unless you give one.
        encoder: The network that reads a task's examples. Beside a given interpreter, there is
            none by default.
        proposer: The network that writes descriptions from what the encoder has read.
        concept: The concept comes from a proposed description (L3), the true one, the examples
            (Meta), or an embedding of each training task (Multitask).
        joint: Whether to train the proposer even if nothing is sampled from it (Meta+Joint).
        candidates: The number of descriptions, or task embeddings, sampled for a new task.
        prior_weight: The weight of the proposer's log-probability, beside a candidate's fit.
        tuning_steps: The number of gradient steps on the best embedding, under `concept: task`.
        learn_from_examples: Whether the interpreter's loss covers the examples as well as the
            queries. It is ignored where the examples are the concept.
        batch_size: The number of tasks in an update.
        capacity: The number of tasks that the replay buffer holds.
        learning_rate: The learning rate, as a number or a schedule.
        max_gradient_norm: Gradients are clipped to this norm.
        optimizer: The optimiser's name or class.
        lr_scheduler: If given, it makes a learning-rate scheduler from the optimiser.
    """

    watched = ("train/loss", "val/score")
    requires: tuple[type[TypedSpec], ...] = (DescriptionSpec,)
    collection: ClassVar = {"episodes": 256, "steps_per_update": 32}

    def __init__(
        self,
        spec: Spec,
        interpreter: Callable[[Spec, int], Interpreter] | None = None,
        encoder: Callable[[Spec], ExampleEncoder] | None = None,
        proposer: Callable[[Spec, int], Proposer] = Proposer,
        concept: Concept = "description",
        joint: bool = False,
        candidates: int = 100,
        prior_weight: float = 0.0,
        tuning_steps: int = 0,
        learn_from_examples: bool = False,
        batch_size: int = 100,
        capacity: int = 1000,
        learning_rate: Schedule | float = 1e-3,
        max_gradient_norm: float = 1000.0,
        optimizer: OptimizerChoice = "adam",
        lr_scheduler: SchedulerChoice = None,
    ) -> None:
        super().__init__(spec, learning_rate, max_gradient_norm, optimizer, lr_scheduler)
        described = DescriptionSpec.of(spec)
        require(candidates > 0, f"candidates must be positive, not {candidates}")
        require(min(prior_weight, tuning_steps) >= 0, "prior_weight and tuning_steps are 0 or more")
        self.concept, self.candidates = concept, candidates
        self.prior_weight, self.tuning_steps = prior_weight, tuning_steps
        self.learn_from_examples = learn_from_examples and concept != "examples"
        self.proposes = joint or concept.endswith("description")
        if interpreter is None:
            usual_encoder, interpreter = _usual_networks(spec)
            encoder = encoder or usual_encoder
        self.encoder = (encoder or NoExamples)(spec)
        self.proposer = proposer(spec, self.encoder.width)
        self.interpreter = interpreter(spec, self.encoder.width)
        width = self.interpreter.width
        require(width > 0 or concept.endswith("description"), "this interpreter needs descriptions")
        rows = described.tasks if concept == "task" else 0
        self.task_vectors = nn.Parameter(0.1 * torch.randn(rows, width))
        has_language = self.proposes and described.longest_description > 0
        self.aids = frozenset({"training_descriptions"} if has_language else ())
        self.training_aids = frozenset(["answer", *["task_id"] * (concept == "task")])
        stream = Stream(TaskAdder(), RingBuffer(capacity), batch_size, TaskBatch.of)
        self.streams = {"lessons": stream}

    def actor(self, explore: bool) -> Actor:
        return Teacher() if explore else Solver(self.solve, self.concept == "true_description")

    def present_training_help(self) -> list[str]:
        """The collecting actor notes every label of a task. The aids name those that are used."""
        return sorted({*super().present_training_help()} - self.actor(explore=True).help)

    def update(self, batches: dict[str, TaskBatch]) -> None:
        batch = batches["lessons"]
        is_read = self.proposes or self.concept == "examples"
        context: Any = self.encoder(batch.examples) if is_read else None
        if self.concept == "examples":
            concepts = self.interpreter.summarise(context)
        else:
            concepts = self.training_concepts(batch.descriptions, batch.tasks)
        shown = batch.queries
        if self.learn_from_examples:
            shown = Examples(*(np.hstack(pair) for pair in zip(batch.examples, shown, strict=True)))
        losses = {"interpreter_loss": self.interpreter.loss(concepts[batch.parents], shown)}
        if self.proposes:
            losses["proposer_loss"] = -self.proposer(context, batch.descriptions).mean()
        loss = torch.stack([part.to(self.device) for part in losses.values()]).sum()
        self.descend(loss)
        self.record(loss=loss, **losses)

    def training_concepts(self, descriptions: Sequence[str], tasks: Array) -> Tensor:
        """[B, width] the concepts of training tasks, whose places are `tasks` [B]."""
        if self.concept == "task":
            return self.task_vectors[tasks]
        return self.interpreter.read(descriptions)

    @torch.no_grad()
    def solve(
        self, puzzle: Puzzle, rng: np.random.Generator, description: str | None = None
    ) -> Solution:
        """Adapt to the examples, or follow a given `description`, and answer the queries."""
        examples = Examples(puzzle.inputs[None], puzzle.outputs[None])
        drawn, best = self.draw(examples, rng, description), 0
        if len(drawn.descriptions) > 1:
            size = max(_MOST_FITTED // len(puzzle.inputs), 1)
            parts = (drawn.concepts[at : at + size] for at in range(0, len(drawn.concepts), size))
            fits = torch.cat([self.interpreter.fit(part, examples).cpu() for part in parts])
            best = int((fits + self.prior_weight * drawn.log_priors).argmax())
        concept = drawn.concepts[best]
        if self.concept == "task" and self.tuning_steps:
            concept = self._tuned(concept, examples)
        answers = self.interpreter.answer(concept, puzzle.queries)
        return Solution(tuple(answers), drawn.descriptions[best])

    @torch.no_grad()
    def draw(
        self, examples: Examples, rng: np.random.Generator, description: str | None = None
    ) -> Concepts:
        """The candidates for one task, whose `examples` are [1, N]."""
        if description is not None:
            return Concepts([description], self.interpreter.read([description]), torch.zeros(1))
        if self.concept == "examples":
            concepts = self.interpreter.summarise(self.encoder(examples))
            return Concepts([""], concepts, torch.zeros(1))
        if self.concept == "task":
            rows = rng.permutation(len(self.task_vectors))[: self.candidates]
            return Concepts([""] * len(rows), self.task_vectors[rows], torch.zeros(len(rows)))
        written = self.proposer.draw(self.encoder(examples), self.candidates, rng)
        log_priors = torch.tensor([*written.values()])
        return Concepts([*written], self.interpreter.read([*written]), log_priors)

    @torch.inference_mode(False)
    @torch.enable_grad()
    def _tuned(self, concept: Tensor, examples: Examples) -> Tensor:
        vector = concept.clone().requires_grad_()
        optimizer = torch.optim.Adam([vector], _TUNING_RATE, maximize=True)
        for _ in range(self.tuning_steps):
            with torch.backends.cudnn.flags(enabled=False):  # Its GRUs have no gradient in a test.
                fit = self.interpreter.fit(vector[None], examples).sum()
                (vector.grad,) = torch.autograd.grad(fit, vector)
            optimizer.step()
        return vector.detach()


def _usual_networks(spec: Spec) -> tuple[Callable[..., ExampleEncoder], Callable[..., Interpreter]]:
    if StringSpec.fits(spec):
        return LetterEncoder, LetterEditor
    if ImageSpec.fits(spec):
        return partial(ImageEncoder, detectors=256), ImageClassifier
    return NoExamples, AttendingFollower
