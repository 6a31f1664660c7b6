"""What `--data.workers` gives on an environment that waits, and how soon `ask` answers."""

import pkgutil
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import lit_rl
from benchmarks.cost import measure
from benchmarks.store import ROOT, Record, save

WAIT, WORKERS, _REPEATS = 0.02, (0, 8), 5
_OPTIONS = {
    **{"data.max_score": 2, "data.max_steps": 12, "data.spec_episodes": 16},
    **{"data.valid_tasks": 64, "data.test_tasks": 64, "data.eval_envs": 64},
    **{"collector.episodes": 64, "collector.warmup_steps": 500, "collector.updates_per_epoch": 200},
    **{"trainer.max_epochs": 1, "trainer.enable_progress_bar": False},
}
_QUESTION = "Which ferry has the highest speed?", f"--table={ROOT / 'docs/examples/ferries.csv'}"


class SlowErrands:
    """Its episodes take 1 to 12 steps."""

    def __init__(self) -> None:
        self._world = pkgutil.resolve_name("docs.examples.errands.Errands")()
        self.reset = self._world.reset

    def step(self, command: str) -> Any:
        time.sleep(WAIT)
        return self._world.step(command)


class EvenErrands(SlowErrands):
    """Its episodes all take 12 steps: after an errand's end, commands earn nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.reset = self._reset

    def _reset(self, **options: Any) -> Any:
        self._is_over = False
        return self._world.reset(**options)

    def step(self, command: str) -> Any:
        seen, reward, ends, _, info = super().step("" if self._is_over else command)
        self._is_over |= ends
        return seen, reward, False, False, info


def train(world: type, workers: int) -> Record:
    """Steps a second by the clock: of collection alone, and of the whole of `fit`."""
    with TemporaryDirectory() as folder:
        env = f"benchmarks.workflow.workers.{world.__name__}"
        options = {"data.env": env, "data.workers": workers, "run_dir": folder}
        experiment, spans = lit_rl.build("gym/text", _OPTIONS | options), list[float]()
        collect = experiment.agent.collect

        def timed(*arguments: Any) -> Any:
            start, played = time.perf_counter(), collect(*arguments)
            spans.append(time.perf_counter() - start)
            return played

        with patch.object(experiment.agent, "collect", timed):
            start = time.perf_counter()
            experiment.fit()
        seconds, results = time.perf_counter() - start, experiment.test()
    steps, score = results["cost"]["env_steps"], results["metrics"]["test/score"]
    return {"collecting": steps / sum(spans), "fitting": steps / seconds, "score": score}


def start_up() -> Record:
    program = str(Path(sys.executable).with_name("lit-rl"))
    commands = {
        "torch": [sys.executable, "-c", "import torch"],
        "ask": [program, "ask", *_QUESTION],
    }
    turns = [{n: measure(c)["cpu_seconds"] for n, c in commands.items()} for _ in range(_REPEATS)]
    return {name: median(turn[name] for turn in turns) for name in commands}


def main() -> None:
    save("start-speed", start_up())
    worlds = {"1 to 12": SlowErrands, "12": EvenErrands}
    trained = {steps: [train(world, n) for n in WORKERS] for steps, world in worlds.items()}
    save("workers-speed", {"trained": trained})


if __name__ == "__main__":
    main()
