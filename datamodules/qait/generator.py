"""From a recipe to a layout that the engine can play.

A random walk on a small grid lays out the rooms, so there are loops. Half the passages have a door.
A quarter of the doors and containers are closed, and none is locked. About 30% of the entities are
holders, and a room has at most one container, one supporter and one source of heat. A portable
thing is equally likely to be in any room, in or on any holder, or in the inventory.

An attribute world gets more things, until each attribute has two bearers. About six then get
made-up names, and every attribute keeps a bearer with a real name.
"""

from functools import lru_cache
from random import Random

from lit_rl.text.triples import OPPOSITE, PLAYER

from ..textgame.layout import PLAYER_ID, Entity, Passage, WorldLayout
from . import prose
from .catalogue import Item
from .furnishing import Furnishing
from .house import FIXED_MAP, draw_map
from .options import HouseRecipe

_CLOSED = 0.25
_FIXED_PROSE = 123


@lru_cache(maxsize=1500)  # The largest published training set, for each kind of question.
def generate(recipe: HouseRecipe) -> WorldLayout:
    """A thing's attributes are among its traits. Both modes have the same things in a world."""
    rng = Random(f"world {recipe.kind} {recipe.map} {recipe.seed}")
    links = FIXED_MAP if recipe.map == "fixed" else draw_map(recipe.rooms, rng)
    rooms = list(dict.fromkeys(room for link in links for room in (link.room, link.other)))
    start = rng.choice(rooms)
    furnishing = Furnishing(rooms, recipe.entities, rng)
    renamed: dict[str, str] = {}
    if recipe.kind == "attribute":
        furnishing.cover_attributes()
        renamed = furnishing.made_up_names()

    def key(name: str) -> str:
        return PLAYER_ID if name == PLAYER else renamed.get(name, name).replace(" ", "_")

    def entity(item: Item, holder: str | None) -> Entity:
        nondescript = item.name in renamed and recipe.mode == "corrected"
        marks = ["nondescript"] * nondescript + ["needs_cooking"] * item.must_be_cooked
        # A generator of its own, so that the wording of a mode moves nothing else.
        look = prose.look_of(item, nondescript, wording)
        return Entity(
            key(item.name),
            item.kind,
            renamed.get(item.name, item.name),
            look,
            holder and key(holder),
            item.attributes.union(marks),
            open=rng.random() >= _CLOSED if "openable" in item.attributes else None,
            heat=item.heat,
            article=None if nondescript else item.article,
        )

    wording = Random(rng.random())
    # Shuffled, or the end of a list would show which things were added for their attributes.
    placed = rng.sample(list(furnishing.places.items()), len(furnishing.places))
    things = [entity(item, holder) for item, holder in placed]
    exits: dict[str, dict[str, Entity | None]] = {room: {} for room in rooms}
    doors, passages = [], []
    for room, direction, other, name in links:
        door = entity(Item(name, "door", frozenset({"openable"})), None) if name else None
        doors += [door] if door else []
        for here, way, there in ((room, direction, other), (other, OPPOSITE[direction], room)):
            exits[here][way] = door
            passages.append(Passage(here, way, there, door.id if door else None))

    described = []
    for number, room in enumerate(rooms):
        furniture = [t for t in things if t.holder == room and "portable" not in t.traits]
        room_rng = Random(_FIXED_PROSE + number) if recipe.map == "fixed" else rng
        text = prose.ROOMS.describe(room, furniture, exits[room], room_rng)
        described.append(Entity(room, "room", room, text))
    return WorldLayout((*described, *doors, *things), tuple(passages), start)
