"""Plays a policy in a numeric world."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from lit_rl.core import draws
from lit_rl.core.protocols import Actor, RowGenerators
from lit_rl.core.records import Array, Decision, Percept, Step
from lit_rl.modules.policies.policy import Policy


@dataclass
class Playing:
    count: int
    inputs: Any = None
    """[B, D] the latest."""
    trials: Any = None
    """[B] the seeds of the rows, which serve as the ids of their trials."""
    randomness: Any = None
    memory: Any = None


class VectorActor(Actor):
    """Stores the inputs as they are. A subclass gives `begin` and `choose`."""

    help: frozenset[str] = frozenset()

    def initial_state(self, count: int) -> Playing:
        return Playing(count)

    def observe(self, state: Any, rows: Array, step: Step) -> Percept:
        inputs = np.asarray(step.observations)
        if state.inputs is None:
            state.inputs = np.empty_like(inputs)
        state.inputs[rows] = inputs
        return Percept(inputs)

    def act(self, state: Any, rows: Array, rngs: RowGenerators) -> Decision:
        if state.trials is None:
            state.trials, state.randomness = rngs.states().view(np.int64), rngs.states()
            state.memory = self.begin(state)
        actions = self.choose(state, rows)
        return Decision(actions, {"action": actions, "trial": state.trials[rows]})

    def begin(self, state: Playing) -> Any:
        """The memory at the start."""
        raise NotImplementedError

    def choose(self, state: Playing, rows: Array) -> Array:
        """[R] or [R, A]"""
        raise NotImplementedError


class PolicyActor(VectorActor):
    """Draws its actions, or takes the likeliest."""

    def __init__(self, policy: Policy, samples: bool) -> None:
        self._policy, self._samples = policy, samples
        self._device = next(policy.parameters()).device
        spread = policy.log_deviation
        self._deviation = None if spread is None else spread.detach().exp().cpu().numpy()

    def begin(self, state: Playing) -> Any:
        return self._policy.network.memory(state.count)

    def choose(self, state: Playing, rows: Array) -> Array:
        inputs, places = (torch.from_numpy(x).to(self._device) for x in (state.inputs[rows], rows))
        outputs = self._policy.network.step(self._policy.normalised(inputs), state.memory, places)
        made: Array = outputs.float().cpu().numpy()
        if self._deviation is not None:
            if self._samples:
                made += self._deviation * draws.normals(state.randomness, rows, made.shape[1])
            return made
        if not self._samples:
            return np.asarray(made.argmax(axis=1))
        return draws.choices(state.randomness, rows, np.exp(made - made.max(axis=1, keepdims=True)))
