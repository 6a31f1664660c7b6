"""The runs on the BF tasks."""

from lit_rl.datamodules.bf.definitions import PAPER

from benchmarks.jobs import Job, checkpoint_of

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
SHORTENED = ("echo-second-seq", "remove-last")
"""The tasks that the genetic algorithm solves. Its programs are then simplified."""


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
            seed=seed,
        )
        for config, tasks in TASKS.items()
        for seed in range(3 if config in ("archive", "pqt") else 1)
        for task in tasks
    ]


def _simplified(task: str) -> Job:
    _, found = checkpoint_of(f"brain-coder/paper-ga/{task}")
    return _job(f"simplify/{task}", "simplify", f"--data.task={task}", f"--init_from={found}")


WAVES: tuple[list[Job], ...] = (
    [*_table(), *(_job("quick", "quick", seed=seed) for seed in range(5))],
    [*map(_simplified, SHORTENED)],
    [],
)
