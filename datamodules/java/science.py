"""ScienceWorld (Wang et al., 2022: https://arxiv.org/abs/2203.07540)."""

from collections.abc import Sequence
from typing import Any

from lit_rl.core.errors import did_you_mean, require
from lit_rl.core.records import Task
from lit_rl.core.splits import Split
from lit_rl.io.files import read_json

from .game import JavaGame, Report, Seat, SeatPool
from .jvm import Simulator, joined

SCIENCE = Simulator(
    "ScienceWorld",
    "scienceworld",
    "scienceworld",
    "scienceworld.jar",
    "scienceworld.runtime.pythonapi.PythonInterface",
    # It iterates over sets of objects. With their addresses for hashes, no game would repeat.
    ("-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2"),
)
SIMPLIFICATIONS = (
    *("easy", "teleportAction", "openDoors", "openContainers"),
    *("selfWateringFlowerPots", "noElectricalAction"),
)
_VARIATIONS = {
    "train": "getVariationsTrain",
    "valid": "getVariationsDev",
    "test": "getVariationsTest",
}


class ScienceGame(JavaGame):
    """Its setting is the task's name, the variation and the simplifications."""

    simulator = SCIENCE

    def admissible(self) -> tuple[str, ...]:
        with self._seated() as (java, simulator):
            return tuple(sorted(set(joined(java, simulator.getValidActionObjectCombinations()))))

    def aside(self, name: str) -> str:
        with self._seated() as (_, simulator):
            read = simulator.freeActionLook if name == "look" else simulator.freeActionInventory
            return str(read())

    def _load(self, simulator: Any) -> tuple[str, Report]:
        simulator.load(*self._setting, False)
        return simulator.getTaskDescription(), self._step(simulator, "look around")

    def _step(self, simulator: Any, command: str) -> Report:
        text, score = simulator.step(command), round(simulator.getScore(), 2)
        return Report(text, score, score >= 0 and simulator.getCompleted(), score < 0)

    def _gold_path(self, java: Any, simulator: Any) -> list[str]:
        simulator.load(*self._setting, True)
        return joined(java, simulator.getGoldActionSequence())


class ScienceGames:
    """Some of its 30 tasks. Each game needs a JVM to itself, since they would share its state.

    Args:
        names: The tasks' names, or numbers such as 1-1. With none, there are all.
        simplifications: Of `SIMPLIFICATIONS`.
        jvms: The most JVMs.
    """

    def __init__(self, names: Sequence[str], simplifications: Sequence[str], jvms: int) -> None:
        require(jvms > 0, f"jvms must be positive, not {jvms}")
        SCIENCE.check()
        listed = read_json(SCIENCE.folder / "tasks.json")
        known = {
            task[key]: task["task_name"] for task in listed for key in ("task_name", "task_id")
        }
        for kind, given, choices in (
            ("task", names, known),
            ("simplification", simplifications, SIMPLIFICATIONS),
        ):
            for name in given:
                hint = did_you_mean(name, choices)
                require(name in choices, f"ScienceWorld has no {kind} {name!r}{hint}")
        self.names = [*dict.fromkeys(known[name] for name in names or known)]
        electrical = [n for n in self.names if "power-component" in n or "conductivity" in n]
        require(
            not (electrical and "noElectricalAction" in simplifications),
            f"noElectricalAction leaves no way to win {', '.join(electrical)}",
        )
        self.simplifications = ",".join(sorted(set(simplifications)))
        self.pool = SeatPool(SCIENCE, jvms, exclusive=True)

    def tasks(self, split: Split, most: int | None) -> list[Task]:
        """The first `most` variations of each task."""
        seat, tasks = self.pool.seat(0), []
        with seat.jvm.calling() as java:
            simulator, seat.occupant = seat.interface(java), None
            for name in self.names:
                simulator.load(name, 0, "", False)
                for variation in [*getattr(simulator, _VARIATIONS[split])()][:most]:
                    key = f"scienceworld/{name}/{variation}/{self.simplifications}".rstrip("/")
                    tasks.append(Task(key, variation, name, f"{name}/{variation}"))
        return tasks

    def start(self, seat: Seat, task: Task) -> ScienceGame:
        return ScienceGame(seat, (task.group, task.seed, self.simplifications))
