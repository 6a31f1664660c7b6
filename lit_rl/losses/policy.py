"""Losses of stochastic policies. Axes: B episodes, T steps, A actions.

`mask` [B, T] is true at the steps that were taken; what stands at the others has no effect.
Actions that are not available have the log-probability -inf.
"""

import math

import torch
from torch import Tensor


def log_likelihood(log_probs: Tensor, actions: Tensor, mask: Tensor) -> Tensor:
    """Return the log-likelihood [B] of `actions` [B, T] under `log_probs` [B, T, A]."""
    return _chosen(log_probs, actions, mask).sum(dim=1)


def policy_gradient_loss(
    log_probs: Tensor, actions: Tensor, advantages: Tensor, mask: Tensor
) -> Tensor:
    """Return the REINFORCE loss [B] (Williams, 1992): -sum over t of log pi(a_t) * advantage_t.

    Args:
        log_probs: [B, T, A] the policy's log-probabilities of all actions.
        actions: [B, T] the actions that were taken.
        advantages: [B, T] the returns less a baseline. No gradient flows into them.
        mask: [B, T] true at real steps.
    """
    return -(_chosen(log_probs, actions, mask) * advantages.detach().where(mask, 0)).sum(dim=1)


def policy_entropy(log_probs: Tensor, mask: Tensor) -> Tensor:
    """Return the entropy [B] of the log-probabilities `log_probs` [B, T, A], summed over steps."""
    finite = log_probs.where(mask[..., None] & log_probs.isfinite(), 0)
    return -(finite.exp() * finite).sum(dim=(1, 2))


def surrogate_loss(log_ratios: Tensor, advantages: Tensor) -> Tensor:
    """Return the importance-weighted policy loss [B, T]: -ratio * advantage.

    Where the ratio is 1, its gradient is that of REINFORCE.

    Args:
        log_ratios: [B, T] log pi(a_t) under the present policy, less that under the one that acted.
        advantages: [B, T] the actions' advantages. No gradient flows into them.
    """
    return -log_ratios.exp() * advantages.detach()


def clipped_surrogate_loss(log_ratios: Tensor, advantages: Tensor, clip: float) -> Tensor:
    """Return PPO's policy loss [B, T] (https://arxiv.org/abs/1707.06347).

    It is -min(ratio * advantage, clamp(ratio, 1 - clip, 1 + clip) * advantage).

    Args:
        log_ratios: [B, T] log pi(a_t) under the present policy, less that under the one that acted.
        advantages: [B, T] the actions' advantages. No gradient flows into them.
        clip: The clip range, epsilon.
    """
    ratios, advantages = log_ratios.exp(), advantages.detach()
    return -torch.minimum(ratios * advantages, ratios.clamp(1 - clip, 1 + clip) * advantages)


def sampled_kl(log_ratios: Tensor) -> Tensor:
    """Return ratio - 1 - log ratio [B, T], for `log_ratios` [B, T] as in `surrogate_loss`.

    It is never negative, and its mean estimates KL(the policy that acted || the present one).
    """
    return log_ratios.expm1() - log_ratios


def self_imitation_loss(log_probs: Tensor, returns: Tensor, values: Tensor) -> Tensor:
    """Return the loss [B] of self-imitation learning (https://arxiv.org/abs/1806.05635).

    A step teaches only as far as its return beat the present value: -log pi * gain + gain^2 / 2.

    Args:
        log_probs: [B] of actions that were taken earlier.
        returns: [B] what followed them.
        values: [B] the present estimates for their states.
    """
    gains = (returns - values).clamp(min=0)
    return -log_probs * gains.detach() + gains.square() / 2


def mixture_weights(log_policy: Tensor, log_replay: Tensor, share: float) -> Tensor:
    """Return importance weights [B] for a batch that mixes on-policy and replayed episodes.

    They have a mean of 1, and are in proportion to 1 / (1 - share + share * q / pi).

    Args:
        log_policy: [B] log pi, each whole episode's log-probability under the policy.
        log_replay: [B] log q, its log-probability of being replayed.
        share: The fraction of the batch that was replayed, above 0 and below 1.
    """
    ratios = math.log(share) + log_replay - log_policy.detach()
    mixed = torch.logaddexp(ratios, ratios.new_tensor(math.log1p(-share)))
    return len(mixed) * (-mixed).softmax(dim=0)


def _chosen(log_probs: Tensor, actions: Tensor, mask: Tensor) -> Tensor:
    return log_probs.gather(-1, actions[..., None])[..., 0].where(mask, 0)
