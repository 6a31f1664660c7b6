"""Trains and tests, through the command line, every run that `results/` lacks.

Their folders go to runs/results/. Delete a file in `results/` to have its run made again.
"""

import csv
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.store import ROOT, Record, load, save
from lit_rl.core.files import read_json

RUNS = ROOT / "runs" / "results"
SEEDS = (0, 1, 2)
REAL_GAMES = ("--data.generator=textworld",)
ZOO = ("--ckpt_path", "zoo:cooking/seen-graph")
ZOO_FILE = ROOT / "lit_rl/zoo/cooking/seen-graph.ckpt"
HARDEST = ("--data.levels=recipe5+take5+go12+open+cook+cut+drop", *REAL_GAMES)

OTHER_GAMES = {
    "coin-collector": ("tw-coin_collector", "--level", "110"),
    "treasure-hunter": ("tw-treasure_hunter", "--level", "8"),
}
OTHER_SPLITS = {"train": range(40), "valid": range(100, 110), "test": range(200, 220)}


class Job(NamedTuple):
    name: str
    fit: Sequence[str] = ()
    """Empty if there is nothing to train."""
    test: Sequence[str] = ()
    seed: int = 0


def cooking_jobs() -> list[Job]:
    jobs = [
        Job(f"cooking/{name}", ("-c", f"cooking/{name}"), seed=seed)
        for name in ("quick", "levels", "full-graph", "blind")
        for seed in SEEDS
    ]
    no_graph = "--model.graph_updater=lit_rl.modules.NoGraph"
    jobs.append(Job("cooking/blind-textworld", ("-c", "cooking/levels", no_graph)))
    for name in ("random", "walkthrough"):
        config = ("-c", f"cooking/{name}")
        jobs += [
            Job(f"cooking/{name}", (), config),
            Job(f"cooking/{name}-textworld", (), config + REAL_GAMES),
        ]
    return jobs


def transfer_jobs() -> list[Job]:
    """Checkpoints on other games, or in the other engine."""
    levels = ("--ckpt_path", str(RUNS / "cooking/levels-seed0/checkpoints/best.ckpt"))
    twenty = "--data.test.count=20"
    return [
        Job("cooking/zoo", (), ZOO),
        Job("cooking/zoo-textworld", (), (*ZOO, *REAL_GAMES)),
        Job("cooking/zoo-hardest", (), (*ZOO, *HARDEST)),
        Job("cooking/random-hardest", (), ("-c", "cooking/random", *HARDEST)),
        Job("cooking/levels-our-engine", (), (*levels, twenty)),
        Job("cooking/levels-real-engine", (), (*levels, twenty, "--data.engine=textworld")),
    ]


def other_game_jobs() -> list[Job]:
    jobs = []
    for name in OTHER_GAMES:
        games = f"--data.games={RUNS / 'games' / name}"
        jobs.append(Job(f"textworld/{name}", ("-c", "textworld/games", games)))
        jobs.append(Job(f"textworld/{name}-random", (), ("-c", "cooking/random", games)))
    return jobs


def make_other_games(name: str) -> None:
    if load(f"textworld/{name}-seed0") and load(f"textworld/{name}-random-seed0"):
        return
    for split, seeds in OTHER_SPLITS.items():
        for seed in seeds:
            story = RUNS / "games" / name / split / f"{seed}.z8"
            if not story.exists():
                tw_make = [str(Path(sys.executable).with_name("tw-make")), *OTHER_GAMES[name]]
                options = ["--seed", str(seed), "--output", str(story), "--silent", "-f"]
                subprocess.run(
                    tw_make + options, env=os.environ | {"PYTHONHASHSEED": "0"}, check=True
                )


def lit_rl(*arguments: str) -> Record:
    """Run a command, and return what the whole process cost, imports and helpers included."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "lit_rl", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"failed: {' '.join(command)}")
    return {
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "wall_seconds": time.perf_counter() - start,
        "peak_megabytes": usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
    }


def run(job: Job) -> None:
    name = f"{job.name}-seed{job.seed}"
    if load(name):
        return
    print(name, flush=True)
    folder = RUNS / name
    record: Record = {}
    test = job.test
    if job.fit:
        shutil.rmtree(folder, ignore_errors=True)  # Its cost must be that of one whole command.
        seed = f"--seed_everything={job.seed}"
        record["fit_command"] = lit_rl("fit", *job.fit, seed, f"--run_dir={folder}")
        with (folder / "metrics.csv").open(newline="") as file:
            rows = [row for row in csv.DictReader(file) if row["val/score"]]
        columns = [c for c in rows[0] if c.startswith(("val/score", "env_steps", "cpu_seconds"))]
        record["curve"] = {column: [float(row[column]) for row in rows] for column in columns}
        test = ("--ckpt_path", str(folder / "checkpoints" / "best.ckpt"))
    record["test_command"] = lit_rl("test", *test, f"--run_dir={folder}")
    results = read_json(folder / "results.json")
    results["tasks"] = len(results["tasks"])
    del results["checkpoint"]
    if Path(results["conditions"]["games"]).is_absolute():
        results["conditions"]["games"] = Path(results["conditions"]["games"]).name
    save(name, results | record)


def main() -> None:
    with ThreadPoolExecutor(max_workers=2) as pool:
        list(pool.map(run, cooking_jobs()))
        if not ZOO_FILE.exists():
            ZOO_FILE.parent.mkdir(exist_ok=True)
            shutil.copy(RUNS / "cooking/quick-seed0/checkpoints/best.ckpt", ZOO_FILE)
        list(pool.map(run, transfer_jobs()))
        list(pool.map(make_other_games, OTHER_GAMES))
        list(pool.map(run, other_game_jobs()))


if __name__ == "__main__":
    main()
