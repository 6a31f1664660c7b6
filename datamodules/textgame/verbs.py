"""Looking, walking, opening and carrying. Each verb changes the world and returns the reply.

The replies are Inform's and TextWorld's, so that their games read alike in this engine.
"""

from collections.abc import Callable

from . import narration
from .narration import capital, the
from .world import Event, Thing, World

Verb = Callable[..., str]
"""Takes the world, then the things (or the direction) that the command names."""


def look(world: World) -> str:
    if world.room.contents:
        world.it = world.room.contents[-1]
    return narration.describe_room(world)


def inventory(world: World) -> str:
    world.events.append(Event("inventory", world.player))
    return narration.describe_inventory(world)


def examine(world: World, thing: Thing) -> str:
    world.events.append(Event("examine", thing))
    return narration.describe_thing(world, thing)


def search(world: World, thing: Thing) -> str:
    if thing.kind not in ("container", "supporter"):
        return "You find nothing of interest."
    if not thing.shows_contents:
        return f"You can't see inside, since {the(thing)} is closed."
    if thing.contents:
        return narration.describe_contents(thing)
    if thing.kind == "supporter":
        return f"There is nothing on {the(thing)}."
    return f"{capital(the(thing))} is empty."


def go(world: World, direction: str) -> str:
    way = world.room.exits.get(direction)
    if way is None:
        return "You can't go that way."
    if way.door is not None and not way.door.open:
        return f"You have to open the {way.door.name} first."
    world.events.append(Event("go", way.destination, world.room))
    world.room = way.destination
    return look(world)


def enter(world: World, thing: Thing) -> str:
    for direction, way in world.room.exits.items():
        if way.door is thing:
            return go(world, direction)
    return "That's not something you can enter."


def open_(world: World, thing: Thing) -> str:
    if thing.kind not in ("container", "door"):
        return "It isn't something you can open."
    if thing.open:
        return "That's already open."
    thing.open = True
    world.events.append(Event("open", thing))
    if thing.contents:
        return f"You open {the(thing)}, revealing {narration.list_of(thing.contents)}."
    return f"You open {the(thing)}."


def close(world: World, thing: Thing) -> str:
    if thing.kind not in ("container", "door"):
        return "It isn't something you can close."
    if not thing.open:
        return "That's already closed."
    thing.open = False
    world.events.append(Event("close", thing))
    return f"You close {the(thing)}."


def take(world: World, thing: Thing) -> str:
    source = thing.holder
    if thing is world.player:
        return "You are always self-possessed."
    if source is world.player:
        return "You already have that."
    if source is None or not thing.portable:
        return "That's fixed in place."
    if world.capacity is not None and len(world.carried) >= world.capacity:
        return "You're carrying too many things already."
    world.move(thing, world.player)
    world.events.append(Event("take", thing))
    if source is world.room:
        return f"You pick up {the(thing)} from the ground."
    return f"You take {the(thing)} from {the(source)}."


def take_from(world: World, thing: Thing, source: Thing) -> str:
    return take(world, thing) if thing.holder is source else "But it isn't there now."


def drop(world: World, thing: Thing) -> str:
    if thing.holder is world.room or thing.kind == "door":
        return f"{capital(the(thing))} is already here."
    if thing.holder is not world.player:
        return "You haven't got that."
    _put_down(world, thing, world.room)
    return f"You drop {the(thing)} on the ground."


def put_on(world: World, thing: Thing, supporter: Thing) -> str:
    if thing.holder is not world.player:
        return must_hold(world, thing)
    if thing is supporter:
        return "You can't put something on top of itself."
    if supporter.kind != "supporter":
        return f"Putting things on {the(supporter)} would achieve nothing."
    _put_down(world, thing, supporter)
    return f"You put {the(thing)} on {the(supporter)}."


def insert(world: World, thing: Thing, container: Thing) -> str:
    if thing.holder is not world.player:
        return must_hold(world, thing)
    if thing is container:
        return "You can't put something inside itself."
    if container.kind != "container":
        return "That can't contain things."
    if not container.open:
        return f"{capital(the(container))} is closed."
    _put_down(world, thing, container)
    return f"You put {the(thing)} into {the(container)}."


def must_hold(world: World, thing: Thing) -> str:
    """The reply when a verb needs `thing` in hand: nothing is ever picked up unasked."""
    if not thing.portable:
        return f"The {thing.name} is fixed in place."
    world.it = thing
    return f"You need to take the {thing.name} first."


def _put_down(world: World, thing: Thing, holder: Thing) -> None:
    world.move(thing, holder)
    world.events.append(Event("drop", thing))
