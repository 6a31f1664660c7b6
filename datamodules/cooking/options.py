"""The options of `tw-make tw-cooking`, and the published levels."""

import zlib
from dataclasses import dataclass
from functools import cache
from itertools import product
from random import Random
from typing import Literal

from lit_rl.core.errors import require

Foods = Literal["train", "valid", "test", "all", "train-any"]
"""Which foods and preparations a game may use. `valid` and `test` hold ones that `train` lacks.
`train-any` has the training foods in any preparation."""

_HOUSES = 1, 6, 9, 12
_HELD_OUT = 8
"""One setting in this many is never drawn by the level `any`. They are held out, apart from the
published levels among them."""


@dataclass(frozen=True)
class GameOptions:
    """A kind of cooking game.

    Args:
        recipe: Ingredients in the recipe, 1 to 5.
        take: How many of them must be found. The player starts with the others.
        go: Rooms: 1, 6, 9 or 12.
        open: Doors and containers start closed.
        cook: Ingredients must be cooked.
        cut: Ingredients must be cut.
        drop: The player can carry only as many things as the recipe needs.
    """

    recipe: int = 1
    take: int = 0
    go: int = 1
    open: bool = False
    cook: bool = False
    cut: bool = False
    drop: bool = False

    def __post_init__(self) -> None:
        require(1 <= self.recipe <= 5, f"recipe must be from 1 to 5, not {self.recipe}")
        require(
            0 <= self.take <= self.recipe,
            f"take must be from 0 to recipe ({self.recipe}), not {self.take}",
        )
        require(self.go in _HOUSES, f"go must be 1, 6, 9 or 12 rooms, not {self.go}")

    def __str__(self) -> str:
        flags = [flag for flag in ("open", "cook", "cut", "drop") if getattr(self, flag)]
        return "+".join([f"recipe{self.recipe}", f"take{self.take}", f"go{self.go}", *flags])

    def draw(self, seed: int) -> "GameOptions":
        """The setting of that seed's game."""
        return self

    @classmethod
    def parse(cls, text: str) -> "GameOptions":
        """The reverse of `str`. Parts may be left out, as in "recipe2+cook"."""
        values: dict[str, int] = {}
        for part in text.split("+"):
            name = part.rstrip("0123456789")
            is_count = name in ("recipe", "take", "go") and 0 < len(part) - len(name) < 4
            require(
                is_count or part in ("open", "cook", "cut", "drop"),
                f"unknown level {text!r}: give 1 to 4, rl-1 to rl-10, any, held-out, "
                "or options such as recipe3+take3+go6+open+cook+cut+drop",
            )
            values[name] = int(part[len(name) :]) if is_count else True
        return cls(**values)  # type: ignore[arg-type]


@dataclass(frozen=True)
class RandomOptions:
    """A level in which each game draws its own setting, for one size of house."""

    go: int
    held_out: bool

    def __str__(self) -> str:
        return f"{'held-out' if self.held_out else 'any'}+go{self.go}"

    def draw(self, seed: int) -> GameOptions:
        return Random(f"{self} {seed}").choice(settings(self.go, self.held_out))


Level = GameOptions | RandomOptions


@cache
def settings(go: int, held_out: bool) -> list[GameOptions]:
    """The generator's settings with that many rooms that `any` draws, or the held-out ones."""
    counts = [(recipe, take) for recipe in range(1, 6) for take in range(recipe + 1)]
    every = (
        GameOptions(*count, go, *flags)
        for count in counts
        for flags in product((False, True), repeat=4)
    )
    drawn = [s for s in every if (zlib.crc32(str(s).encode()) % _HELD_OUT == 0) == held_out]
    return [s for s in drawn if not (held_out and s in RL_LEVELS.values())]


RL_LEVELS = {
    number: GameOptions.parse(f"open+{text}")
    for number, text in enumerate(
        [
            *("take1", "take1+cook", "take1+cut", "take1+go6", "take1+go9", "take1+go12"),
            *("take1+cook+cut", "recipe3+take3+go6", "recipe3+take3+go6+cook+cut"),
            "recipe3+take3+go12+cook+cut",
        ],
        start=1,
    )
}
"""The ten `difficulty_level_N` folders of GATA's rl.0.2 set."""

LEVELS = {1: RL_LEVELS[3], 2: RL_LEVELS[7], 3: RL_LEVELS[5], 4: RL_LEVELS[9]}
"""The four levels of the GATA paper."""

_NAMED = {
    **{f"rl-{number}": options for number, options in RL_LEVELS.items()},
    **{f"level-{number}": options for number, options in LEVELS.items()},
}


def level_options(level: int | str) -> GameOptions:
    """Read a level: 1 to 4 (or level-1 to level-4), rl-1 to rl-10, or a string of options."""
    return _NAMED.get(str(level)) or _NAMED.get(f"level-{level}") or GameOptions.parse(str(level))


def levels_of(name: int | str) -> list[Level]:
    """`any` and `held-out` stand for a level of each size of house, and `any+go6` for one."""
    drawn = (RandomOptions(go, held_out) for held_out in (False, True) for go in _HOUSES)
    named: list[Level] = [each for each in drawn if name in (str(each), str(each).split("+")[0])]
    return named or [level_options(name)]


def level_name(options: Level) -> str:
    """The group that scores are reported under: the paper's name where it has one."""
    names = [name for name, known in _NAMED.items() if known == options]
    return names[-1] if names else str(options)
