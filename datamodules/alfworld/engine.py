"""ALFWorld's rules (Shridhar et al., 2021: https://arxiv.org/abs/2010.03768), in plain Python."""

from collections.abc import Callable
from typing import Any, Self

from . import prose
from .scene import TREATMENTS, Scene, Wording

VERSION = 1

_KNIVES = "knife", "butterknife"
_Action = tuple[Callable[..., str], *tuple[Any, ...]]


class AlfworldGame:
    """One game in progress. Games share nothing that changes, so each thread can play its own.

    As in ALFWorld, a command that is not admissible letter for letter does nothing.

    Args:
        scene: The room and the goal.
        objective: The goal's sentence.
        wording: Of the commands and the replies.
    """

    lost = False
    max_score = 1

    def __init__(self, scene: Scene, objective: str, wording: Wording = "put") -> None:
        self.scene, self.objective, self.wording = scene, objective, wording
        self.location = scene.start
        self.held: int | None = None
        # A change replaces one of these whole, so that copies can share them.
        self._contents = scene.contents
        self._opened = frozenset(n for n, r in enumerate(scene.receptacles) if r.is_open)
        self._traits: dict[int, frozenset[str]] = {}
        self._locations: dict[int, frozenset[str]] = {}
        self._taken_from: frozenset[tuple[int, int]] = frozenset()
        self._actions: dict[str, _Action] | None = None
        self._admissible: tuple[str, ...] | None = None
        self.opening = prose.opening(scene, self._look() if self.reach else None, objective)
        self.won = self._is_won()

    @property
    def score(self) -> int:
        return int(self.won)

    @property
    def reach(self) -> tuple[int, ...]:
        """The numbers of the receptacles at hand."""
        return self.scene.reach[self.location]

    def copy(self) -> Self:
        """A game that goes on from here by itself. It costs about as much as a step."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.copy()

    def admissible(self) -> tuple[str, ...]:
        """In sorted order."""
        if self._admissible is None:
            here = self.reach
            walks = [walk for walk, number in self.scene.walks.items() if number not in here]
            self._admissible = tuple(sorted([*walks, *self._local_actions()]))
        return self._admissible

    def send(self, line: str) -> str:
        """Play a command, and return the reply."""
        command = line.strip()
        if (number := self.scene.walks.get(command)) is not None:
            return prose.NOTHING if number in self.reach else self._go(number)
        if (action := self._local_actions().get(command)) is None:
            return prose.NOTHING
        return action[0](self, *action[1:])

    def contents(self, receptacle: int) -> tuple[int, ...]:
        return self._contents[receptacle]

    def traits(self, thing: int) -> frozenset[str]:
        """With its present states."""
        return self._traits.get(thing, self.scene.things[thing].traits)

    def is_shut(self, receptacle: int) -> bool:
        return self.scene.receptacles[receptacle].has_door and receptacle not in self._opened

    def fits(self, thing: int, receptacle: int) -> bool:
        scene = self.scene
        return scene.things[thing].kind in scene.fits.get(scene.receptacles[receptacle].kind, ())

    def _local_actions(self) -> dict[str, _Action]:
        """Every admissible command but the walks."""
        if self._actions is not None:
            return self._actions
        game, things, held = AlfworldGame, self.scene.things, self.held
        actions: dict[str, _Action] = {"look": (game._look,), "inventory": (game._inventory,)}
        if self.wording == "move":
            actions["help"] = (game._help,)
        for number in self.reach:
            receptacle, is_shut = self.scene.receptacles[number], self.is_shut(number)
            actions[f"examine {receptacle.name}"] = game._describe, number
            if receptacle.has_door:
                actions[f"{'open' if is_shut else 'close'} {receptacle.name}"] = game._swing, number
            for inside in self._contents[number]:
                thing = things[inside]
                if held is None and not is_shut and "pickupable" in thing.traits:
                    actions[f"take {thing.name} from {receptacle.name}"] = (
                        game._take,
                        inside,
                        number,
                    )
                if "toggleable" in thing.traits:
                    actions[f"use {thing.name}"] = game._use, inside
        if held is not None:
            self._add_held_actions(actions, held)
        self._actions = actions
        return actions

    def _add_held_actions(self, actions: dict[str, _Action], held: int) -> None:
        game, scene, thing = AlfworldGame, self.scene, self.scene.things[held]
        actions[f"examine {thing.name}"] = game._examine, held
        for number in self.reach:
            name, kind = scene.receptacles[number][:2]
            if not self.is_shut(number) and self.fits(held, number):
                actions[prose.PLACE[self.wording].format(thing.name, name)] = game._put, number
            for verb, treatment in TREATMENTS.items():
                is_right = kind in scene.sinks if verb == "clean" else kind == treatment.appliance
                if is_right and treatment.trait in thing.traits:
                    actions[f"{verb} {thing.name} with {name}"] = game._treat, verb, number
        if thing.kind in _KNIVES:
            for number, other in enumerate(scene.things):
                if "sliceable" in other.traits and self.location in self._located(number):
                    actions[f"slice {other.name} with {thing.name}"] = game._slice, number

    def _located(self, thing: int) -> frozenset[str]:
        moved = self._locations.get(thing)
        return frozenset(self.scene.things[thing].locations) if moved is None else moved

    def _changed(self) -> None:
        self._actions = self._admissible = None
        self.won = self._is_won()

    def _is_won(self) -> bool:
        (task_type, kind, target), things = self.scene.goal, self.scene.things
        if task_type == "look":
            return (
                self.held is not None
                and things[self.held].kind == kind
                and any(
                    things[lamp].kind == target and self.traits(lamp) >= {"toggleable", "on"}
                    for number in self.reach
                    for lamp in self._contents[number]
                )
            )
        treatment = TREATMENTS.get(task_type)
        needed = {treatment.trait, treatment.state} if treatment else set()
        return any(
            sum(things[thing].kind == kind and self.traits(thing) >= needed for thing in inside)
            > (task_type == "two")
            for receptacle, inside in zip(self.scene.receptacles, self._contents, strict=True)
            if receptacle.kind == target
        )

    def _go(self, number: int) -> str:
        receptacle = self.scene.receptacles[number]
        self.location, self._actions, self._admissible = receptacle.location, None, None
        if self.scene.goal.task_type == "look":  # No other goal depends on where the player is.
            self._changed()
        place = receptacle.location if self.wording == "put" else receptacle.name
        return f"You arrive at {place}. {self._describe(number)}"

    def _swing(self, number: int) -> str:
        self._opened ^= {number}
        self._actions = self._admissible = None
        name = self.scene.receptacles[number].name
        if self.is_shut(number):
            return f"You close the {name}."
        return f"You open the {name}. {self._describe(number)}"

    def _take(self, thing: int, number: int) -> str:
        self.held, self._taken_from = thing, self._taken_from | {(thing, number)}
        self._move(thing, number, {*self._contents[number]} - {thing})
        scene = self.scene
        return (
            f"You pick up the {scene.things[thing].name} from the {scene.receptacles[number].name}."
        )

    def _put(self, number: int) -> str:
        thing, self.held = self.held, None
        assert thing is not None
        self._taken_from -= {(thing, number)}
        self._move(thing, number, {*self._contents[number], thing})
        names = self.scene.things[thing].name, self.scene.receptacles[number].name
        return prose.PLACED[self.wording].format(*names)

    def _move(self, thing: int, number: int, inside: set[int]) -> None:
        contents, here, located = self._contents, {self.location}, self._located(thing)
        self._contents = (*contents[:number], tuple(sorted(inside)), *contents[number + 1 :])
        located = located | here if thing in inside else located - here
        self._locations = {**self._locations, thing: located}
        self._changed()

    def _give(self, thing: int, state: str, cancels: str = "") -> str:
        """Returns the thing's name."""
        self._traits = {**self._traits, thing: self.traits(thing) - {cancels} | {state}}
        self._changed()
        return self.scene.things[thing].name

    def _treat(self, verb: str, number: int) -> str:
        assert self.held is not None
        name = self._give(self.held, TREATMENTS[verb].state, TREATMENTS[verb].cancels)
        return f"You {verb} the {name} using the {self.scene.receptacles[number].name}."

    def _use(self, thing: int) -> str:
        """A second use does not turn it off."""
        return f"You turn on the {self._give(thing, 'on')}."

    def _slice(self, thing: int) -> str:
        assert self.held is not None
        knife = self.scene.things[self.held].name
        return f"You sliced the {self._give(thing, 'sliced')} with the {knife}."

    def _describe(self, number: int) -> str:
        return prose.receptacle(self.scene, number, self._contents[number], self.is_shut(number))

    def _examine(self, thing: int) -> str:
        return prose.thing(self.scene, thing, self.traits(thing))

    def _look(self) -> str:
        """A thing is "next to" a receptacle that it was taken from, if it now lies beside it."""
        beside = [
            thing
            for thing, number in sorted(self._taken_from)
            if number in self.reach and self.location in self._located(thing)
        ]
        return prose.view(self.scene, self.reach, beside)

    def _inventory(self) -> str:
        return prose.inventory(self.scene, self.held)

    def _help(self) -> str:
        return prose.HELP
