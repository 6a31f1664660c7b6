"""The protocol between a stochastic policy and the learners that train it.

A `Policy` gives the log-probability and entropy of actions, and a `Baseline` the value of their
states. Learners only index the observations, so one learner serves vectors and commands.

Axes: B episodes or trials, T steps, D inputs, F features.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.distributions import Distribution

from lit_rl.core.protocols import Actor
from lit_rl.core.records import Array, Spec


@dataclass(frozen=True)
class RaggedObservations:
    """Tokenised observations, which are indexed and moved like a tensor [B, T]."""

    views: Array
    """[N, parts] as the actor encoded them."""
    places: Tensor
    """[B, T] each step's row in `views`, or -1 for padding."""

    def __getitem__(self, index: Any) -> "RaggedObservations":
        return RaggedObservations(self.views, self.places[index])

    def to(self, device: torch.device) -> "RaggedObservations":
        return RaggedObservations(self.views, self.places.to(device))


class Evaluation(NamedTuple):
    """What a policy now makes of steps that were played."""

    log_probs: Tensor
    """[B, T] of the actions that were taken."""
    entropy: Callable[[], Tensor]
    """[B, T]. It and `distribution` are worked out only for a learner that calls them."""
    distribution: Callable[[], Distribution]
    """Over the actions of each step, for exact divergences."""
    inputs: Tensor
    """[B, T, D] the states as vectors, for a baseline with a separate network."""
    features: Tensor
    """[B, T, F] the policy's hidden features, for a value head."""
    kl: Tensor | None = None
    """[B, T] the divergence from a reference policy, which a learner weighs by `kl_weight`."""


class Policy(nn.Module):
    """A stochastic policy. A subclass gives `actor`, `evaluate_actions` and `features`."""

    features: int
    """The width F of `Evaluation.features`."""
    is_recurrent = False
    """If so, it is evaluated on whole episodes or trials, and not on shuffled steps."""
    kl_weight = 0.0

    def actor(self, explore: bool, sample: bool) -> Actor:
        """Return the actor that samples its actions, or else takes the most probable ones."""
        raise NotImplementedError

    def evaluate_actions(self, observations: Any, actions: Tensor) -> Evaluation:
        """Evaluate `actions` [B, T, ...] at `observations` [B, T, ...] that are `normalised`."""
        raise NotImplementedError

    def normalised(self, observations: Any) -> Any:
        """Return the observations as the policy reads them. Learners call it once a batch."""
        return observations

    def update_normaliser(self, observations: Any, over_ranks: Callable[[Tensor], Tensor]) -> None:
        """Take in the raw `observations` [N, ...] of an update. `over_ranks` sums a tensor."""


class Baseline(nn.Module):
    """A state-value estimate, which a policy gradient subtracts from the return.

    It scores each batch first. Then it is `fit` to the batch's totals, and any parameters take
    gradient steps on its `loss`.

    Args:
        spec: The layout of its inputs.
        features: The width of the policy's features.
    """

    is_recurrent = False
    reads_features = True
    bootstraps = True
    """If so, its targets are lambda-returns (values plus advantages), and not plain returns."""

    def __init__(self, spec: Spec, features: int) -> None:
        super().__init__()

    def forward(self, inputs: Tensor, features: Tensor) -> Tensor:
        """Return values [B, T] for whole episodes' `inputs` [B, T, D] and `features` [B, T, F]."""
        raise NotImplementedError

    def totals_of(self, inputs: Tensor, targets: Tensor, mask: Tensor) -> Tensor:
        """Return the sufficient statistics that `fit` needs. Those of several ranks are added."""
        return targets.new_zeros(1)

    def fit(self, totals: Tensor) -> None:
        """Learn from a batch's totals, without a gradient."""

    def rescaled(self, targets: Tensor) -> Tensor:
        """Return whole episodes' `targets` [B, T] in the units that `loss` takes."""
        return targets

    def loss(self, inputs: Tensor, features: Tensor, targets: Tensor) -> Tensor:
        """Return the value loss [B, T]. Unless it is recurrent, rows may be single steps."""
        return torch.zeros_like(targets)
