"""The policy over vectors, and the actor that plays it."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical, Distribution, Independent, Normal

from lit_rl.acting.vectors import Playing, VectorActor
from lit_rl.core import draws
from lit_rl.core.errors import require
from lit_rl.core.layout import Layout
from lit_rl.core.records import Array
from lit_rl.nn.policy import Evaluation, Policy
from lit_rl.nn.policy_networks import PolicyNetwork
from lit_rl.systems.control.moments import Moments


class VectorPolicy(Policy):
    """Categorical, or Gaussian with a learned standard deviation that ignores the input."""

    is_one_hot: Tensor

    def __init__(
        self, layout: Layout, network: PolicyNetwork, deviation: float, normalise: bool
    ) -> None:
        super().__init__()
        require(0 < deviation < math.inf, f"deviation must be positive, not {deviation}")
        self.layout, self.network = layout, network
        self.features, self.is_recurrent = network.features, network.is_recurrent
        start = torch.full([layout.actions], math.log(deviation))
        self.log_deviation = nn.Parameter(start) if layout.continuous else None
        self.moments = Moments(layout.width) if normalise else None
        is_one_hot = torch.zeros(layout.width, dtype=torch.bool)
        is_one_hot[layout.observation] = layout.one_hot
        is_one_hot[layout.action] = not layout.continuous
        self.register_buffer("is_one_hot", is_one_hot, persistent=False)

    def actor(self, explore: bool, sample: bool) -> VectorActor:
        return _PolicyActor(self, sample)

    def evaluate_actions(self, observations: Tensor, actions: Tensor) -> Evaluation:
        outputs, features = self.network(observations)
        made = partial(self.distribution, outputs)
        if self.log_deviation is None:  # `Categorical` takes many more operations.
            log_probs = outputs.float().log_softmax(-1).gather(-1, actions[..., None]).squeeze(-1)
        else:
            log_probs = made().log_prob(actions)
        return Evaluation(log_probs, lambda: made().entropy(), made, observations, features)

    def distribution(self, outputs: Tensor) -> Distribution:
        """Return the distribution that the network's `outputs` [..., A] stand for."""
        if self.log_deviation is None:
            return Categorical(logits=outputs.float(), validate_args=False)
        each = Normal(outputs.float(), self.log_deviation.exp(), validate_args=False)
        return Independent(each, 1, validate_args=False)

    def normalised(self, observations: Tensor) -> Tensor:
        """One-hot parts of `observations` [..., D] stay as they are."""
        if self.moments is None:
            return observations
        return observations.where(self.is_one_hot, self.moments(observations))

    def update_normaliser(self, observations: Any, over_ranks: Callable[[Tensor], Tensor]) -> None:
        if self.moments is not None:
            self.moments.add(over_ranks(self.moments.totals_of(observations)))


class _PolicyActor(VectorActor):
    def __init__(self, policy: VectorPolicy, sample: bool) -> None:
        self._policy, self._sample = policy, sample
        self._device = next(policy.parameters()).device
        log_std = policy.log_deviation
        self._std = None if log_std is None else log_std.detach().exp().cpu().numpy()

    def begin(self, state: Playing) -> Any:
        return self._policy.network.memory(state.count)

    def choose(self, state: Playing, rows: Array) -> Array:
        inputs = torch.as_tensor(state.inputs.take(rows, 0), device=self._device)
        places = torch.as_tensor(rows, device=self._device)
        step = self._policy.network.step(self._policy.normalised(inputs), state.memory, places)
        outputs: Array = step.float().cpu().numpy()
        if self._std is not None:
            if self._sample:
                outputs += self._std * draws.normals(state.randomness, rows, outputs.shape[1])
            return outputs
        if not self._sample:
            return np.asarray(outputs.argmax(axis=1))
        return draws.softmax_choices(state.randomness, rows, outputs)
