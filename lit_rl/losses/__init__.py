"""Pure, batched losses. They take tensors and return one value an example; agents reduce them."""

from lit_rl.losses.categorical import categorical_td_loss, chosen_distribution
from lit_rl.losses.policy import (
    log_likelihood,
    mixture_weights,
    policy_entropy,
    policy_gradient_loss,
)
from lit_rl.losses.programs import memory_loss, memory_weight, sample_loss
from lit_rl.losses.td import chosen_value, huber, q_learning, td_learning

__all__ = [
    "categorical_td_loss",
    "chosen_distribution",
    "chosen_value",
    "huber",
    "log_likelihood",
    "memory_loss",
    "memory_weight",
    "mixture_weights",
    "policy_entropy",
    "policy_gradient_loss",
    "q_learning",
    "sample_loss",
    "td_learning",
]
