"""The commands that TextWorld would list as admissible."""

from .world import Thing, World


def admissible_commands(world: World, unlisted_load: int = 0) -> list[str]:
    """Every listed command, unsorted.

    TextWorld counts only `capacity` of the things that a player starts with. `unlisted_load` is
    the rest, which it never counts when it decides whether hands are full or empty.
    """
    commands = ["look", "inventory"] if world.dialect.inventory_is_admissible else ["look"]
    add = commands.append
    load = len(world.carried) - unlisted_load
    can_take = world.capacity is None or load < world.capacity
    places: list[tuple[str, str]] = [("drop ", "")]
    heat_sources = []

    for direction, (_, door) in world.room.exits.items():
        if door is None or door.open:
            add("go " + direction)
        if door is not None:
            add(("close " if door.open else "open ") + door.name)

    for thing in world.room.contents:
        name = thing.name
        add("examine " + name)
        if thing.portable:
            if can_take:
                add("take " + name)
            continue
        if thing.entity.heat:
            heat_sources.append(name)
        if thing.kind == "supporter":
            places.append(("put ", " on " + name))
        elif thing.open:
            add("close " + name)
            places.append(("insert ", " into " + name))
        else:
            if thing.open is not None:
                add("open " + name)
            continue
        for item in thing.contents:
            add("examine " + item.name)
            if can_take:
                add(f"take {item.name} from {name}")

    knives = [item.name for item in world.carried if "sharp" in item.entity.traits]
    for item in world.carried:
        name = item.name
        if load > 0:
            for verb, place in places:
                add(f"{verb}{name}{place}")
            if item.edible:
                add("eat " + name)
            if "drinkable" in item.entity.traits:
                add("drink " + name)
        if item.cut == "uncut":
            for knife in knives:
                tail = f" {name} with {knife}"
                commands += ("slice" + tail, "dice" + tail, "chop" + tail)
        if heat_sources and _is_cookable(item):
            for source in heat_sources:
                add(f"cook {name} with {source}")
    return commands


def _is_cookable(food: Thing) -> bool:
    return food.cooking == "raw" or food.needs_cooking or (food.cooked and food.edible)
