"""The sketch worlds as Gymnasium environments, and a factory of them."""

from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces

from lit_rl.core.errors import UserError, require
from lit_rl.core.records import Info, Step, Task

from .cookbook import check_known
from .engine import ACTIONS, Scene, dense
from .env import SketchEnv
from .pictures import picture
from .sketches import Sketch, find_sketch
from .world import SketchWorld, WorldName

_ROW = np.zeros(1, int)
_DIFFICULTIES = {1: slice(0, 4), 2: slice(4, 8), 3: slice(8, None)}


class SketchGymEnv(gymnasium.Env[Info, Any]):
    """Has the five actions of the world, and ends as soon as the goal is held.

    An observation is the dense `features` and the number of the `task`. `reset` takes the options
    `task` (its name or its goal) and `difficulty`; without them, it draws a training task.

    Difficulties 1, 2 and 3 are the file's first four tasks, the next four, and the rest.

    Args:
        world: Its name, or one that has been read.
        task: The one that a reset without options gives.
        layout: The seed of the one that every reset gives.
        max_steps: Episodes are truncated there.
        options: `recipes`, `hints` and the other options of a world.
    """

    metadata: ClassVar[Info] = {"render_modes": ["rgb_array"], "render_fps": 4}  # type: ignore[misc]

    def __init__(
        self,
        world: WorldName | SketchWorld = "craft",
        task: str | None = None,
        layout: int | None = None,
        max_steps: int = 100,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.world = world if isinstance(world, SketchWorld) else SketchWorld(world, **options)
        self._task = None if task is None else find_sketch(task, self.world.sketches, "task").task
        require(layout is None or type(layout) is int, f"layout must be a seed, not {layout!r}")
        self._env = SketchEnv(self.world, max_steps, ends_at_goal=True)
        self._layout, self.render_mode, self._is_over = layout, render_mode, True
        self.scene: Scene | None = None
        features = spaces.Box(0, np.finfo(np.float32).max, (self.world.features,))
        seen: Any = {"features": features, "task": spaces.Discrete(len(self.world.sketches))}
        self.observation_space, self.action_space = spaces.Dict(seen), spaces.Discrete(len(ACTIONS))

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Info, Info]:
        super().reset(seed=seed)
        for name in options or ():
            check_known("reset", "option", name, ("task", "difficulty"))
        self._sketch = _choose(self.world, self.np_random, **options or {"task": self._task})
        layout = int(self.np_random.integers(2**62)) if self._layout is None else self._layout
        self._is_over = False
        return self._unpack(self._env.reset([Task("", layout, self._sketch.task)], ["scene"]))

    def step(self, action: Any) -> tuple[Info, float, bool, bool, Info]:
        require(not self._is_over, "no episode is under way: call reset")
        require(self.action_space.contains(action), f"the action {action!r} is not 0 to 4")
        step = self._env.step(_ROW, [int(action)])
        (observation, info), terminated = self._unpack(step), bool(step.terminated[0])
        truncated, reward = bool(step.truncated[0]), float(step.rewards["score"][0])
        self._is_over = terminated or truncated
        return observation, reward, terminated, truncated, info | {"success": terminated}

    def render(self) -> Any:
        if self.scene is None:
            raise UserError("there is nothing to draw yet: call reset")
        return np.asarray(picture(self.scene, self._sketch.task)) if self.render_mode else None

    def _unpack(self, step: Step) -> tuple[Info, Info]:
        self.scene = scene = step.labels["scene"][0]
        features = dense(step.observations[0], self.world.features)
        info = {"task": self._sketch.task, "sketch": tuple(map(str, self._sketch.symbols))}
        number = np.int64(self.world.sketches.index(self._sketch))
        return {"features": features, "task": number}, info | {"inventory": scene.inventory}


class EnvironmentFactory:
    """Makes Gymnasium environments that each keep one task and one layout, which `reset` replays.

    `EnvironmentFactory("extended").sample("axe")` makes one. With no task, `sample` draws one, of a
    `difficulty` if given: 1 for the file's first four tasks, 2 for the next four, 3 for the rest.

    Args:
        world: The name of the world.
        max_steps: Episodes are truncated after this many steps.
        seed: The seed of the tasks and the layouts that it draws.
        reuse_layouts: Whether all environments of a task have the same layout.
        render_mode: The environments' render mode, `rgb_array` or None.
        options: `recipes`, `hints` and the other options of a world, as in `SketchData`.
    """

    def __init__(
        self,
        world: WorldName = "craft",
        max_steps: int = 100,
        seed: int = 0,
        reuse_layouts: bool = False,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.world, self._rng = SketchWorld(world, **options), np.random.default_rng(seed)
        self._max_steps, self._render_mode, self._reuses = max_steps, render_mode, reuse_layouts
        self._layouts: dict[str, int] = {}

    def sample(self, task: str | None = None, difficulty: int | None = None) -> SketchGymEnv:
        name = _choose(self.world, self._rng, task, difficulty).task
        if not (self._reuses and name in self._layouts):
            self._layouts[name] = int(self._rng.integers(2**62))
        layout = self._layouts[name]
        return SketchGymEnv(self.world, name, layout, self._max_steps, self._render_mode)


def _choose(
    world: SketchWorld,
    rng: np.random.Generator,
    task: str | None = None,
    difficulty: int | None = None,
) -> Sketch:
    """Difficulties 1, 2 and 3 are the file's first four tasks, the next four, and the rest."""
    if task is not None:
        return find_sketch(task, world.sketches, "task")
    require(difficulty in (None, *_DIFFICULTIES), f"difficulty must be 1, 2 or 3, not {difficulty}")
    listed = world.sketches[_DIFFICULTIES[difficulty]] if difficulty else world.sketches
    among = [sketch for sketch in listed if not sketch.is_held_out]
    require(bool(among), "this world has no such training task")
    return among[rng.integers(len(among))]
