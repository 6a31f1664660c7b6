"""Losses of stochastic policies. Axes: B episodes, T steps, A actions.

`mask` [B, T] is true at the steps that were taken; what stands at the others has no effect.
Actions that are not available have the log-probability -inf.
"""

import math

import torch
from torch import Tensor


def log_likelihood(log_probs: Tensor, actions: Tensor, mask: Tensor) -> Tensor:
    """[B] of `actions` [B, T] under `log_probs` [B, T, A]."""
    return _chosen(log_probs, actions, mask).sum(dim=1)


def policy_gradient_loss(
    log_probs: Tensor, actions: Tensor, advantages: Tensor, mask: Tensor
) -> Tensor:
    """[B] REINFORCE (Williams, 1992), summed over steps. `advantages` [B, T] get no gradient."""
    return -(_chosen(log_probs, actions, mask) * advantages.detach().where(mask, 0)).sum(dim=1)


def policy_entropy(log_probs: Tensor, mask: Tensor) -> Tensor:
    """[B] of `log_probs` [B, T, A], summed over steps."""
    finite = log_probs.where(mask[..., None] & log_probs.isfinite(), 0)
    return -(finite.exp() * finite).sum(dim=(1, 2))


def surrogate_loss(log_ratios: Tensor, advantages: Tensor) -> Tensor:
    """[B, T], from the logs of the actions' present chances over those when they were played.

    Where the two are equal, its gradient is REINFORCE's.
    """
    return -log_ratios.exp() * advantages.detach()


def clipped_surrogate_loss(log_ratios: Tensor, advantages: Tensor, clip: float) -> Tensor:
    """[B, T] PPO's (Schulman et al., 2017)."""
    ratios, advantages = log_ratios.exp(), advantages.detach()
    return -torch.minimum(ratios * advantages, ratios.clamp(1 - clip, 1 + clip) * advantages)


def sampled_kl(log_ratios: Tensor) -> Tensor:
    """[B, T], never negative. Its mean estimates KL(the policy that played || the present one)."""
    return log_ratios.expm1() - log_ratios


def mixture_weights(log_policy: Tensor, log_replay: Tensor, share: float) -> Tensor:
    """[B] importance weights with a mean of 1, for episodes of which `share` were replayed.

    They are in proportion to 1 / (1 - share + share * q / pi).

    Args:
        log_policy: [B] log pi, of each whole episode.
        log_replay: [B] log q, its chance of being replayed.
        share: Above 0 and below 1.
    """
    ratios = math.log(share) + log_replay - log_policy.detach()
    mixed = torch.logaddexp(ratios, ratios.new_tensor(math.log1p(-share)))
    return len(mixed) * (-mixed).softmax(dim=0)


def _chosen(log_probs: Tensor, actions: Tensor, mask: Tensor) -> Tensor:
    return log_probs.gather(-1, actions[..., None])[..., 0].where(mask, 0)
