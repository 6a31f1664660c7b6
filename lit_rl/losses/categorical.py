"""Q-learning of distributions over returns (Bellemare et al., 2017).

The names are those of `td.py`. Axes: B batch, C candidate actions, S slots, A atoms.
"""

import torch
from torch import Tensor


def project(points: Tensor, probabilities: Tensor, support: Tensor) -> Tensor:
    """[B, A] each of `probabilities` [B, A], moved from its place in `points` [B, A] to the two
    nearest points of the evenly spaced `support` [A]."""
    places = (points.clamp(support[0], support[-1]) - support[0]) / (support[1] - support[0])
    atoms = torch.arange(len(support), device=support.device)
    shares = (1 - (places[:, :, None] - atoms).abs()).clamp(min=0)  # [B, A from, A to]
    return (probabilities[:, :, None] * shares).sum(dim=1)


def chosen_distribution(
    log_p: Tensor, action: Tensor, slot_weights: Tensor | None = None
) -> Tensor:
    """[B, A] log-probabilities for `action` [B] in `log_p` [B, C, A].

    Or for `action` [B, S] in [B, S, C, A]: the slots' mixture, even or by `slot_weights` [B, S].
    """
    index = action[..., None, None].expand(*action.shape, 1, log_p.shape[-1])
    chosen = log_p.gather(-2, index).view(len(action), -1, log_p.shape[-1])
    if slot_weights is None:
        slot_weights = torch.full_like(chosen[..., 0], 1 / chosen.shape[1])
    return (chosen + slot_weights.log()[..., None]).logsumexp(dim=1)


def categorical_td_loss(
    log_pa_tm1: Tensor, r_t: Tensor, discount_t: Tensor, log_pa_t: Tensor, support: Tensor
) -> Tensor:
    """The divergence of the taken action's distribution from the target's.

    Args:
        log_pa_tm1: [B, A] of the action taken.
        r_t: [B]
        discount_t: [B]
        log_pa_t: [B, A] of the action to bootstrap from. No gradient flows into it.
        support: [A]

    Returns:
        [B] Kullback-Leibler divergences, which also serve as priorities.
    """
    # A terminal state may have no action at all. Any distribution then gives the same target.
    p_t = torch.where(discount_t[:, None] == 0, 1 / len(support), log_pa_t.detach().exp())
    target = project(r_t[:, None] + discount_t[:, None] * support, p_t, support)
    return (torch.xlogy(target, target) - target * log_pa_tm1).sum(dim=1)
