"""Plays `zoo:alfworld/agent` on ALFWorld's own engine, on every unseen game."""

from pathlib import Path
from typing import Any

from lit_rl.datamodules.alfworld import AlfworldData
from lit_rl.datamodules.alfworld.prose import TASK

from benchmarks.alfworld.real import RealEngine, official_root
from benchmarks.store import save
from lit_rl.acting import BatchedEnv
from lit_rl.agents import TextImitation
from lit_rl.core.records import Info, TextObservation


class RealEnv:
    """All that the agent reads, and the verdict, come from the real engine."""

    def __init__(self, folder: Path, max_steps: int) -> None:
        self._engine, self._folder, self._max_steps = RealEngine(), folder, max_steps

    def reset(self, *, seed: int | None, options: Info) -> tuple[TextObservation, Info]:
        text = self._engine.start(self._folder / options["task"].name / "game.tw-pddl")
        self._goal, self._steps = text.partition(TASK)[2].removesuffix("."), 0
        return TextObservation(text, self._goal), self._info()

    def step(self, command: Any) -> tuple[TextObservation, float, bool, bool, Info]:
        seen, won = TextObservation(self._engine.send(command), self._goal), self._engine.won
        self._steps += 1
        return seen, float(won), won, self._steps >= self._max_steps, self._info()

    def _info(self) -> Info:
        return {"labels": {"admissible_commands": self._engine.admissible()}}


def main() -> None:
    data, folder = AlfworldData(root=official_root()), official_root() / "json_2.1.1/valid_unseen"
    agent, tasks = TextImitation.load_from_checkpoint("zoo:alfworld/agent"), data.tasks("test")
    real = agent.play(BatchedEnv(lambda: RealEnv(folder, data.max_steps), capacity=1), tasks)
    ours = agent.play(data.make_env(training=False), tasks)
    record = {
        "games": len(tasks),
        "won": sum(episode.outcome["score"] for episode in real),
        "steps": sum(episode.length for episode in real) / len(real),
        "alike": sum(a.actions == b.actions for a, b in zip(real, ours, strict=True)),
    }
    print(record)
    save("alfworld/real-engine", record)


if __name__ == "__main__":
    main()
