"""The runs on the BF tasks."""

from lit_rl.datamodules.bf.definitions import EXTRA, PAPER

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
NEW = [task for task in EXTRA if task not in ("print", "echo")][:10]
"""Tasks that chose no setting. print and echo are left out: the docs and tests use them."""
COMPARED = [config for config, tasks in TASKS.items() if len(tasks) == len(PAPER)]
"""The learners that run on all the paper's tasks, and with `BUDGET` on the `NEW` ones."""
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


def _new_tasks() -> list[Job]:
    budget = f"--collector.budget={BUDGET}"
    return [
        _job(f"new/{config}/{task}", config, f"--data.task={task}", budget)
        for task in NEW
        for config in COMPARED
    ]


def _simplified(task: str) -> Job:
    _, found = checkpoint_of(f"brain-coder/paper-ga/{task}")
    return _job(f"simplify/{task}", "simplify", f"--data.task={task}", f"--init_from={found}")


WAVES: tuple[list[Job], ...] = (
    [*_table(), *_new_tasks(), *(_job("quick", "quick", seed=seed) for seed in range(5))],
    [*map(_simplified, SHORTENED)],
    [],
)
