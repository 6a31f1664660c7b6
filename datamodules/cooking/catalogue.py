"""The rooms, furniture and foods of generated games.

Names, places and the split of the foods are TextWorld's, so that agents carry over to its games.
"""

import itertools
import zlib
from functools import cache
from typing import NamedTuple

from ..textgame.layout import Kind
from .options import Foods

ROOMS = (
    *("kitchen", "pantry", "livingroom", "corridor", "bedroom", "bathroom"),
    *("backyard", "shed", "garden", "driveway", "street", "supermarket"),
)
"""A house of n rooms has the first n."""

ADJOINING: dict[tuple[str, str], tuple[str, ...]] = {
    ("kitchen", "pantry"): ("frosted-glass door", "plain door"),
    ("kitchen", "livingroom"): (),
    ("kitchen", "corridor"): (),
    ("kitchen", "backyard"): ("sliding patio door", "patio door", "screen door"),
    ("livingroom", "corridor"): (),
    ("livingroom", "bedroom"): (),
    ("livingroom", "driveway"): ("front door", "fiberglass door"),
    ("corridor", "bedroom"): (),
    ("corridor", "bathroom"): (),
    ("corridor", "backyard"): ("sliding patio door", "patio door", "screen door"),
    ("corridor", "driveway"): ("front door", "fiberglass door"),
    ("backyard", "garden"): (),
    ("backyard", "shed"): ("barn door", "wooden door"),
    ("driveway", "street"): (),
    ("street", "supermarket"): ("sliding door", "commercial glass door"),
}
"""Rooms that may be joined, and the names of a door between them, if they have one."""


class Furniture(NamedTuple):
    name: str
    kind: Kind
    room: str
    always: bool = True
    heat: str | None = None
    has_lid: bool = False


FURNITURE = (
    Furniture("fridge", "container", "kitchen", has_lid=True),
    Furniture("oven", "container", "kitchen", heat="roasted", has_lid=True),
    Furniture("table", "supporter", "kitchen"),
    Furniture("counter", "supporter", "kitchen"),
    Furniture("stove", "supporter", "kitchen", heat="fried"),
    Furniture("shelf", "supporter", "pantry"),
    Furniture("BBQ", "container", "backyard", heat="grilled"),
    Furniture("showcase", "supporter", "supermarket"),
    Furniture("patio table", "supporter", "backyard", always=False),
    Furniture("patio chair", "supporter", "backyard", always=False),
    Furniture("sofa", "supporter", "livingroom", always=False),
    Furniture("bed", "supporter", "bedroom", always=False),
    Furniture("toilet", "supporter", "bathroom", always=False),
    Furniture("workbench", "supporter", "shed", always=False),
    Furniture("toolbox", "container", "shed", always=False, has_lid=True),
)


class Food(NamedTuple):
    name: str
    split: str
    places: tuple[str, ...]
    traits: frozenset[str]
    cookable: bool
    cuttable: bool
    article: str | None


def _foods(
    train: str, valid: str, test: str, places: str, traits: str, article: str | None = None
) -> list[Food]:
    words = set(traits.split())
    kept = frozenset(words - {"cook", "cut"})
    return [
        Food(name, split, tuple(places.split()), kept, "cook" in words, "cut" in words, article)
        for split, names in (("train", train), ("valid", valid), ("test", test))
        for name in names.split(", ")
        if name
    ]


_PRODUCE, _MEAT = "edible cook cut", "needs_cooking cook"
FOODS = (
    *_foods(
        "carrot, red onion, white onion, yellow bell pepper, orange bell pepper",
        "lettuce, red bell pepper, green bell pepper",
        "yellow onion",
        "fridge garden",
        _PRODUCE,
    ),
    *_foods(
        "banana, red apple, red hot pepper",
        "green apple",
        "tomato, yellow apple, green hot pepper",
        "counter garden",
        _PRODUCE,
    ),
    *_foods("block of cheese", "", "", "fridge showcase", _PRODUCE),
    *_foods("red potato, yellow potato, purple potato", "", "", "counter garden", f"{_MEAT} cut"),
    *_foods("pork chop", "red tuna", "white tuna", "fridge showcase", f"{_MEAT} cut"),
    *_foods("chicken leg, chicken wing", "chicken breast", "egg", "fridge showcase", _MEAT),
    *_foods("cilantro, parsley", "", "", "fridge garden", "edible cut"),
    *_foods("black pepper, flour, salt", "", "sugar", "shelf showcase", "edible"),
    *_foods("olive oil", "vegetable oil, peanut oil", "", "shelf showcase", "", "some"),
    *_foods("water", "", "milk", "fridge showcase", "drinkable", "some"),
)

Preparation = tuple[str, str]
"""(cooking, cut)"""


@cache
def preparations(food: Food, foods: Foods) -> tuple[Preparation, ...]:
    """How `food` may be asked for in games of one split; empty if it does not occur there.

    A held-out food has all its preparations in its own split. A training food occurs in all three,
    with its preparations dealt out among them (unless it has only one).
    """
    cookings = ["fried", "roasted", "grilled"] if food.cookable else []
    if "needs_cooking" not in food.traits:
        cookings.append("raw")
    cuts = ["uncut", "sliced", "diced", "chopped"] if food.cuttable else ["uncut"]
    every = list(itertools.product(cookings, cuts))
    if foods == "train-any":
        return tuple(every) if food.split == "train" else ()
    if food.split != "train" or foods == "all" or len(every) == 1:
        return tuple(every) if foods in (food.split, "all") or food.split == "train" else ()
    every.sort(key=lambda way: zlib.crc32(f"{way[1]} {food.name} {way[0]}".encode()))
    deal = itertools.cycle(["train", "valid", "test", "train", "train"])
    return tuple(way for way, split in zip(every, deal, strict=False) if split == foods)
