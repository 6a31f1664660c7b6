"""Everything that defines one cooking game, whether generated or read from a file."""

from typing import NamedTuple

from ..textgame.food import COOKINGS, CUTS
from ..textgame.layout import Dialect, WorldLayout


class Ingredient(NamedTuple):
    food: str
    """An entity's id."""
    cooking: str
    cut: str


class Condition(NamedTuple):
    thing: str
    state: str
    """carried, consumed, burned, or a state of cooking or cutting."""


CONDITION_STATES = frozenset({"carried", "consumed", "burned", *COOKINGS, *CUTS.values()})


class Quest(NamedTuple):
    """Until it is won, any of `fails` loses the game. The game is won with all that can be."""

    reward: int
    wins: tuple[Condition, ...] = ()
    fails: tuple[Condition, ...] = ()


class Scenario(NamedTuple):
    layout: WorldLayout
    objective: str
    kitchen: str
    meal: str
    recipe: tuple[Ingredient, ...]
    """In the order in which `prepare meal` checks them."""
    lead_ingredient: str
    """`prepare meal` is admissible once this food is carried in the kitchen."""
    quests: tuple[Quest, ...]
    walkthrough: tuple[str, ...]
    dialect: Dialect = Dialect()
    competition_rules: bool = False
    """As in First TextWorld Problems: a failed meal names what it lacks, and a meal is not raw."""
