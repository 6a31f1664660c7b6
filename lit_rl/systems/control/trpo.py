"""TRPO. Axis: P, all the policy's weights."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.distributions import Distribution, kl_divergence

from lit_rl.core.errors import require, require_finite
from lit_rl.core.records import Spec
from lit_rl.loop import ranks
from lit_rl.losses import masked_mean, surrogate_loss
from lit_rl.systems.control.base import OnPolicyAgent, Steps
from lit_rl.systems.control.policy import VectorPolicy

_SHRINK, _BACKTRACKS = 0.8, 15


class TRPO(OnPolicyAgent):
    """Trust region policy optimisation (https://arxiv.org/abs/1502.05477), over vectors.

    A line search shortens the natural gradient step until it lowers the surrogate loss within the
    KL limit. The optimiser moves only the baseline.

    Args:
        max_kl: The limit on the mean KL divergence from the policy that played.
        iterations: The most iterations of the conjugate gradient method.
        damping: The constant that is added to the diagonal of the Fisher matrix.
        fisher_share: The fraction of a batch that this matrix is estimated from.
        passes: The number of the baseline's epochs over each batch.
        minibatch_size: The steps in each of the baseline's minibatches, roughly.
    """

    def __init__(
        self,
        spec: Spec,
        max_kl: float = 0.01,
        iterations: int = 10,
        damping: float = 0.01,
        fisher_share: float = 1.0,
        passes: int = 5,
        minibatch_size: int = 256,
        **kwargs: Any,
    ) -> None:
        super().__init__(spec, **kwargs)
        require(
            isinstance(self.policy, VectorPolicy), "TRPO needs a numeric world: on text, use PPO"
        )
        require(
            max_kl > 0 and damping > 0 and min(iterations, passes, minibatch_size) > 0,
            "max_kl, iterations, damping, passes and minibatch_size must be positive",
        )
        require(0 < fisher_share <= 1, "fisher_share must be above 0 and at most 1")
        self.max_kl, self.iterations, self.damping = max_kl, iterations, damping
        self.fisher_share, self.passes, self.minibatch_size = fisher_share, passes, minibatch_size

    def improve(self, steps: Steps) -> None:
        with torch.backends.cudnn.flags(enabled=False):  # Its GRU has no second derivative.
            self._step_policy(steps)
        if next(self.baseline.parameters(), None) is None:
            return
        for batch in self.minibatches(steps, self.passes, self.minibatch_size):
            inputs, features = batch.observations, batch.observations[..., :0]
            if self.baseline.reads_features:
                with torch.no_grad():
                    features = self.policy.evaluate_actions(inputs, batch.actions).features
            loss = masked_mean(
                self.baseline.loss(inputs, features, batch.value_targets), batch.mask
            )
            self.descend(self.value_weight * loss)
            self.record(value_loss=loss)

    def _loss_and_kl(self, steps: Steps, played: Distribution) -> tuple[Tensor, Tensor]:
        now = self.policy.evaluate_actions(steps.observations, steps.actions)
        log_ratios = (now.log_probs - steps.log_probs).where(steps.mask, 0)
        bonus = self.entropy_weight.at(self.progress) * now.entropy()
        loss = masked_mean(surrogate_loss(log_ratios, steps.advantages) - bonus, steps.mask)
        return loss, masked_mean(kl_divergence(played, now.distribution()), steps.mask)

    def _step_policy(self, steps: Steps) -> None:
        played = self._distribution(steps)
        before, gradient = self._loss_and_gradient(steps, played)
        require_finite("the loss", before, gradient.norm().item())
        fisher_times = self._fisher(steps)
        direction = conjugate_gradient(fisher_times, -gradient, self.iterations)
        step = direction * (2 * self.max_kl / (direction @ fisher_times(direction) + 1e-12)).sqrt()
        after, divergence = self._search(step, before, lambda: self._loss_and_kl(steps, played))
        self.record(policy_loss=before, loss_change=after - before, kl=divergence)

    @torch.no_grad()
    def _distribution(self, steps: Steps) -> Distribution:
        return self.policy.evaluate_actions(steps.observations, steps.actions).distribution()

    def _loss_and_gradient(self, steps: Steps, played: Distribution) -> tuple[float, Tensor]:
        loss = self._loss_and_kl(steps, played)[0]
        return self._mean(loss.detach()).item(), self._mean(self._gradient(loss))

    def _fisher(self, steps: Steps) -> Callable[[Tensor], Tensor]:
        """The product of the damped Fisher matrix, the divergence's Hessian, and a vector [P]."""
        rows = torch.randperm(len(steps.mask))[: math.ceil(self.fisher_share * len(steps.mask))]
        steps = steps.select(rows)
        kl = self._loss_and_kl(steps, self._distribution(steps))[1]
        gradient = self._gradient(kl, create_graph=True)
        return lambda vector: self._mean(self._gradient(gradient @ vector)) + self.damping * vector

    @torch.no_grad()
    def _search(
        self, step: Tensor, before: float, measure: Callable[[], tuple[Tensor, Tensor]]
    ) -> list[float]:
        """The loss and the divergence where it stops. If no length will do, nothing changes."""
        start = nn.utils.parameters_to_vector(self.policy.parameters())
        for attempt in range(_BACKTRACKS):
            _assign(self.policy.parameters(), start + _SHRINK**attempt * step)
            loss, kl = self._mean(torch.stack(measure())).tolist()
            if loss < before and kl <= self.max_kl:
                return [loss, kl]
        _assign(self.policy.parameters(), start)
        return [before, 0.0]

    def _gradient(self, value: Tensor, create_graph: bool = False) -> Tensor:
        """[P]"""
        parts = torch.autograd.grad(
            value, [*self.policy.parameters()], None, True, create_graph, materialize_grads=True
        )
        return torch.cat([part.flatten() for part in parts])

    def _mean(self, local: Tensor) -> Tensor:
        return ranks.mean_tensor(self.attached_trainer, local)


def conjugate_gradient(times: Callable[[Tensor], Tensor], wanted: Tensor, steps: int) -> Tensor:
    """[P] the x for which `times(x)`, a positive definite product, is about `wanted` [P]."""
    solution, residual, direction = torch.zeros_like(wanted), wanted, wanted
    size = first = residual @ residual
    for _ in range(steps):
        if size <= 1e-10 * first:
            break
        product = times(direction)
        length = size / (direction @ product)
        solution, residual = solution + length * direction, residual - length * product
        size, earlier = residual @ residual, size
        direction = residual + size / earlier * direction
    return solution


def _assign(parameters: Iterable[nn.Parameter], vector: Tensor) -> None:
    """In place. Torch's `vector_to_parameters` would make them all views of one tensor."""
    for parameter in parameters:
        parameter.copy_(vector[: parameter.numel()].view_as(parameter))
        vector = vector[parameter.numel() :]
