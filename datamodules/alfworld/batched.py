"""A stand-in for `alfworld.agents.environment.AlfredTWEnv`, for scripts that train elsewhere."""

import os
import random
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from string import Template
from typing import Any, get_args

import numpy as np

from lit_rl.core.errors import UserError, require
from lit_rl.io.data_options import require_choice
from lit_rl.io.files import expanded

from .engine import AlfworldGame
from .files import read_folder, read_game
from .notes import Notes
from .scene import TaskType, Wording
from .search import Prior, expert_command

Infos = dict[str, list[Any]]

_PATH_KEYS = {
    "train": "data_path",
    "eval_in_distribution": "eval_id_data_path",
    "eval_out_of_distribution": "eval_ood_data_path",
}
_FIRST_SEED = 1234  # TextWorld's, so that the games come in the same order.


def get_environment(env_type: str) -> type["AlfredTWEnv"]:
    """As ALFWorld's function of this name, for its text environment."""
    require(env_type == "AlfredTWEnv", f"lit-rl plays only AlfredTWEnv, and not {env_type}")
    return AlfredTWEnv


class AlfredTWEnv:
    """Finds the games that ALFWorld's config names. `init_env` gives a batch that plays them.

    The games come in ALFWorld's order. `infos` has `won`, `admissible_commands`, `extra.gamefile`
    (at every step) and, when training by DAgger, `extra.expert_plan` from our own expert.

    Args:
        config: ALFWorld's `base_config.yaml`, parsed.
        train_eval: train, eval_in_distribution or eval_out_of_distribution.
        wording: put or move. By default a file plays in its own.

    Attributes:
        game_files: The paths of the games. Change it before `init_env` to pick some.
    """

    def __init__(
        self, config: Mapping[str, Any], train_eval: str = "train", wording: Wording | None = None
    ) -> None:
        require(train_eval in _PATH_KEYS, f"train_eval must be one of {', '.join(_PATH_KEYS)}")
        require_choice("wording", wording or "put", Wording)
        self.config, self.train_eval, self.wording = config, train_eval, wording
        self.is_training = train_eval == "train"
        variables = {"ALFWORLD_DATA": "~/.cache/alfworld", **os.environ}
        path = Template(self._option("dataset", _PATH_KEYS[train_eval])).safe_substitute(variables)
        numbers = self._option("env", "task_types")
        types = [name for n, name in enumerate(get_args(TaskType), start=1) if n in numbers]
        self._games = {
            str(file): game
            for file, game in read_folder(expanded(path)).items()
            if game and game.task_type in types
        }
        require(bool(self._games), f"{path}: holds no solvable game of the task types {numbers}")
        most = self._option("dataset", f"num_{'train' if self.is_training else 'eval'}_games")
        self.game_files = [*self._games][: most if most > 0 else None]
        self.num_games = len(self.game_files)

    def init_env(self, batch_size: int) -> "AlfredBatch":
        require(batch_size > 0, f"batch_size must be positive, not {batch_size}")
        require(len(self.game_files) > 0, "game_files is empty")
        is_dagger = self._option("general", "training_method") == "dagger"
        limit = self._option(
            "dagger" if is_dagger else "rl", "training", "max_nb_steps_per_episode"
        )
        prior = self._prior if is_dagger and self.is_training else None
        return AlfredBatch(self, batch_size, limit, prior)

    def start(self, file: str, rng: random.Random) -> AlfworldGame:
        game = self._games.get(file) or read_game(Path(file))
        is_shuffled = self.is_training and self._option("env", "domain_randomization")
        scene = game.scene.renumbered(rng) if is_shuffled else game.scene
        return AlfworldGame(scene, game.objective, self.wording or game.wording)

    @cached_property
    def _prior(self) -> Prior:
        return Prior.counted(game.scene for game in self._games.values())

    def _option(self, *keys: str) -> Any:
        value = self.config
        try:
            for key in keys:
                value = value[key]
        except (KeyError, TypeError):
            raise UserError(f"ALFWorld's config has no {'.'.join(keys)}") from None
        return value


class AlfredBatch:
    """TextWorld's batched Gym interface. A game that has ended repeats its last step."""

    def __init__(
        self, source: AlfredTWEnv, batch_size: int, max_steps: int, prior: Prior | None
    ) -> None:
        self.batch_size, self.gamefiles = batch_size, [*map(str, source.game_files)]
        self._source, self._max_steps, self._prior = source, max_steps, prior
        self._games: list[AlfworldGame] = []
        self.seed(_FIRST_SEED)

    def seed(self, seed: int | None = None) -> list[int | None]:
        """Shuffle the order of the games."""
        self._order, self._rng = _shuffled_cycle(self.gamefiles, seed), random.Random(seed)
        return [seed]

    def skip(self, nb_games: int = 1) -> None:
        for _ in range(nb_games):
            next(self._order)

    def reset(self) -> tuple[tuple[str, ...], Infos]:
        """Start the next games."""
        self._files = [next(self._order) for _ in range(self.batch_size)]
        self._games = [self._source.start(file, self._rng) for file in self._files]
        self._texts = [game.opening for game in self._games]
        self._notes = [*map(Notes, self._texts)] if self._prior else []
        self._dones, self._steps = [False] * self.batch_size, 0
        return tuple(self._texts), self._infos()

    def step(
        self, commands: Sequence[str]
    ) -> tuple[tuple[str, ...], tuple[int, ...], tuple[bool, ...], Infos]:
        """Return the observations, scores, dones and infos."""
        require(bool(self._games), "no game is under way: call reset")
        require(
            not isinstance(commands, str) and len(commands) == self.batch_size,
            f"step takes a list of {self.batch_size} command(s), one for each game",
        )
        self._steps += 1
        for row, (game, command) in enumerate(zip(self._games, commands, strict=True)):
            if not self._dones[row]:
                self._texts[row] = game.send(command)
                self._dones[row] = game.won or self._steps >= self._max_steps
                if self._prior:
                    self._notes[row].read(command, self._texts[row])
        scores = tuple(game.score for game in self._games)
        return tuple(self._texts), scores, tuple(self._dones), self._infos()

    def close(self) -> None:
        self._games = []

    def _infos(self) -> Infos:
        infos: Infos = {
            "won": [game.won for game in self._games],
            "admissible_commands": [[*game.admissible()] for game in self._games],
            "extra.gamefile": [*self._files],
        }
        if prior := self._prior:
            pairs = zip(self._games, self._notes, strict=True)
            infos["extra.expert_plan"] = [[expert_command(*pair, prior)] for pair in pairs]
        return infos


def _shuffled_cycle(files: Sequence[str], seed: int | None) -> Iterator[str]:
    rng, order = np.random.RandomState(seed), [*files]
    while True:
        rng.shuffle(order)
        yield from order
