"""How soon the commands without a model answer."""

import json
import shutil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import yaml

from benchmarks.scores import lit_rl
from benchmarks.store import Record, save
from lit_rl.io.files import read_json

_SETTINGS, _SEEDS, _TASKS, _REPEATS = 20, 5, 10_000, 3


def copy_run(source: Path, folder: Path) -> None:
    """A hundred copies under other names and seeds, each with as many tasks as SQuAD has."""
    config = yaml.safe_load((source / "config.yaml").read_text())
    results = read_json(source / "results.json")
    results["tasks"] *= _TASKS // len(results["tasks"])
    for number in range(_SETTINGS * _SEEDS):
        setting, seed = divmod(number, _SEEDS)
        copy = shutil.copytree(
            source, folder / str(number), ignore=shutil.ignore_patterns("checkpoints", "wandb")
        )
        results["config"] = config | {"name": f"setting-{setting}", "seed_everything": seed}
        results["conditions"]["seed"] = seed
        (copy / "config.yaml").write_text(yaml.safe_dump(results["config"]))
        (copy / "results.json").write_text(json.dumps(results, indent=1))


def time_commands(source: Path, folder: Path) -> dict[str, Record]:
    copy_run(source, folder / "many")
    report = "report", str(folder / "many")
    commands = {
        "`lit-rl --help`": ("--help",),
        "`lit-rl list`": ("list",),
        "`lit-rl report`, 100 runs": report,
        "The same with `--html`": (*report, f"--html={folder / 'report.html'}"),
    }
    costs = {
        name: [lit_rl(*arguments) for _ in range(_REPEATS)] for name, arguments in commands.items()
    }
    return {
        name: {key: median(cost[key] for cost in repeats) for key in repeats[0]}
        for name, repeats in costs.items()
    }


def main() -> None:
    with TemporaryDirectory() as folder:
        run = Path(folder, "run")
        lit_rl("fit", "-c", "cooking/quick", "--trainer.max_epochs=2", f"--run_dir={run}")
        lit_rl("test", f"--ckpt_path={run / 'checkpoints/best.ckpt'}", f"--run_dir={run}")
        save("commands-speed", {"commands": time_commands(run, Path(folder))})


if __name__ == "__main__":
    main()
