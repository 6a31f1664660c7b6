"""Recipes in running prose. Language models wrote the styles, each split's apart."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple

from lit_rl.core.splits import Split
from lit_rl.io.yaml_files import read_yaml

from ..cooking_engine.scenario import Scenario

Recipes = Literal["list", "prose", "mixed"]

_FORMS = {
    "sliced": {"cut": "slice", "cutting": "slicing", "pieces": "slices"},
    "diced": {"cut": "dice", "cutting": "dicing", "pieces": "cubes"},
    "chopped": {"cut": "chop", "cutting": "chopping", "pieces": "small pieces"},
    "fried": {"cook": "fry", "cooking": "frying", "heat": "on the stove"},
    "roasted": {"cook": "roast", "cooking": "roasting", "heat": "in the oven"},
    "grilled": {"cook": "grill", "cooking": "grilling", "heat": "on the BBQ"},
}
_SENTENCE_START = re.compile(r"(?:^|(?<=[.!?] )|(?<=\n))[a-z]")

_Step = tuple[str, str, str]
"""A food's name, its cut and its cooking. Either may be empty."""


class RecipeStyle(NamedTuple):
    """Templates: of the page, of one of its `{foods}`, and of each kind of its `{steps}`."""

    page: str
    food: str
    foods: Sequence[str]
    steps: Sequence[str]
    """Like `foods`: what joins two items, and what joins the last two."""
    cut: str
    cook: str
    both: str
    plain: str

    def step(self, food: str, cut: str, cooking: str) -> str:
        template = (self.both if cooking else self.cut) if cut else self.cook if cooking else None
        forms = _FORMS.get(cut, {}) | _FORMS.get(cooking, {})
        return (template or self.plain).format(food=food, cutted=cut, cooked=cooking, **forms)


def recipe_styles(recipes: Recipes, split: Split) -> list[RecipeStyle | None]:
    """A game draws one of these. None is the list, which a third of the mixed games keep.

    Mixing is for learning, so an agent that was trained so is tested on the usual games.
    """
    prose = [] if recipes == "list" or (recipes, split) == ("mixed", "test") else _written()[split]
    return [*prose, *[None] * (len(prose) // 2 if recipes == "mixed" else 0)]


def rewritten(scenario: Scenario, style: RecipeStyle, rng: Random) -> Scenario:
    """The same game, with its cookbook in that style."""
    names = {entity.id: entity.name for entity in scenario.layout.entities}
    steps = [
        (names[food], cut * (cut in _FORMS), cooking * (cooking in _FORMS))
        for food, cooking, cut in scenario.recipe
    ]
    rng.shuffle(steps)
    page = _page(steps, style, rng)
    entities = tuple(
        entity._replace(description=page) if entity.id == "cookbook" else entity
        for entity in scenario.layout.entities
    )
    return scenario._replace(layout=scenario.layout._replace(entities=entities))


def _page(steps: list[_Step], style: RecipeStyle, rng: Random) -> str:
    foods = [style.food.format(food=food) for food, _, _ in steps]
    if "{foods}" in style.page and rng.random() < 0.7:  # The list names those that need nothing.
        steps = [step for step in steps if any(step[1:])] or steps
    order = rng.choices(["together", "by food", "by verb"], [3, 1, 1])[0]
    if order != "together":
        steps = [part for step in steps for part in _one_verb_each(step)]
    if order == "by verb":
        sharing: dict[tuple[str, str], list[str]] = {}
        for food, cut, cooking in sorted(steps, key=lambda step: not step[1]):
            sharing.setdefault((cut, cooking), []).append(food)
        joints = rng.choice([(", the ", " and the "), (", ", " and ")])
        steps = [(_joined(alike, joints), *way) for way, alike in sharing.items()]
    told = _joined([style.step(*step) for step in steps], style.steps)
    page = style.page.format(foods=_joined(foods, style.foods), steps=told)
    return _SENTENCE_START.sub(lambda letter: letter[0].upper(), page)


def _one_verb_each(step: _Step) -> list[_Step]:
    food, cut, cooking = step
    return [(food, cut, ""), (food, "", cooking)] if cut and cooking else [step]


def _joined(items: Sequence[str], joints: Sequence[str]) -> str:
    """
    >>> _joined(["a", "b", "c"], [", ", " and "])
    'a, b and c'
    """
    return joints[1].join(filter(None, [joints[0].join(items[:-1]), items[-1]]))


@cache
def _written() -> dict[Split, list[RecipeStyle]]:
    splits = read_yaml(Path(__file__).with_suffix(".yaml"), fast=True)
    return {split: [RecipeStyle(**style) for style in styles] for split, styles in splits.items()}
