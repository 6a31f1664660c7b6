"""A written policy that searches the room, and the prior that orders its search."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from . import prose
from .engine import AlfworldGame
from .notes import Notes
from .scene import TREATMENTS, Goal, Scene, Wording, kind_of


@dataclass(frozen=True)
class Prior:
    """Where things lie in the training games.

    Args:
        found: For a kind of thing and of receptacle, as "apple fridge": the share of those
            receptacles that hold one, in rooms that have one.
        doors: The share of each kind of receptacle that has a door.
    """

    found: dict[str, float]
    doors: dict[str, float]

    @classmethod
    def counted(cls, scenes: Iterable[Scene]) -> "Prior":
        hits, chances, doors, totals = (Counter[str]() for _ in range(4))
        for scene in scenes:
            kinds = [kind_of(receptacle.name) for receptacle in scene.receptacles]
            totals.update(counts := Counter(kinds))
            doors.update(kind_of(r.name) for r in scene.receptacles if r.has_door)
            goal = scene.goal  # Only what is sought counts, which is seldom at its target.
            for sought in (goal.thing, goal.target)[: 1 + (goal.task_type == "look")]:
                places = {n for thing in scene.things if thing.kind == sought for n in thing.inside}
                hits.update(f"{sought} {kinds[number]}" for number in places)
                chances.update({f"{sought} {kind}": count for kind, count in counts.items()})
        found = {pair: (hits[pair] + 0.05) / (count + 1) for pair, count in chances.items()}
        return cls(found, {kind: doors[kind] / count for kind, count in totals.items()})

    def promise(self, thing: str, receptacle: str) -> float:
        """The chance of finding such a thing there, for each step that looking takes."""
        kind = kind_of(receptacle)
        return self.found.get(f"{thing} {kind}", 0.02) / (1 + self.doors.get(kind, 0.5))


class Search:
    """Looks into one receptacle after another, and does what the goal asks with what it finds.

    It knows only the goal and its `notes`, and can take over in any state with empty hands.

    Args:
        goal: What to achieve.
        wording: That of the game.
        promise: Rates a receptacle as the place of a kind of thing. Ties go to the lowest number.
    """

    def __init__(self, goal: Goal, wording: Wording, promise: Callable[[str, str], float]) -> None:
        self._goal, self._wording, self._promise = goal, wording, promise

    def command(self, notes: Notes, reach: Collection[str]) -> str:
        """The next one, where `reach` holds the receptacles at hand."""
        self._notes, self._reach = notes, reach
        (task_type, _, target), held = self._goal, notes.held
        if held is None:
            return self._fetch()
        if task_type == "look":
            lamp, place = self._known(target)
            return self._at(place, f"use {lamp}") if lamp else self._explore(target)
        treatment = TREATMENTS.get(task_type)
        if treatment and (held, treatment.state) not in notes.states:
            appliance = self._nearest(treatment.appliance)
            return self._at(appliance, f"{task_type} {held} with {appliance}")
        return self.put(held, self._nearest(target))

    def put(self, thing: str, receptacle: str) -> str:
        return self._in(receptacle, prose.PLACE[self._wording].format(thing, receptacle))

    def _fetch(self) -> str:
        task_type, kind, target = self._goal
        placed: Sequence[str] = ()
        if task_type == "two":
            placed = self._notes.contents.get(self._nearest(target), ())
        thing, place = self._known(kind, placed)
        return self._in(place, f"take {thing} from {place}") if thing else self._explore(kind)

    def _known(self, kind: str, but: Collection[str] = ()) -> tuple[str, str]:
        """A thing of that kind that was seen, with its receptacle. Empty if there is none."""
        treated = {name for name, _ in self._notes.states}
        seen = [
            (place not in self._reach, thing not in treated, _order(thing), thing, place)
            for place, things in self._notes.contents.items()
            for thing in things
            if kind_of(thing) == kind and thing not in but
        ]
        return min(seen)[-2:] if seen else ("", "")

    def _nearest(self, kind: str) -> str:
        """The receptacle of that kind that is best to use. Empty if the room has none."""
        notes, (task_type, sought, _) = self._notes, self._goal

        def cost(name: str) -> tuple[int, bool, bool, tuple[str, int]]:
            inside = notes.contents.get(name, ()) if task_type == "two" else ()
            placed = sum(kind_of(thing) == sought and thing != notes.held for thing in inside)
            return -placed, name not in self._reach, notes.is_shut.get(name, True), _order(name)

        return min((r for r in notes.receptacles if kind_of(r) == kind), key=cost, default="")

    def _explore(self, kind: str) -> str:
        notes = self._notes

        def rank(name: str) -> tuple[bool, float, tuple[str, int]]:
            is_at_door = name in self._reach and name in notes.is_shut
            return not is_at_door, -self._promise(kind, name), _order(name)

        unseen = (name for name in notes.receptacles if name not in notes.contents)
        place = min(unseen, key=rank, default="")
        return self._in(place, f"examine {place}")

    def _in(self, receptacle: str, command: str) -> str:
        """`command`, once the receptacle is at hand and known not to be shut."""
        notes = self._notes
        if notes.is_shut.get(receptacle):
            command = f"open {receptacle}"
        elif receptacle not in notes.contents:
            command = f"examine {receptacle}"
        return self._at(receptacle, command)

    def _at(self, receptacle: str, command: str) -> str:
        if not receptacle:
            return "look"
        return command if receptacle in self._reach else f"go to {receptacle}"


def expert_command(game: AlfworldGame, notes: Notes, prior: Prior) -> str:
    """An admissible command from any state. It knows the true goal, but not where things are."""
    scene, held = game.scene, game.held
    search = Search(scene.goal, game.wording, prior.promise)
    command = search.command(notes, [scene.receptacles[number].name for number in game.reach])
    if held is not None and scene.things[held].kind != scene.goal.thing:
        places = [number for number in range(len(scene.receptacles)) if game.fits(held, number)]
        if places:
            place = min(places, key=lambda n: (n not in game.reach, game.is_shut(n)))
            command = search.put(scene.things[held].name, scene.receptacles[place].name)
    return command if command in game.admissible() else "look"


def _order(name: str) -> tuple[str, int]:
    kind, _, number = name.partition(" ")
    return kind, int(number)
