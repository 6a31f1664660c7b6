"""A family of tasks for RL²: a prize lies at one end of a corridor, and nothing shows which."""

from typing import Any

import gymnasium
import numpy as np


class Corridor(gymnasium.Env[int, int]):
    """Start in the middle, and go left or right. Either end stops the episode."""

    def __init__(self, length: int, prize: int) -> None:
        self.length, self.prize = length, prize
        self.observation_space = gymnasium.spaces.Discrete(length)  # type: ignore[assignment]
        self.action_space = gymnasium.spaces.Discrete(2)  # type: ignore[assignment]

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        self.place = self.length // 2
        return self.place, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        self.place += 1 if action else -1
        is_won, is_over = self.place == self.prize, self.place in (0, self.length - 1)
        return self.place, float(is_won), is_over, False, {"success": is_won}


class Corridors:
    def __init__(self, length: int = 5) -> None:
        self.length = length

    def sample(self, rng: np.random.Generator) -> Corridor:
        return Corridor(self.length, prize=int(rng.choice([0, self.length - 1])))
