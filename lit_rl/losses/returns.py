"""Returns and advantages. Axes: B episodes or trials, T steps.

`mask` [B, T] is true at the steps that were taken, which come first. What stands at the others has
no effect, and the results there are 0.
"""

import torch
from torch import Tensor, nn


def discounted_returns(
    rewards: Tensor, mask: Tensor, gamma: float, last_values: Tensor | None = None
) -> Tensor:
    """Return the discounted returns [B, T]: G_t = r_t + gamma * G_(t+1).

    Args:
        rewards: [B, T] the reward of each step.
        mask: [B, T] true at real steps.
        gamma: The discount of one step.
        last_values: [B] the value to bootstrap from after the last step. By default it is 0.
    """
    if last_values is not None:
        rewards = rewards + gamma * _after_last(last_values, mask)
    sums, span = rewards.where(mask, 0), 1
    while span < sums.shape[1]:  # Each pass doubles the steps that a sum covers.
        sums = sums + gamma**span * nn.functional.pad(sums[:, span:], (0, span))
        span *= 2
    return sums


def generalised_advantages(
    rewards: Tensor,
    values: Tensor,
    mask: Tensor,
    gamma: float,
    gae_lambda: float,
    last_values: Tensor | None = None,
) -> Tensor:
    """Return generalised advantage estimates [B, T] (https://arxiv.org/abs/1506.02438).

    They sum the errors r_t + gamma * V_(t+1) - V_t, discounted by gamma * lambda.

    Args:
        rewards: [B, T] the reward of each step.
        values: [B, T] the value of the state that each step began in.
        mask: [B, T] true at real steps.
        gamma: The discount of one step.
        gae_lambda: From 0, for one-step errors, to 1, for the return less the value.
        last_values: [B] the value after the last step: 0 after a termination, and by default.
    """
    following = nn.functional.pad(values.where(mask, 0)[:, 1:], (0, 1))
    if last_values is not None:
        following = following + _after_last(last_values, mask)
    errors = rewards + gamma * following - values
    return discounted_returns(errors, mask, gamma * gae_lambda)


def masked_mean(values: Tensor, mask: Tensor | None) -> Tensor:
    """Return the scalar mean of `values` where `mask`, of the same shape, is true or None."""
    return values.mean() if mask is None else values.where(mask, 0).sum() / mask.sum()


def standardised(values: Tensor, mask: Tensor) -> Tensor:
    """Return `values` [B, T] with a mean of 0 and a variance of 1 where `mask` [B, T] is true."""
    centred = (values - masked_mean(values, mask)).where(mask, 0)
    return centred / (masked_mean(centred.square(), mask).sqrt() + 1e-8)


def _after_last(values: Tensor, mask: Tensor) -> Tensor:
    """[B, T] with `values` [B] at each row's last step, and 0 elsewhere."""
    places = torch.arange(1, mask.shape[1] + 1, device=mask.device)
    return values[:, None].where(places == mask.sum(dim=1, keepdim=True), 0)
