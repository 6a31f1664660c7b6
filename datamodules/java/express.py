"""TextWorldExpress (Jansen and Côté, 2023: https://arxiv.org/abs/2208.01174)."""

import json
from collections.abc import Mapping
from typing import Any, Literal

from lit_rl.core.errors import require
from lit_rl.core.records import Task
from lit_rl.core.splits import Split
from lit_rl.io.data_options import require_choice

from .game import JavaGame, Report, Seat, SeatPool
from .jvm import Simulator, joined

Name = Literal[
    "cookingworld", "twc", "coin", "mapreader", "arithmetic", "sorting", "simonsays", "peckingorder"
]

EXPRESS = Simulator(
    "TextWorldExpress",
    "express",
    "textworld_express",
    "textworld-express.jar",
    "textworldexpress.runtime.PythonInterface",
)
FOLDS: dict[Split, str] = {"train": "train", "valid": "dev", "test": "test"}
FOLD_SEEDS = 10_000
"""A fold's seeds begin at 0, at this number and at twice this."""


class ExpressGame(JavaGame):
    """Its setting is the game's name, its parameters, the fold and the seed."""

    simulator = EXPRESS

    def admissible(self) -> tuple[str, ...]:
        return tuple(sorted(set(self._state["validActions"])))

    def aside(self, name: str) -> str:
        return str(self._state[name])

    def _load(self, simulator: Any) -> tuple[str, Report]:
        report = self._report(self._generate(simulator, gold=False))
        return simulator.getTaskDescription(), report

    def _step(self, simulator: Any, command: str) -> Report:
        if command == "help":  # The package answers this itself, too.
            return Report(self.objective, self.score, self.won, self.lost)
        return self._report(simulator.stepJSON(command))

    def _gold_path(self, java: Any, simulator: Any) -> list[str]:
        """Without the commands that do nothing, such as opening what is open."""
        self._generate(simulator, gold=True)
        path, kept = joined(java, simulator.getGoldActionSequence()), []
        reply = self._generate(simulator, gold=False)
        for command in path:
            if command in json.loads(reply, strict=False)["validActions"]:
                kept.append(command)
                reply = simulator.stepJSON(command)
        return kept

    def _generate(self, simulator: Any, gold: bool) -> str:
        name, parameters, fold, seed = self._setting
        if self._seat.loaded != (name, parameters):
            self._seat.loaded = None
            refusal = simulator.load(name, parameters)
            require(not refusal, f"TextWorldExpress refuses {name} with {parameters}: {refusal}")
            self._seat.loaded = name, parameters
        reply = str(simulator.generateNewGameJSON(seed, fold, gold))
        if name == "sorting":  # All games with one set of things share those very objects.
            self._seat.claim(frozenset(json.loads(reply, strict=False)["validActions"]))
        return reply

    def _report(self, reply: str) -> Report:
        self._state = state = json.loads(reply, strict=False)
        text, score, lost = state["observation"], state["score"], state["taskfailure"]
        require(not text.startswith("ERROR"), f"TextWorldExpress failed: {text}")
        return Report(text, score, not lost and (state["tasksuccess"] or score >= 1), lost)


class ExpressGames:
    """One game with its parameters. A single JVM plays any number of them at once."""

    def __init__(self, name: Name, parameters: Mapping[str, int]) -> None:
        require_choice("game", name, Name)
        for key, value in parameters.items():  # The simulator would pass over anything else.
            require(
                isinstance(value, int), f"the parameter {key} must be an integer, not {value!r}"
            )
        EXPRESS.check()
        self.name = name
        self.parameters = ",".join(f"{key}={value:d}" for key, value in sorted(parameters.items()))
        self.pool = SeatPool(EXPRESS, jvms=1, exclusive=False)

    def task(self, split: Split, number: int) -> Task:
        require(number < FOLD_SEEDS, f"a fold of TextWorldExpress has at most {FOLD_SEEDS:,} games")
        seed = [*FOLDS].index(split) * FOLD_SEEDS + number
        name = f"{self.name}/{FOLDS[split]}/{seed}"
        return Task(f"express/{name}/{self.parameters}".rstrip("/"), seed, name=name)

    def start(self, seat: Seat, task: Task) -> ExpressGame:
        fold = [*FOLDS.values()][task.seed // FOLD_SEEDS]
        return ExpressGame(seat, (self.name, self.parameters, fold, task.seed))
