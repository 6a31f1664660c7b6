"""From episodes to replay items."""

import numpy as np

from lit_rl.core.errors import UserError, did_you_mean, require
from lit_rl.core.protocols import Adder
from lit_rl.core.records import Array, Columns, Episode


class NStepAdder(Adder):
    """One n-step transition for every step of an episode.

    The columns are `view_tm1`, `action`, `reward` (the discounted sum), `discount` and `view_t`.
    The discount is gamma^k for a transition of k steps. It is 0 only where the episode terminated:
    one that a step limit cut short still bootstraps from its true last observation.

    Args:
        gamma: The discount of one step.
        n: The most steps in a transition.
        rewards: The weight of each reward part. By default, the part `score` alone.
        stop_at_exploration: End a transition before an action that was not greedy, so that its
            rewards are those of the greedy policy.
    """

    def __init__(
        self,
        gamma: float = 0.9,
        n: int = 1,
        rewards: dict[str, float] | None = None,
        stop_at_exploration: bool = False,
    ) -> None:
        require(0 <= gamma <= 1, f"gamma must be from 0 to 1, not {gamma}")
        require(n >= 1, f"n must be at least 1, not {n}")
        self.gamma, self.n, self.stop_at_exploration = gamma, n, stop_at_exploration
        self.rewards = {"score": 1.0} if rewards is None else dict(rewards)

    def __call__(self, episode: Episode) -> Columns:
        assert episode.views is not None, "the actor kept no views to learn from"
        length = episode.length
        reward = self._weighted_reward(episode)
        may_follow = (
            episode.choices["greedy"] if self.stop_at_exploration else np.ones(length, bool)
        )
        total, steps = reward.copy(), np.ones(length, int)
        growing = np.ones(length, bool)
        for k in range(1, min(self.n, length)):
            growing = growing[:-1] & may_follow[k:]  # [T - k]
            total[:-k] += growing * self.gamma**k * reward[k:]
            steps[:-k] += growing
        end = np.arange(length) + steps
        discount = self.gamma**steps * ~((end == length) & episode.terminated)
        return {
            "view_tm1": episode.views[:-1],
            "action": episode.choices["action"],
            "reward": total.astype(np.float32),
            "discount": discount.astype(np.float32),
            "view_t": episode.views[end],
        }

    def _weighted_reward(self, episode: Episode) -> Array:
        reward = np.zeros(episode.length)
        for part, weight in self.rewards.items():
            if part not in episode.rewards:
                raise UserError(
                    f"there is no reward part {part!r}, only {', '.join(episode.rewards)}"
                    + did_you_mean(part, episode.rewards)
                )
            reward += weight * episode.rewards[part]
        return reward
