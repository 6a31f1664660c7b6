"""A text world as an object whose method is a tool, which is what TRL's GRPO trainer plays."""

from typing import Any

import gymnasium

from lit_rl.acting.reference import LIST
from lit_rl.core.records import Info, TextObservation
from lit_rl.text.chats import user_turn


class ToolEnv:
    """Give `partial(ToolEnv, "lit_rl/Cooking-v1")` to TRL as its `environment_factory`.

    Args:
        name: The Gymnasium id of one of our text worlds.
        listed: Show the admissible commands, which are privileged information.
        options: Those of `WorldEnv`, such as `split`, and of the world's data.
    """

    def __init__(self, name: str, listed: bool = True, **options: Any) -> None:
        self._env = gymnasium.make(name, labels=[LIST] * listed, **options)
        self._score, self._is_over, self._goal = 0.0, True, ""

    def reset(self, seed: int, **row: Any) -> str:
        """Start the task that the data set's column `seed` draws, so that a group shares one."""
        self._score, self._is_over, self._goal = 0.0, False, ""
        return self._turn(*self._env.reset(seed=seed))

    def act(self, command: str) -> str:
        """Type one command in the game.

        Args:
            command: What to type, such as "go north".

        Returns:
            The game's reply.
        """
        if self._is_over:
            return "The game is over."
        seen, reward, terminated, truncated, info = self._env.step(str(command))
        self._score, self._is_over = self._score + float(reward), terminated or truncated
        return (
            self._turn(seen, {}) + "\nThe game is over."
            if self._is_over
            else self._turn(seen, info)
        )

    def get_reward(self) -> float:
        """The points so far."""
        return self._score

    def _turn(self, seen: dict[str, str], info: Info) -> str:
        former, self._goal = self._goal, seen["goal"]
        return user_turn(TextObservation(seen["text"], self._goal), info.get(LIST, ()), former)
