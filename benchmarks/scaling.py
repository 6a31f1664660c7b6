"""Time and memory at the usual size of games, replay or data, and at ten times that. Linux only.

Any arguments are the cases to measure.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import lit_rl
from benchmarks import scores
from benchmarks.memory import resident_megabytes
from benchmarks.store import Record, load, save
from lit_rl.io.files import cache_dir, read_json, read_text

Options = Callable[[int, Path], Record]
"""For a size. It may write files of that size into the folder."""

_BRIEF = {"trainer.max_steps": 20, "trainer.limit_val_batches": 0, "data.valid_tasks": 1}
_GLANCE_SECONDS = 0.01


def _sized(option: str) -> Options:
    return lambda size, folder: {option: size}


def _replay(size: int, folder: Path) -> Record:
    filled = {"model.buffer.capacity": size, "collector.warmup_steps": size}
    return filled | {"data.train_tasks": 50, "collector.episodes": 200}


def _advice(size: int, folder: Path) -> Record:
    return {"model.capacity": size, "collector.warmup_steps": size, "data.train_tasks": 200}


def _squad(size: int, folder: Path) -> Record:
    """The first training questions, with their passages."""
    squad = read_json(cache_dir() / "squad" / "train-v1.1.json.gz")
    for article in squad["data"]:
        for passage in article["paragraphs"]:
            del passage["qas"][size:]
            size -= len(passage["qas"])
        article["paragraphs"] = [passage for passage in article["paragraphs"] if passage["qas"]]
    squad["data"] = [article for article in squad["data"] if article["paragraphs"]]
    (folder / "train.json").write_text(json.dumps(squad))
    return {"data.train": str(folder / "train.json")}


def _wikisql(size: int, folder: Path) -> Record:
    """The first training questions, with their tables."""
    questions, tables = (
        read_text(cache_dir() / "wikisql" / name).strip().split("\n")
        for name in ("train.jsonl.gz", "train.tables.jsonl.gz")
    )
    asked = {json.loads(line)["table_id"] for line in questions[:size]}
    tables = [line for line in tables if json.loads(line)["id"] in asked]
    (folder / "train.jsonl").write_text("\n".join(questions[:size]), encoding="utf-8")
    (folder / "train.tables.jsonl").write_text("\n".join(tables), encoding="utf-8")
    return {"data.root": str(folder)}


CASES: dict[str, tuple[str, int, Options]] = {
    "Training games a level": ("cooking/seen-graph", 500, _sized("data.train_tasks")),
    "Transitions in the replay": ("cooking/seen-graph", 20_000, _replay),
    "Test games a level": ("cooking/random", 100, _sized("data.test_tasks")),
    "The same, from more": ("cooking/random", 300, _sized("data.test_tasks")),
    "Test houses a kind of question": ("qait/random", 500, _sized("data.test_tasks")),
    "Questions in SQuAD's file": ("imrc/short", 8000, _squad),
    "Questions in WikiSQL's files": ("mapo/wikisql", 5000, _wikisql),
    "ALFWorld's built-in games": ("alfworld/quick", 1000, _sized("data.train_tasks")),
    "Steps in imitation's replay": ("alfworld/quick", 5000, _advice),
    "Test games of TextWorldExpress": ("express/random", 100, _sized("data.test_tasks")),
    "String rules": ("l3/quick", 3000, _sized("data.train_tasks")),
}
"""By what grows: a config, the smaller size, and the options for a size."""


def seconds(config: str, options: Record) -> float:
    """Of reading the data, the warm-up, 20 updates and the checkpoints; or of a whole test."""
    start = time.process_time()
    with TemporaryDirectory() as folder:
        quiet = {"run_dir": folder, "trainer.enable_progress_bar": False}
        experiment = lit_rl.build(config, _BRIEF | quiet | options)
        (experiment.fit if experiment.agent.streams else experiment.test)()
    return time.process_time() - start


def _options(case: str, size: int, folder: Path) -> Record:
    return CASES[case][2](size, folder)


def cost(case: str, size: int) -> Record:
    """The files are written in one fork and read in another, whose heap they have not grown."""
    with TemporaryDirectory() as folder:
        with ProcessPoolExecutor(1, get_context("fork")) as pool:
            options = pool.submit(_options, case, size, Path(folder)).result()
        with ProcessPoolExecutor(1, get_context("fork")) as pool:
            process = pool.submit(os.getpid).result()
            peak = before = resident_megabytes(process)
            run = pool.submit(seconds, CASES[case][0], options)
            while wait([run], _GLANCE_SECONDS).not_done:
                peak = max(peak, resident_megabytes(process))
    return {"seconds": run.result(), "megabytes": peak - before}


def main() -> None:
    scores.gather(())
    seconds("cooking/seen-graph", _replay(200, Path()))  # So that the forks import little.
    record: Record = next(iter(load("scaling")), {}).get("cases", {})
    for case in sys.argv[1:] or CASES:
        config, size, _ = CASES[case]
        small = [cost(case, size * factor) for factor in (1, 1, 10, 1, 1)]
        large = small.pop(2)  # In their midst, since the machine's speed drifts.
        costs = [{key: fmean(run[key] for run in small) for key in large}, large]
        record[case] = {"config": config, "size": size, "costs": costs}
        print(case, costs, flush=True)
    save("scaling", {"cases": record})


if __name__ == "__main__":
    main()
