"""The start of some jobs, run by whichever lit-rl is in the working directory.

`benchmarks.recheck` runs this file inside checkouts of other commits, so it uses only names that
all of them have. Arguments: a JSON file of jobs, and the folder for their traces.
"""

import csv
import json
import os
import re
import shutil
import sys
import traceback
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

UPDATES, TASKS = 6, 12
_BRIEFLY = [
    f"--trainer.max_steps={UPDATES}",
    *("--trainer.limit_val_batches=0", "--trainer.log_every_n_steps=1"),
]
_EARLIER_RUN = re.compile(r"runs/results/(.*)/checkpoints/")

Jobs = dict[str, dict[str, Any]]


def _lit_rl(*arguments: str) -> None:
    from lit_rl.cli.main import main

    with redirect_stdout(sys.stderr):
        main(arguments)


def _fit(name: str, jobs: Jobs) -> Path:
    job, folder = jobs[name], Path("runs/results", name)
    for earlier in set(_EARLIER_RUN.findall("\n".join([*job["fit"], *job["test"]]))) - {name}:
        if not Path("runs/results", earlier, "checkpoints/best.ckpt").exists():
            _fit(earlier, jobs)
    shutil.rmtree(folder, ignore_errors=True)
    if job["fit"]:
        seed = f"--seed_everything={job['seed']}"
        _lit_rl("fit", *job["fit"], *_BRIEFLY, seed, f"--run_dir={folder}")
    return folder


def trace(name: str, jobs: Jobs) -> dict[str, Any]:
    """Its options, what its first updates log, and how it then does on a few test tasks."""
    import yaml

    from lit_rl.loop import TaskDataModule

    method = "unseen_tasks" if hasattr(TaskDataModule, "unseen_tasks") else "test_tasks"
    whole = getattr(TaskDataModule, method)

    def few(data: Any, seen: Any) -> Any:
        tasks = whole(data, seen)
        return tasks[:: -(-len(tasks) // TASKS)]

    setattr(TaskDataModule, method, few)
    job, folder = jobs[name], _fit(name, jobs)
    best = [f"--ckpt_path={folder / 'checkpoints/best.ckpt'}"] * bool(job["fit"])
    _lit_rl("test", *best, *job["test"], f"--seed_everything={job['seed']}", f"--run_dir={folder}")
    with (folder / "metrics.csv").open(newline="") as file:
        rows = [*csv.DictReader(file)][:UPDATES] if job["fit"] else []
    return {
        "options": yaml.safe_load((folder / "config.yaml").read_text()),
        "updates": [{key: float(cell) for key, cell in row.items() if cell} for row in rows],
        "tasks": json.loads((folder / "results.json").read_text())["tasks"],
    }


def _use_torchs_layers() -> None:
    """Only for the present code."""
    from lit_rl.nn import policy_networks as networks
    from lit_rl.nn import recurrent
    from lit_rl.systems.control import closed_form

    closed_form._is_plain = lambda weights: False
    recurrent._MOST_GATES = 0
    del networks.NarrowLinear.forward


def main() -> None:
    sys.path[0] = str(Path.cwd())
    import lit_rl.agents
    import lit_rl.cli.training  # noqa: F401  # Once, for all the forks.
    from benchmarks import scores

    asked, out = json.loads(Path(sys.argv[1]).read_text()), Path(sys.argv[2])
    if asked["torchs_layers"]:
        _use_torchs_layers()
    # The jobs as that commit defined them take the place of today's.
    recorded = [job for wave in getattr(scores, "WAVES", ()) for job in wave]
    jobs = asked["jobs"] | {f"{job.name}-seed{job.seed}": job._asdict() for job in recorded}
    for name in asked["names"]:
        if os.fork():
            os.wait()
            continue
        try:
            made, path = trace(name, jobs), out / f"{name}.json"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(made))
        except BaseException:
            traceback.print_exc()
        os._exit(0)


if __name__ == "__main__":
    main()
