"""Advantages without a critic, from groups of rollouts that share a start.

Axes: N episodes or steps. `groups` [N] holds any integers; equal ones make a group.
"""

import torch
from torch import Tensor


def group_advantages(returns: Tensor, groups: Tensor, standardise: bool = True) -> Tensor:
    """Return GRPO's advantages [N] (https://arxiv.org/abs/2402.03300).

    They are the `returns` [N] less their group's mean, over its standard deviation if
    `standardise`. A group whose returns are all alike gets 0.
    """
    counts, sums = _totals(returns, groups)
    centred = returns - sums / counts
    if not standardise:
        return centred
    variances = _totals(centred.square(), groups)[1] / (counts - 1).clamp(min=1)
    return centred / (variances.sqrt() + 1e-4)


def leave_one_out_advantages(returns: Tensor, groups: Tensor) -> Tensor:
    """Return RLOO's advantages [N] (https://arxiv.org/abs/2402.14740).

    They are the `returns` [N] less the mean of the others in the group. A group of one gets 0.
    """
    counts, sums = _totals(returns, groups)
    return (returns - (sums - returns) / (counts - 1).clamp(min=1)).where(counts > 1, 0)


def step_group_advantages(returns: Tensor, groups: Tensor, anchors: Tensor) -> Tensor:
    """Return GiGPO's step-level advantages [N] (https://arxiv.org/abs/2505.10978).

    Args:
        returns: [N] each step's discounted return.
        groups: [N] the group of each step's episode.
        anchors: [N] equal for steps that were taken in the same state.
    """
    pairs = torch.unique(torch.stack([groups, anchors], dim=1), dim=0, return_inverse=True)[1]
    return group_advantages(returns, pairs)


def _totals(values: Tensor, groups: Tensor) -> tuple[Tensor, Tensor]:
    """[N] both: the size of each value's group, and its sum."""
    _, members, counts = torch.unique(groups, return_inverse=True, return_counts=True)
    return counts[members], values.new_zeros(len(counts)).index_add(0, members, values)[members]
