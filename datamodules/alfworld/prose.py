"""ALFWorld's descriptions, letter for letter."""

from collections.abc import Iterable, Sequence

from .scene import Scene

NOTHING = "Nothing happens."
TASK = "Your task is to: "
PLACE = {"put": "put {} in/on {}", "move": "move {} to {}"}
PLACED = {"put": "You put the {} in/on the {}.", "move": "You move the {} to the {}."}

_USAGE = {
    "look": "look around your current location",
    "inventory": "check your current inventory",
    "go to (receptacle)": "move to a receptacle",
    "open (receptacle)": "open a receptacle",
    "close (receptacle)": "close a receptacle",
    "take (object) from (receptacle)": "take an object from a receptacle",
    "move (object) to (receptacle)": "place an object in or on a receptacle",
    "examine (something)": "examine a receptacle or an object",
    "use (object)": "use an object",
    "heat (object) with (receptacle)": "heat an object using a receptacle",
    "clean (object) with (receptacle)": "clean an object using a receptacle",
    "cool (object) with (receptacle)": "cool an object using a receptacle",
    "slice (object) with (object)": "slice an object using a sharp object",
}
HELP = "Available commands:\n" + "".join(
    f"  {form + ':':{32 if form.startswith('move') else 34}}{use}\n" for form, use in _USAGE.items()
)

_MIDDLE = "You are in the middle of a room. Looking quickly around you, you see {}."


def opening(scene: Scene, view: str | None, objective: str) -> str:
    """Without a `view` of what is at hand, it lists the whole room."""
    view = view or _MIDDLE.format(_some(part.name for part in scene.receptacles))
    return f"-= Welcome to TextWorld, ALFRED! =-\n\n{view}\n\n{TASK}{objective}."


def view(scene: Scene, reach: Sequence[int], beside: Iterable[int]) -> str:
    if not reach:
        return _MIDDLE.format("nothing")
    faced = _listed([scene.receptacles[number].name for number in reach])
    return f"You are facing the {faced}. Next to it, you see {_things(scene, beside)}."


def receptacle(scene: Scene, number: int, contents: Iterable[int], is_shut: bool) -> str:
    name = scene.receptacles[number].name
    if is_shut:
        return f"The {name} is closed."
    if scene.receptacles[number].has_door:
        return f"The {name} is open. In it, you see {_things(scene, contents)}."
    return f"On the {name}, you see {_things(scene, contents)}."


def thing(scene: Scene, number: int, traits: frozenset[str]) -> str:
    name = scene.things[number].name
    if "container" in traits:
        return (
            f"This is a normal {name}. In it, you see {_things(scene, scene.things[number].holds)}."
        )
    heat = ["hot"] if "hot" in traits else ["cool"] * ("cool" in traits)
    states = " and ".join(heat + ["clean"] * ("clean" in traits))
    if states and "sliced" in traits:
        return f"This is a {states} sliced {name}."
    if states:
        return f"This is a {'cold' if states == 'cool' else states} {name}."
    if traits >= {"toggleable", "on"}:
        return f"This {name} is on."
    if traits >= {"sliceable", "sliced"}:
        return f"This is a sliced {name}."
    return f"There's nothing special about {name}."


def inventory(scene: Scene, held: int | None) -> str:
    if held is None:
        return "You are not carrying anything."
    return f"You are carrying: a {scene.things[held].name}."


def _things(scene: Scene, numbers: Iterable[int]) -> str:
    return _some([scene.things[number].name for number in numbers])


def _some(names: Iterable[str]) -> str:
    return _listed([f"a {name}" for name in names])


def _listed(items: list[str]) -> str:
    if len(items) < 2:
        return items[0] if items else "nothing"
    return f"{', '.join(items[:-1])}, and {items[-1]}"
