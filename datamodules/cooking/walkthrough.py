"""A winning list of commands for a generated game, every one of them admissible."""

from collections.abc import Sequence

from ..cooking_engine.scenario import Ingredient
from ..textgame.food import CUT_VERB
from ..textgame.layout import PLAYER_ID, WorldLayout
from .house import Plan, route


def plan_walkthrough(
    layout: WorldLayout, plan: Plan, recipe: Sequence[Ingredient]
) -> tuple[str, ...]:
    """Read the recipe, fetch, cook, cut, prepare and eat."""
    player = _Player(layout, plan)
    foods = [ingredient.food for ingredient in recipe]
    player.walk_to("kitchen")
    player.commands.append("examine cookbook")
    if layout.capacity is not None:
        for spare in [thing for thing in player.carried() if thing not in foods]:
            player.drop(spare)
    for food in foods:
        player.fetch(food)
    for food, cooking, _ in sorted(recipe, key=lambda item: item.cooking != "grilled"):
        if cooking not in ("raw", player.entities[food].cooking):
            source = next(entity for entity in layout.entities if entity.heat == cooking)
            player.walk_to(player.room_of(source.id))
            player.commands.append(f"cook {player.entities[food].name} with {source.name}")
    player.walk_to("kitchen")
    for food, _, cut in recipe:
        if cut not in ("uncut", player.entities[food].cut):
            player.fetch("knife", keep=[food])
            player.fetch(food, keep=["knife"])
            player.commands.append(f"{CUT_VERB[cut]} {player.entities[food].name} with knife")
    for food in foods:
        player.fetch(food, keep=foods)
    return (*player.commands, "prepare meal", "eat meal")


class _Player:
    """Keeps track of where things are while the commands are written."""

    def __init__(self, layout: WorldLayout, plan: Plan) -> None:
        self.plan, self.room, self.capacity = plan, layout.start, layout.capacity
        self.entities = {entity.id: entity for entity in layout.entities}
        self.holders = {entity.id: entity.holder for entity in layout.entities if entity.holder}
        self.doors = {(way.room, way.direction): way.door for way in layout.passages}
        self.closed = {entity.id for entity in layout.entities if entity.open is False}
        self.commands = ["inventory"]

    def carried(self) -> list[str]:
        return [thing for thing, holder in self.holders.items() if holder == PLAYER_ID]

    def room_of(self, thing: str) -> str:
        return thing if thing in self.plan else self.room_of(self.holders[thing])

    def walk_to(self, destination: str) -> None:
        for room, direction in route(self.plan, self.room, destination):
            self.open(self.doors[room, direction])
            self.commands.append(f"go {direction}")
        self.room = destination

    def open(self, thing: str | None) -> None:
        if thing is not None and thing in self.closed:
            self.closed.remove(thing)
            self.commands.append(f"open {self.entities[thing].name}")

    def fetch(self, thing: str, keep: Sequence[str] = ()) -> None:
        """Get `thing` in hand. With full hands, first drop something that is not in `keep`."""
        holder = self.holders[thing]
        if holder == PLAYER_ID:
            return
        self.walk_to(self.room_of(thing))
        self.open(holder)
        if len(self.carried()) == self.capacity:
            self.drop(next(other for other in self.carried() if other not in keep))
        source = "" if holder == self.room else f" from {self.entities[holder].name}"
        self.commands.append(f"take {self.entities[thing].name}{source}")
        self.holders[thing] = PLAYER_ID

    def drop(self, thing: str) -> None:
        self.commands.append(f"drop {self.entities[thing].name}")
        self.holders[thing] = self.room
