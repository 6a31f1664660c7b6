"""Temporal-difference errors.

`_tm1` marks the state that was acted in, `_t` the state to bootstrap from, n steps later.
`discount_t` is gamma^n, or 0 if the episode terminated. Axes: B batch, C candidate actions.
Actions that are not available have the value -inf.
"""

import torch
from torch import Tensor


def q_learning(qa_tm1: Tensor, r_t: Tensor, discount_t: Tensor, q_t: Tensor) -> Tensor:
    """The error against the best next value (Watkins, 1989).

    Args:
        qa_tm1: [B] value of the action taken.
        r_t: [B] discounted sum of the n rewards.
        discount_t: [B]
        q_t: [B, C]; or [B, S, C] for an action in S slots, whose value is the slots' mean.

    Returns:
        [B] target minus `qa_tm1`. No gradient flows into the target.
    """
    return double_q_learning(qa_tm1, r_t, discount_t, q_t, q_t)


def double_q_learning(
    qa_tm1: Tensor, r_t: Tensor, discount_t: Tensor, q_t_value: Tensor, q_t_selector: Tensor
) -> Tensor:
    """As `q_learning`, but `q_t_selector` [B, C] picks the action that `q_t_value` [B, C] values
    (van Hasselt et al., 2016)."""
    if (
        not qa_tm1.shape == r_t.shape == discount_t.shape == q_t_value.shape[:1]
        or q_t_value.dim() < 2
    ):
        shapes = [tuple(tensor.shape) for tensor in (qa_tm1, r_t, discount_t, q_t_value)]
        raise ValueError(f"expected shapes [B], [B], [B] and [B, C], not {shapes}")
    v_t = q_t_value.gather(-1, q_t_selector.argmax(-1, keepdim=True)).flatten(1).mean(dim=1)
    # A terminal state may have no action at all, and 0 * -inf is not 0.
    target = r_t + torch.where(discount_t == 0, 0.0, discount_t * v_t)
    return target.detach() - qa_tm1


def huber(error: Tensor, delta: float = 1.0) -> Tensor:
    """Quadratic up to `delta`, linear beyond. Any shape in, the same shape out."""
    zeros = torch.zeros_like(error)
    return torch.nn.functional.huber_loss(error, zeros, reduction="none", delta=delta)
