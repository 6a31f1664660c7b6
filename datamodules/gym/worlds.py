"""Any datamodule's world as one Gymnasium environment."""

import pkgutil
import string
from collections.abc import Sequence
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces

from lit_rl.core.errors import require
from lit_rl.core.layout import Layout
from lit_rl.core.records import Info, Step, TextObservation, outcome_of
from lit_rl.core.splits import SPLITS, Split
from lit_rl.systems.mapo.types import Choice

WORLDS = {
    "lit_rl/Cooking-v1": "lit_rl.datamodules.cooking.CookingData",
    "lit_rl/Qait-v1": "lit_rl.datamodules.qait.QaitData",
    "lit_rl/Imrc-v1": "lit_rl.datamodules.imrc.ImrcData",
    "lit_rl/Bf-v1": "lit_rl.datamodules.bf.BfData",
    "lit_rl/Tables-v1": "lit_rl.datamodules.tables.TableData",
    "lit_rl/Alfworld-v1": "lit_rl.datamodules.alfworld.games.AlfworldGames",
    "lit_rl/TextWorld-v1": "lit_rl.datamodules.textworld.TextWorldData",
    "lit_rl/Express-v1": "lit_rl.datamodules.java.ExpressData",
    "lit_rl/ScienceWorld-v1": "lit_rl.datamodules.java.ScienceWorldData",
}
"""By its id, each text world's datamodule. The version is that of its engine."""

_RESEEDED = {
    "lit_rl/Navigation-v1": "lit_rl.datamodules.navigation.NavigationData",
    "lit_rl/Minicraft-v1": "lit_rl.datamodules.minicraft.MinicraftData",
}
NUMERIC_WORLDS = {"lit_rl/Trials-v1": "lit_rl.datamodules.control.TrialData", **_RESEEDED}
SKETCH_WORLDS = {
    "lit_rl/Craft-v1": "craft",
    "lit_rl/CraftExtended-v1": "extended",
    "lit_rl/Maze-v1": "maze",
}


_ROW = np.zeros(1, int)


def register_worlds() -> None:
    for kind, worlds in (("WorldEnv", WORLDS), ("NumericWorldEnv", NUMERIC_WORLDS)):
        for name, data in worlds.items():
            options = {"data": data, "reseed": name in _RESEEDED}
            gymnasium.register(name, f"{__name__}:{kind}", kwargs=options)
    for name, world in SKETCH_WORLDS.items():
        entry = "lit_rl.datamodules.craft.factory:SketchGymEnv"
        gymnasium.register(name, entry, kwargs={"world": world})


class AnyText(spaces.Text):
    """Holds every string, whatever its script. Its samples are short and ASCII."""

    def __init__(self) -> None:
        super().__init__(40, min_length=0, charset=string.ascii_lowercase + " ")

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    @property
    def is_np_flattenable(self) -> bool:
        return False


class WorldEnv(gymnasium.Env[Any, Any]):
    """An observation is `text` and `goal`, an action is any text, and the reward is the score.

    `reset` draws a task by the seed, or takes number `options["task"]` of `tasks`.

    Args:
        data: The class path of a datamodule.
        split: The tasks to play. Only `train` has the step limit of training.
        labels: The help to put into `info`, such as `admissible_commands`.
        reseed: Give the task a new seed at each reset, in a world whose tasks have many episodes.
        options: The datamodule's own.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["ansi"], "render_fps": 1}  # type: ignore[misc]

    def __init__(
        self,
        data: str,
        split: Split = "train",
        labels: Sequence[str] = (),
        render_mode: str | None = None,
        reseed: bool = False,
        **options: Any,
    ) -> None:
        require(split in SPLITS, f"split must be one of {', '.join(SPLITS)}, not {split}")
        self._world = world = pkgutil.resolve_name(data)(**options)
        self.tasks, self._env = world.tasks(split), world.make_env(training=split == "train")
        self._labels, self.render_mode, self._reseed = tuple(labels), render_mode, reseed
        self.observation_space, self.action_space = self._spaces()
        self._text, self._is_over = "", True

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        super().reset(seed=seed)
        number, count = (options or {}).get("task"), len(self.tasks)
        require(number is None or 0 <= number < count, f"this split lists {count} tasks, from 0")
        if count:
            self._task = self.tasks[self.np_random.integers(count) if number is None else number]
        else:  # Its training tasks are endless.
            (self._task,) = self._world.task_source().sample(1, self.np_random)
        if self._reseed:
            self._task = self._task._replace(seed=int(self.np_random.integers(2**60)))
        self._is_over = False
        return self._unpack(self._env.reset([self._task], self._labels))

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        require(not self._is_over, "no episode is under way: call reset")
        step = self._env.step(_ROW, [action])
        observation, info = self._unpack(step)
        info["rewards"] = {name: float(part[0]) for name, part in step.rewards.items()}
        terminated, truncated = bool(step.terminated[0]), bool(step.truncated[0])
        if terminated or truncated:
            info["outcome"], self._is_over = outcome_of(self._env.outcomes(), 0), True
        return observation, info["rewards"]["score"], terminated, truncated, info

    def render(self) -> Any:
        return self._text if self.render_mode == "ansi" else None

    def close(self) -> None:
        self._is_over = True
        self._world.teardown("predict")

    def _spaces(self) -> tuple[Any, Any]:
        return spaces.Dict({"text": AnyText(), "goal": AnyText()}), AnyText()

    def _unpack(self, step: Step) -> tuple[Any, Info]:
        seen: TextObservation | Choice = step.observations[0]
        self._text, observation = seen.text, {"text": seen.text, "goal": seen.goal}
        rest = {name: value for name, value in seen._asdict().items() if name not in observation}
        info = {"task": self._task.id, **rest}
        return observation, info | {name: column[0] for name, column in step.labels.items()}


class NumericWorldEnv(WorldEnv):
    """A control world as a Gymnasium environment of vectors. An episode is a whole trial."""

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        if isinstance(space := self.action_space, spaces.Discrete):
            require(space.contains(action), f"the action {action!r} is not in {space}")
        else:
            require(np.shape(action) == space.shape, f"an action's shape must be {space.shape}")
        return super().step(action)

    def _spaces(self) -> tuple[Any, Any]:
        layout, most = Layout.of(self._world.spec), float(np.finfo(np.float32).max)
        inputs, count = spaces.Box(-most, most, (layout.width,)), layout.actions
        return inputs, spaces.Box(-1, 1, (count,)) if layout.continuous else spaces.Discrete(count)

    def _unpack(self, step: Step) -> tuple[Any, Info]:
        self._text = str(step.observations[0])
        labels = {name: column[0] for name, column in step.labels.items()}
        return step.observations[0], {"task": self._task.id} | labels
