"""Families whose tasks are Gymnasium environments, stepped one at a time."""

from typing import Any

import gymnasium
import numpy as np

from lit_rl.core.errors import NotFiniteError, UserError, require
from lit_rl.core.records import Array

from ..gym.making import make_named
from .families import Family, Moves
from .spaces import Codec

_USUAL_HORIZON = 1000


class GymFamily(Family):
    """A subclass gives `task`. Its `horizon` is by default the environment's own, or else 1,000."""

    def __init__(self, name: str, options: dict[str, Any], horizon: int | None) -> None:
        require(horizon is None or horizon > 0, f"the step limit must be positive, not {horizon}")
        self.name, self.options, self.limit = name, options, horizon
        example = self.task(np.random.default_rng(0), None)
        own = getattr(getattr(example, "spec", None), "max_episode_steps", None)
        self._codec = Codec(example, name, horizon or own or _USUAL_HORIZON)
        self.layout, self._envs = self._codec.layout, [example]

    @property
    def conditions(self) -> dict[str, Any]:
        return {"games": self.name, "options": self.options}

    def task(self, rng: np.random.Generator, spare: Any) -> Any:
        """An environment. It may be `spare`, an earlier one that is no longer in use, or None."""
        raise NotImplementedError

    def draw(self, seeds: Array) -> None:
        self._rngs = [np.random.default_rng(seed) for seed in seeds.tolist()]
        self._envs += [None] * (len(seeds) - len(self._envs))
        self._envs[: len(seeds)] = map(self.task, self._rngs, self._envs)

    def reset(self, rows: Array) -> Array:
        given = [
            self._envs[row].reset(seed=int(self._rngs[row].integers(2**63)))
            for row in rows.tolist()
        ]
        self._check(given, "reset", "observation", "info")
        return self._codec.observations([observation for observation, _ in given])

    def step(self, rows: Array, actions: Array) -> Moves:
        pairs = zip(rows.tolist(), self._codec.actions(actions), strict=True)
        given = [self._envs[row].step(action) for row, action in pairs]
        self._check(given, "step", "observation", "reward", "terminated", "truncated", "info")
        observations, rewards, terminated, truncated, infos = zip(*given, strict=True)
        told = [info.get("success", info.get("is_success")) for info in infos]
        return Moves(
            self._codec.observations(observations),
            self._rewards(rewards),
            np.array(terminated, bool),
            np.array(truncated, bool),
            None if all(own is None for own in told) else np.array(told, bool),
        )

    def _check(self, given: list[Any], method: str, *parts: str) -> None:
        own = given[0]
        if not (isinstance(own, tuple) and len(own) == len(parts) and isinstance(own[-1], dict)):
            raise UserError(f"{self.name}: {method} must return ({', '.join(parts)})")

    def _rewards(self, given: tuple[Any, ...]) -> Array:
        """Checked at once, before a trial's next input would carry it into the policy."""
        try:
            rewards = np.array(given, float).reshape(len(given))
        except (TypeError, ValueError) as error:
            raise UserError(f"{self.name} gave a reward that is no number") from error
        if not (is_finite := np.isfinite(rewards)).all():
            raise NotFiniteError(f"{self.name} gave the reward {given[is_finite.argmin()]}")
        return rewards


class OneEnvironment(GymFamily):
    """Its tasks differ only in the seed of `reset`."""

    def task(self, rng: np.random.Generator, spare: Any) -> Any:
        return make_named(self.name, self.options, self.limit) if spare is None else spare


class SampledTasks(GymFamily):
    """Your own family: an object whose `sample(rng)` gives a new Gymnasium environment.

    Args:
        sampler: The path of its class, such as my_tasks.Sampler. All tasks must share their spaces.
        options: The arguments of its constructor.
        horizon: Also cuts an episode off there; by default at the environment's limit, or 1,000.
    """

    def __init__(
        self,
        sampler: str | None = None,
        options: dict[str, Any] | None = None,
        horizon: int | None = None,
    ) -> None:
        require(bool(sampler), "name your sampler with --data.family.sampler module.Class")
        self._sampler, self._spaces = make_named(str(sampler), options or {}), None
        require(hasattr(self._sampler, "sample"), f"{sampler} has no method sample(rng)")
        super().__init__(str(sampler), options or {}, horizon)

    def task(self, rng: np.random.Generator, spare: Any) -> Any:
        env = self._sampler.sample(rng)
        own: Any = [getattr(env, f"{kind}_space", None) for kind in ("observation", "action")]
        self._spaces = self._spaces or own
        require(own == self._spaces, f"{self.name} gave tasks whose spaces differ")
        if spare is not env and hasattr(spare, "close"):
            spare.close()
        return env

    def draw(self, seeds: Array) -> None:
        super().draw(seeds)
        distinct = {id(env) for env in self._envs[: len(seeds)]}
        require(len(distinct) == len(seeds), f"{self.name} must give a new environment each time")


class HalfCheetahSpeed(GymFamily):
    """Run at an unseen speed, which is uniform in 0 to 2. It needs the mujoco extra.

    Args:
        horizon: The steps of an episode.
    """

    def __init__(self, horizon: int = 100) -> None:
        super().__init__("HalfCheetah-v5", {}, horizon)

    @property
    def conditions(self) -> dict[str, Any]:
        return {"games": "cheetah-speed"}

    def task(self, rng: np.random.Generator, spare: Any) -> Any:
        env = _TargetSpeed(make_named(self.name, {}).unwrapped) if spare is None else spare
        env.target = rng.uniform(0, 2)
        return env


class _TargetSpeed(gymnasium.ObservationWrapper[Any, Any, Any]):
    """Also shows the torso's centre of mass."""

    target = 0.0

    def __init__(self, env: Any) -> None:
        super().__init__(env)
        self._torso = env.data.body("torso")
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (20,), np.float64)

    def observation(self, observation: Any) -> Any:
        return np.concatenate([observation, self._torso.subtree_com])

    def step(self, action: Any) -> Any:
        observation, _, terminated, truncated, info = super().step(action)
        reward = -abs(info["x_velocity"] - self.target) - 0.05 * np.square(action).sum()
        return observation, reward, terminated, truncated, info
