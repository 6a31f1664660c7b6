"""From episodes to replay items."""

from collections.abc import Iterable

import numpy as np

from lit_rl.core.errors import UserError, did_you_mean, require
from lit_rl.core.protocols import Adder
from lit_rl.core.records import UNLISTED, Array, Columns, Episode

_PRIVILEGED_PARTS = {
    **dict.fromkeys(
        ("evidence", "settled", "guessed", "sighted", "sufficient_information", "answerable"),
        "evidence_reward",
    ),
    **dict.fromkeys(("coverage", "novelty", "valid"), "state_reward"),
}
"""Reward parts that an engine works out from what the agent cannot see."""


def reward_help(parts: Iterable[str | None]) -> frozenset[str]:
    """The privileged information that training on those reward parts uses. `score` uses none."""
    extra = (part for part in parts if part not in (None, "score"))
    return frozenset(_PRIVILEGED_PARTS.get(str(part), "shaped_reward") for part in extra)


def reward_part(episode: Episode, name: str) -> Array:
    """[T] for a name that a user gave."""
    if name not in episode.rewards:
        raise UserError(
            f"there is no reward part {name!r}, only {', '.join(episode.rewards)}"
            + did_you_mean(name, episode.rewards)
        )
    return episode.rewards[name]


class TransitionAdder(Adder):
    """What the adders of Q-learning share: how reward parts are weighed and discounted.

    A discount is 0 only where the episode terminated. One that a step limit cut short still
    bootstraps from its true last observation.

    Args:
        gamma: The discount of one step.
        rewards: The weight of each reward part. By default, the part `score` alone.
        limits: The most that a part may give in one step, once it is weighted.
    """

    def __init__(
        self,
        gamma: float = 0.9,
        rewards: dict[str, float] | None = None,
        limits: dict[str, float] | None = None,
    ) -> None:
        require(0 <= gamma <= 1, f"gamma must be from 0 to 1, not {gamma}")
        self.gamma, self.limits = gamma, dict(limits or {})
        self.rewards = {"score": 1.0} if rewards is None else dict(rewards)
        self._named = [*self.rewards, *self.limits]
        self.training_aids = reward_help(part for part, weight in self.rewards.items() if weight)

    def _parts(self, episode: Episode) -> Array:
        """[parts, T] weighted."""
        for part in self._named:
            reward_part(episode, part)
        parts = np.zeros((len(self.rewards), episode.length))
        for row, (part, weight) in zip(parts, self.rewards.items(), strict=True):
            row[:] = np.minimum(weight * episode.rewards[part], self.limits.get(part, np.inf))
        return parts


class NStepAdder(TransitionAdder):
    """An n-step transition for every step of an episode.

    The columns are `view_tm1`, `action`, `reward` (the discounted sum), `discount` (gamma^k for a
    transition of k steps) and `view_t`.

    Args:
        gamma: The discount of one step.
        n: The most steps in a transition.
        rewards: The weight of each reward part. By default, the part `score` alone.
        stop_at_exploration: End a transition before an action that was not greedy, so that its
            rewards are those of the greedy policy.
        every_length: Add the transitions of 1 to n steps, so that a sample's length is random.
        limits: The most that a part may give in one step, once it is weighted.
        gammas: The discount, within a transition, of any reward part that is not to use `gamma`.
        mark: A reward part whose sum over the episode is added as the column `mark`, so that a
            `TwoPoolBuffer` can favour whole episodes.
        needs: A reward part. Only episodes that earned some of it give transitions.
    """

    def __init__(
        self,
        gamma: float = 0.9,
        n: int = 1,
        rewards: dict[str, float] | None = None,
        stop_at_exploration: bool = False,
        every_length: bool = False,
        limits: dict[str, float] | None = None,
        gammas: dict[str, float] | None = None,
        mark: str | None = None,
        needs: str | None = None,
    ) -> None:
        super().__init__(gamma, rewards, limits)
        require(n >= 1, f"n must be at least 1, not {n}")
        self._named += gammas or {}
        self._gammas = np.array([(gammas or {}).get(part, gamma) for part in self.rewards])
        require(all(0 <= discount <= 1 for discount in self._gammas), "gammas must be from 0 to 1")
        self.n, self.stop_at_exploration, self.every_length = n, stop_at_exploration, every_length
        self.mark, self.needs = mark, needs
        self.training_aids |= reward_help([mark, needs])

    def __call__(self, episode: Episode) -> Columns:
        assert episode.views is not None, "the actor kept no views to learn from"
        if self.needs is not None and reward_part(episode, self.needs).sum() <= 0:
            return {}
        length, parts, actions = episode.length, self._parts(episode), episode.choices["action"]
        may_follow = (
            episode.choices["greedy"] if self.stop_at_exploration else np.ones(length, bool)
        )
        total, steps = np.tile(parts.sum(axis=0), (self.n, 1)), np.ones((self.n, length), int)
        growing = np.ones(length, bool)
        for k in range(1, min(self.n, length)):
            growing = growing[:-1] & may_follow[k:]  # [T - k]
            total[k:, :-k] += growing * (self._gammas**k @ parts[:, k:])
            steps[k:, :-k] += growing

        kept = np.tile(_listed(actions), (self.n, 1))  # [n, T]
        kept[:-1] &= self.every_length
        start, steps = kept.nonzero()[1], steps[kept]
        discount = self.gamma**steps * ~((start + steps == length) & episode.terminated)
        items = {
            "view_tm1": episode.views[start],
            "action": actions[start],
            "reward": total[kept].astype(np.float32),
            "discount": discount.astype(np.float32),
            "view_t": episode.views[start + steps],
        }
        if self.mark is not None:
            items["mark"] = np.full(len(start), reward_part(episode, self.mark).sum(), np.float32)
        return items


class WindowAdder(TransitionAdder):
    """Runs of 1-step transitions, for a recurrent network that starts each from a blank memory.

    The first steps of a window only warm the memory up, unless they begin the episode. Every step
    is learned from in the same number of windows, however short its episode.

    The columns are `view_tm1` [W], `action`, `reward`, `discount`, `learn` and `view_t` [W + 1],
    which begins with the first observation. A short window is filled up with its last step.

    Args:
        gamma: The discount of one step.
        length: The steps of a window.
        burn_in: How many of them only warm up.
        rewards: The weight of each reward part. By default, the part `score` alone.
        limits: The most that a part may give in one step, once it is weighted.
    """

    def __init__(
        self,
        gamma: float = 0.9,
        length: int = 8,
        burn_in: int = 4,
        rewards: dict[str, float] | None = None,
        limits: dict[str, float] | None = None,
    ) -> None:
        super().__init__(gamma, rewards, limits)
        require(0 <= burn_in < length, f"burn_in must be from 0 to length - 1, not {burn_in}")
        self.length, self.burn_in = length, burn_in

    def __call__(self, episode: Episode) -> Columns:
        assert episode.views is not None, "the actor kept no views to learn from"
        last, learned, actions = (
            episode.length - 1,
            self.length - self.burn_in,
            episode.choices["action"],
        )
        ends = np.arange(1, episode.length + learned)[:, None]
        times = np.maximum(ends - self.length, 0) + np.arange(self.length + 1)  # [windows, W + 1]
        steps = times[:, :-1]
        learn = (ends - learned <= steps) & (steps < ends) & (steps <= last)
        steps = np.minimum(steps, last)
        discount = self.gamma * ~((steps == last) & episode.terminated)
        return {
            "view_tm1": episode.views[steps],
            "action": np.maximum(actions[steps], 0),
            "reward": self._parts(episode).sum(axis=0)[steps].astype(np.float32) * learn,
            "discount": discount.astype(np.float32),
            "learn": learn & _listed(actions)[steps],
            "view_t": episode.views[np.minimum(times, episode.length)],
        }


def _listed(actions: Array) -> Array:
    """[T] for actions [T] or [T, slots]."""
    return np.asarray((actions != UNLISTED).reshape(len(actions), -1).all(axis=1))
