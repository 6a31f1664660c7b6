"""The runs on the BF tasks."""

from lit_rl.datamodules.bf.definitions import PAPER

from benchmarks.jobs import Job

BUDGET = 1_000_000
"""Of the published learners. `brain-coder/archive` has its config's own."""
FEW = ("echo-second-seq", "shift-left", "print-hello")
TASKS = {
    "archive": [*PAPER],
    "pqt": [*PAPER],
    "paper-ga": [*PAPER],
    "pg-pqt": FEW,
    "pg": FEW,
    "paper-uniform": [*PAPER],
}
"""By each learner's config."""
SHORTENED = ("echo-second-seq", "length", "shift-left")
"""Tasks whose program from the genetic algorithm, if it found one, is simplified."""


def _job(name: str, config: str, *options: str, seed: int = 0) -> Job:
    fit = "-c", f"brain-coder/{config}", *options
    return Job(f"brain-coder/{name}", fit, seed=seed, keeps=("program",))


def _table() -> list[Job]:
    return [
        _job(
            f"{config}/{task}",
            config,
            f"--data.task={task}",
            *[f"--collector.budget={BUDGET}"] * (config != "archive"),
        )
        for config, tasks in TASKS.items()
        for task in tasks
    ]


WAVES: tuple[list[Job], ...] = (
    [*_table(), *(_job("quick", "quick", seed=seed) for seed in range(5))],
    [],
    [],
)
