"""Pure, batched losses. They take tensors and return one value an example; agents reduce them."""

from lit_rl.losses.categorical import categorical_td_loss, chosen_distribution
from lit_rl.losses.groups import group_advantages, leave_one_out_advantages, step_group_advantages
from lit_rl.losses.policy import (
    clipped_surrogate_loss,
    log_likelihood,
    mixture_weights,
    policy_entropy,
    policy_gradient_loss,
    sampled_kl,
    self_imitation_loss,
    surrogate_loss,
)
from lit_rl.losses.programs import memory_loss, memory_weight, sample_loss
from lit_rl.losses.returns import (
    discounted_returns,
    generalised_advantages,
    masked_mean,
    standardised,
)
from lit_rl.losses.td import chosen_value, huber, q_learning, td_learning

__all__ = [
    "categorical_td_loss",
    "chosen_distribution",
    "chosen_value",
    "clipped_surrogate_loss",
    "discounted_returns",
    "generalised_advantages",
    "group_advantages",
    "huber",
    "leave_one_out_advantages",
    "log_likelihood",
    "masked_mean",
    "memory_loss",
    "memory_weight",
    "mixture_weights",
    "policy_entropy",
    "policy_gradient_loss",
    "q_learning",
    "sample_loss",
    "sampled_kl",
    "self_imitation_loss",
    "standardised",
    "step_group_advantages",
    "surrogate_loss",
    "td_learning",
]
