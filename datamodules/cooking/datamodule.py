"""The LightningDataModule of cooking games."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from lit_rl.acting import BatchedEnv
from lit_rl.core.errors import require
from lit_rl.core.splits import Split, task_counts
from lit_rl.io.data_options import require_choice

from ..textworld.datamodule import Engine, TextWorldData
from ..textworld.folders import GameFolder
from ..textworld.games import GameEntry
from .games import builtin_game, in_older_dialect, textworld_games
from .options import RL_LEVELS, Foods, level_name, levels_of
from .readings import ReadingEnv, reading
from .recipes import Recipes, recipe_styles
from .seeds import builtin_seeds, textworld_seeds

_LEVEL_FOLDER = re.compile(r"difficulty_level_(\d+)")


@dataclass(frozen=True)
class SplitOptions:
    """The generated games of one split.

    Args:
        foods: TextWorld's split of the foods and their preparations. The built-in generator holds
            out the same foods as TextWorld's, but other preparations. train-any has the training
            foods in every preparation, in built-in games.
        textworld: Games of each level from TextWorld's generator, beside the built-in ones. Its
            prose differs from ours, and a model that is to read both must see both.
    """

    foods: Foods
    textworld: int = 0

    def __post_init__(self) -> None:
        require(self.textworld >= 0, "a split's count of TextWorld games cannot be negative")


class CookingData(TextWorldData):
    """Cooking games from our generator, from TextWorld's, or from a folder.

    The task is that of GATA (Adhikari et al., 2020): https://arxiv.org/abs/2002.09127

    Args:
        levels: Each is 1 to 4 (GATA's paper), rl-1 to rl-10 (its rl.0.2 folders), or tw-make's
            options, such as recipe3+take3+go6+open+cook+cut+drop. With any, each game draws its
            own options; with held-out, it draws those that any never does.
        generator: Games come from our generator (builtin), or from real TextWorld's, which needs
            the textworld extra. With none, `games` must be given. Every built-in game can be won.
            TextWorld's have the published seeds (100 for training, and 20 each for validation and
            testing), then further ones. A seed on which its generator fails is skipped.
        games: A folder of TextWorld games to use instead of generating any: flat, with
            train/valid/test folders, or laid out as rl.0.2.
        engine: auto plays cooking games in this process; textworld plays all in the real engine.
        train_tasks: The number of training games of each level.
        valid_tasks: The number of validation games of each level.
        test_tasks: The number of test games of each level.
        test_on: The split whose seeds the test games have.
        train: The foods and the source of the generated training games.
        valid: The foods and the source of the generated validation games.
        test: The foods and the source of the generated test games.
        train_max_steps: The step limit while training.
        max_steps: The step limit in validation and testing.
        vocabulary: A folder with word_vocab.txt and node_vocab.txt, as GATA has. By default the
            words and nodes are those of the training games.
        word_vectors: Frozen vectors for the GATA encoders: a fastText or GloVe text file, or a
            .npy table with a row for each line of word_vocab.txt. Checkpoints carry the vectors
            and the vocabulary.
        recipes: Built-in games give the recipe as TextWorld's list, in prose, or mixed. Each split
            has styles of prose of its own. With mixed, two thirds of the training and validation
            games have prose, and the test has only lists.
        readings: Extra built-in training episodes of one step, which start at the cookbook. They
            give a graph updater many more recipes to learn from.
        older: The share of built-in training games with the replies and rules of older TextWorld
            releases, which published games have.
    """

    def __init__(
        self,
        levels: Sequence[int | str] | int | str = (1, 2, 3, 4),
        generator: Literal["builtin", "textworld"] | None = "builtin",
        games: Path | None = None,
        engine: Engine = "auto",
        train_tasks: int = 100,
        valid_tasks: int = 20,
        test_tasks: int = 100,
        test_on: Split = "test",
        train: SplitOptions = SplitOptions("train"),
        valid: SplitOptions = SplitOptions("valid"),
        test: SplitOptions = SplitOptions("test"),
        train_max_steps: int = 50,
        max_steps: int = 100,
        vocabulary: Path | None = None,
        word_vectors: Path | None = None,
        allow_seen: bool = False,
        recipes: Recipes = "list",
        readings: int = 0,
        older: float = 0.0,
    ) -> None:
        levels = str(levels).split(",") if isinstance(levels, int | str) else levels
        require(len(levels) > 0, "give at least one level")
        self.generator, self._generates = generator, generator is not None
        limits = train_max_steps, max_steps
        super().__init__(games, engine, train_tasks, *limits, vocabulary, word_vectors, allow_seen)
        require(
            engine != "textworld" or self.games is not None or generator == "textworld",
            "--data.engine textworld cannot play built-in games: "
            "add --data.generator textworld or --data.games DIR",
        )
        require_choice("recipes", recipes, Recipes)
        self.levels = list(dict.fromkeys(level for name in levels for level in levels_of(name)))
        require(readings >= 0, f"readings cannot be negative: {readings}")
        require(0 <= older <= 1, f"older is a share from 0 to 1, not {older}")
        self.recipes, self._readings, self._older = recipes, readings, older
        self._counts, self._test_on = task_counts(train_tasks, valid_tasks, test_tasks), test_on
        self._options = {"train": train, "valid": valid, "test": test}
        if self.games is not None:
            wanted = [*map(level_name, self.levels)]
            self._folder = GameFolder(self.games, train_tasks, _level_of, wanted)

    def make_env(self, training: bool) -> BatchedEnv:
        if training and self._readings:
            return BatchedEnv(partial(ReadingEnv, self._start, self.train_max_steps))
        return super().make_env(training)

    def _source(self) -> dict[str, Any]:
        if self.games is not None:
            return super()._source()
        levels = [level_name(level) for level in self.levels]
        foods = {split: options.foods for split, options in self._options.items()}
        has_prose = any(recipe_styles(self.recipes, self.judged)) and self.generator == "builtin"
        prose = {"recipes": self.recipes} if has_prose else {}
        return {"games": self.generator, "levels": levels, "foods": foods, **prose}

    def _load(self, split: Split) -> list[GameEntry]:
        if self.games is not None:
            return super()._load(split)
        options, worker = self._options[split], self._launcher.worker
        all_real, count = self.generator == "textworld", self._counts[split]
        readings = self._readings if split == "train" and not all_real else 0
        older = round(self._older * count) if split == "train" else 0
        split = self._test_on if split == "test" else split
        games: list[GameEntry] = []
        styles = recipe_styles(self.recipes, split)
        for level in self.levels:
            seeds = islice(builtin_seeds(split), 0 if all_real else count)
            made = [builtin_game(level, options.foods, seed, styles) for seed in seeds]
            games += [*map(in_older_dialect, made[:older]), *made[older:]]
            if real := count if all_real else options.textworld:
                games += textworld_games(worker, level, options.foods, textworld_seeds(split), real)
        seeds = islice(builtin_seeds(split), count, count + readings)
        return games + [reading(options.foods, seed, styles) for seed in seeds]


def _level_of(path: Path) -> str:
    """By its folder in GATA's rl.0.2 layout. Empty for any other path."""
    match = next(filter(None, map(_LEVEL_FOLDER.fullmatch, path.parts)), None)
    level = match and RL_LEVELS.get(int(match[1]))
    return level_name(level) if level else ""
