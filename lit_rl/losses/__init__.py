"""Pure, batched losses. They take tensors and return one value an example; agents reduce them."""

from lit_rl.losses.td import double_q_learning, huber, q_learning

__all__ = ["double_q_learning", "huber", "q_learning"]
