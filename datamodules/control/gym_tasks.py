"""Families whose tasks are Gymnasium environments, stepped one at a time."""

from collections.abc import Iterator, Mapping
from typing import Any

import gymnasium
import numpy as np

from lit_rl.acting.batching import close_all, small_seed
from lit_rl.core.errors import require
from lit_rl.core.records import Array
from lit_rl.core.splits import SPLITS

from ..gym.checked import CheckedEnv, raise_from, require_distinct
from ..gym.making import make_named, plain_options, versioned
from .families import Family, Moves
from .spaces import Codec

_USUAL_HORIZON = 1000


class GymFamily(Family):
    """A subclass gives `task`. Its `horizon` is by default the environment's own, or else 1,000."""

    def __init__(self, name: str, options: dict[str, Any], horizon: int | None) -> None:
        self.name, self.options, self.limit = name, options, horizon
        self._envs: list[CheckedEnv] = []
        try:
            require(
                horizon is None or horizon > 0, f"the step limit must be positive, not {horizon}"
            )
            self._plain_options = plain_options(options)
            self._renew(0, np.random.default_rng(0))
            example = self._envs[0].env
            limit = getattr(getattr(example, "spec", None), "max_episode_steps", None)
            self._codec = Codec(example, name, horizon or limit or _USUAL_HORIZON)
        except BaseException:
            self.close()
            raise
        self.layout, self._takes_any_seed = self._codec.layout, _is_built_in(example)

    @property
    def conditions(self) -> dict[str, Any]:
        return {"games": self.name, "options": self._plain_options}

    def task(self, rng: np.random.Generator, spare: Any) -> Any:
        """An environment. It may be `spare`, an earlier one that is no longer in use, or None."""
        raise NotImplementedError

    def draw(self, seeds: Array) -> None:
        self._seeds = seeds.tolist()
        self._rngs = [np.random.default_rng(seed) for seed in self._seeds]
        for row, rng in enumerate(self._rngs):
            self._renew(row, rng)
        require_distinct(self._envs[: len(seeds)])

    def reset(self, rows: Array) -> Array:
        return self._codec.observations(
            self._envs[row].reset(self._episode_seed(row))[0] for row in rows.tolist()
        )

    def step(self, rows: Array, actions: Array) -> Moves:
        results = []

        def stepped() -> Iterator[Any]:
            """Each is read before the next step, since copies may share a buffer or an info."""
            for row, action in zip(rows.tolist(), self._codec.actions(actions), strict=True):
                env = self._envs[row]
                observation, reward, terminated, truncated, info = env.step(action)
                results.append((reward, terminated, truncated, _success(env, info)))
                yield observation

        observations = self._codec.observations(stepped())
        rewards, terminated, truncated, told = zip(*results, strict=True)
        success = None if all(flag is None for flag in told) else np.array(told, bool)
        return Moves(
            observations, np.array(rewards), np.array(terminated), np.array(truncated), success
        )

    def close(self) -> None:
        close_all(self._envs)

    def _renew(self, row: int, rng: np.random.Generator) -> None:
        if row == len(self._envs):
            self._envs.append(CheckedEnv(self.task(rng, None), self.name))
        elif (env := self.task(rng, self._envs[row].env)) is not self._envs[row].env:
            self._envs[row].close()
            self._envs[row] = CheckedEnv(env, self.name)

    def _episode_seed(self, row: int) -> int:
        """A small one has the remainder of its task's, so that no two splits share it."""
        drawn, splits = int(self._rngs[row].integers(2**63)), len(SPLITS)
        if self._takes_any_seed:
            return drawn
        return small_seed(drawn * splits + self._seeds[row] % splits)


def _is_built_in(env: Any) -> bool:
    """Whether it and all its wrappers are Gymnasium's own code, or ours."""
    is_known = type(env).__module__.startswith(("gymnasium.", __name__))
    return is_known and (not isinstance(env, gymnasium.Wrapper) or _is_built_in(env.env))


def _success(env: CheckedEnv, info: Mapping[str, Any]) -> bool | None:
    told = info.get("success", info.get("is_success"))
    return None if told is None else env.flag(told, "info['success']")


class OneEnvironment(GymFamily):
    """Its tasks differ only in the seed of `reset`."""

    def __init__(self, name: str, options: dict[str, Any], horizon: int | None) -> None:
        super().__init__(versioned(name), options, horizon)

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
        self._sampler = make_named(str(sampler), options or {})
        super().__init__(str(sampler), options or {}, horizon)

    def task(self, rng: np.random.Generator, spare: Any) -> Any:
        require(hasattr(self._sampler, "sample"), f"{self.name} has no method sample(rng)")
        try:
            return self._sampler.sample(rng)
        except (Exception, SystemExit) as error:
            raise_from(error, f"sample of {self.name}")

    def draw(self, seeds: Array) -> None:
        super().draw(seeds)
        is_alike = all(self._codec.fits(checked.env) for checked in self._envs)
        require(is_alike, f"{self.name} gave tasks whose spaces differ")

    def close(self) -> None:
        super().close()
        close_all([self._sampler])
        self._sampler = None


class HalfCheetahSpeed(GymFamily):
    """Run at an unseen speed, which is uniform in 0 to 2. It needs the mujoco extra.

    The reward is minus the error in speed, less 0.05 times the squared action.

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
