"""What all these learners share: the best program so far, the actors, and when to stop."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

import numpy as np

from lit_rl.core.errors import require
from lit_rl.core.protocols import Actor, RowGenerators
from lit_rl.core.records import Array, Columns, Decision, Episode, Spec
from lit_rl.loop import Agent, ranks
from lit_rl.systems.brain_coder.actor import CoderActor
from lit_rl.systems.brain_coder.types import BestProgram, CoderSpec

T = TypeVar("T")

_PROGRESS = 0.005
"""A smaller gain in reward does not put off a restart."""


class Coder(Agent):
    """The base of Brain Coder's learners. It keeps the best program so far, which is evaluated.

    A subclass gives `propose`, and calls `note` in each update.

    The best is a correct one first, then by reward, then the shortest. `--init_from` scores a
    checkpoint's best program afresh, so it may be of another task. The search learners' checkpoints
    fit each other; from `PolicyCoder` to those, pass the program by `start_from`.

    Args:
        spec: The datamodule's spec, with the language's tokens and the programs' length.
        stop_on_success: Whether to stop once a program is correct on all training cases. By
            default it stops, unless the data is set to simplify.
        polish: The number of programs to try before that stop, counted from the last shorter
            correct one. Short programs generalise more often.
        patience: If given, the learner restarts after this many programs without a gain of 0.005
            in reward.
        variable_length: Whether programs may end early. `start_from` and simplifying imply it.
        start_from: A program to try first. Results declare it as privileged information. All but
            ops is ignored, so `x[-]` keeps YAML from reading `[-]` as a list.
    """

    watched = ("train/best_reward", "val/accuracy")
    requires = (CoderSpec,)
    collection: ClassVar = {"episodes": 64, "steps_per_update": 0, "warmup_steps": 0}

    def __init__(
        self,
        spec: Spec,
        stop_on_success: bool | None = None,
        polish: int = 0,
        patience: int | None = None,
        variable_length: bool = False,
        start_from: str = "",
        **kwargs: Any,
    ) -> None:
        super().__init__(spec, **kwargs)
        language = CoderSpec.of(spec)
        require(polish >= 0, f"polish cannot be negative: {polish}")
        require(patience is None or patience > 0, f"patience must be positive, not {patience}")
        self.tokens, self.length = language.tokens, language.length
        self.stop_on_success = not language.simplify if stop_on_success is None else stop_on_success
        self.polish, self.patience = polish, patience
        self.variable_length = variable_length or bool(start_from) or language.simplify
        self.start_from = "".join(letter for letter in start_from if letter in self.tokens)
        require(bool(self.start_from) or not start_from, f"start_from has none of {self.tokens}")
        require(
            len(self.start_from) <= self.length,
            f"start_from has {len(self.start_from)} ops: raise --data.length from {self.length}",
        )
        self.aids = frozenset(["given_program"] * bool(start_from))
        self.best: BestProgram | None = None
        self._record: tuple[float, int] | None = None
        """The reward to beat since the last start, and the programs executed when it was set."""

    def propose(self, states: Array) -> Array:
        """[B, L] programs to try. `states`: [B] of the rows' random numbers."""
        raise NotImplementedError

    def actor(self, explore: bool) -> Actor:
        return CoderActor(self._explore if explore else self._answer)

    def note(self, items: Columns) -> None:
        """Keep the best of the programs that were just executed, on any rank."""
        rewards, correct = items["reward"], items["correct"]
        rows = np.flatnonzero(correct) if correct.any() else np.arange(len(rewards))
        rows = rows[rewards[rows] == rewards[rows].max()]
        row = rows[items["length"][rows].argmin()]
        tokens = items["program"][row, : items["length"][row]].tolist()
        text = "".join([self.tokens[token - 1] for token in tokens])
        found = BestProgram(text, float(rewards[row]), bool(correct[row]), self.progress.env_steps)
        found = max(self.of_all_ranks(found), key=BestProgram.rank)
        if not self.progress.updates:  # What came from another run has that run's rewards.
            self.best = self._record = None
        self.best = max(self.best or found, found, key=BestProgram.rank)
        if self._record is None or found.reward > self._record[0] + _PROGRESS:
            self._record = found.reward, found.found_at
        self.record(best_reward=self.best.reward, best_length=len(self.best.program))

    def gives_up(self) -> bool:
        """True once each time that the patience runs out. The caller then starts anew."""
        if self.patience is None or self._record is None:
            return False
        if self.progress.env_steps - self._record[1] >= self.patience:
            self._record = None
        return self._record is None

    def of_all_ranks(self, value: T) -> list[T]:
        return ranks.gathered(self.trainer, value) if self.world_size > 1 else [value]

    @property
    def finished(self) -> bool:
        best, progress = self.best, self.progress
        if not (self.stop_on_success and progress.updates and best and best.correct):
            return False
        return progress.env_steps >= best.found_at + self.polish

    @property
    def findings(self) -> str:
        if self.best is None:
            return ""
        program, reward, correct, found_at = self.best
        verdict = f"{'Correct' if correct else 'Not correct'} on all training cases"
        return (
            f"Best program: {program}\n"
            f"{verdict}. Reward {reward:.3f}, {len(program)} ops, after {found_at:,} programs."
        )

    def judge(self, episodes: list[Episode]) -> list[Episode]:
        best = self.best or BestProgram("", 0.0, False, 0)
        metrics = {"solved_training": float(best.correct), "found_at": best.found_at}
        return [replace(episode, outcome=episode.outcome | metrics) for episode in episodes]

    def get_extra_state(self) -> dict[str, Any]:
        return {"best": self.best and self.best._asdict(), "record": self._record}

    def set_extra_state(self, state: dict[str, Any]) -> None:
        self.best = state["best"] and BestProgram(**state["best"])
        self._record = state["record"]

    def _explore(self, rngs: RowGenerators) -> Decision:
        programs = self.propose(rngs.states())
        if not self.progress.updates:
            for row, given in zip(programs, self._given(), strict=False):
                row[:] = 0
                row[: len(given)] = [self.tokens.index(letter) + 1 for letter in given]
        return Decision(programs, {"program": programs})

    def _given(self) -> Sequence[str]:
        """A run that starts from another's checkpoint scores that one's best program afresh."""
        given = filter(None, [self.start_from, self.best.program if self.best else ""])
        return [text for text in given if self.variable_length or len(text) == self.length]

    def _answer(self, rngs: RowGenerators) -> Decision:
        return Decision([self.best.program if self.best else ""] * len(rngs))
