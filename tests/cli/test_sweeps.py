import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import corridor
import numpy as np
import pytest
import yaml
from helpers import TINY, metric_rows, same, training_state
from processes import finish, launch, wait_until
from wandb_server import Server

from lit_rl.cli.sweep import pool, values
from lit_rl.cli.sweep.definition import read_sweep
from lit_rl.experiment import run_folder
from lit_rl.experiment.shipped import shipped_sweeps
from lit_rl.io.run_state import read_state, write_state

FOLDER = Path("runs/sweep-mine")
COMMAND = ["lit-rl", "fit", *corridor.ARGUMENTS, "--trainer.max_epochs=10", "${args}"]


def write_sweep(rates=(0.05,), **changes):
    sweep = {"method": "grid", "parameters": {"model.lr": {"values": list(rates)}}}
    Path("mine.yaml").write_text(yaml.safe_dump(sweep | {"command": COMMAND} | changes))


def option(config, name):
    for part in name.split("."):
        config = config.get("init_args", config)[part] if part not in config else config[part]
    return config["class_path"] if isinstance(config, dict) else config


@pytest.mark.parametrize("name", shipped_sweeps())
def test_the_parser_takes_a_shipped_sweeps_values_as_wandb_and_we_spell_them(cli, name):
    sweep = read_sweep(name)
    for point in (sweep.points[0], sweep.points[-1]):
        as_wandb = [f"--{key}={value}" for key, value in point.items()]
        place = sweep.command.index("${args}")
        printed = cli("fit", *sweep.command[:place], *as_wandb, "--print_config").out
        assert {key: option(yaml.safe_load(printed), key) for key in point} == point
    assert cli("fit", *sweep.arguments(point), "--print_config").out == printed


@pytest.mark.slow
def test_a_shipped_sweep_runs_here_over_seeds_and_processes(cli):
    shown = cli("sweep", "sweeps/cooking-grid", *TINY, "--count=2", "--seeds=2", "--jobs=2").out
    folders = sorted(Path("runs/sweep-cooking-grid").glob("trial-*"))
    configs = [yaml.safe_load((folder / "config.yaml").read_text()) for folder in folders]
    ran = [(option(config, "model.adder.n"), config["seed_everything"]) for config in configs]
    assert ran == [(1, 0), (1, 1), (3, 0), (3, 1)]
    assert "cooking/seen-graph adder.n=3  2 " in shown and "Best on validation" in shown
    assert not list(Path().rglob("results.json"))  # It tests nothing.


@pytest.mark.slow
def test_a_failed_trial_is_reported_and_the_rest_go_on(cli):
    write_sweep(["fast", 0.0, 0.05])
    ran = cli("sweep", "mine.yaml", status=1)
    assert "trial-001-seed0 --model.lr=fast: failed: model.lr" in ran.err
    assert "1 of 3 trials failed" in ran.err and "trial-001-seed0: failed: model.lr" in ran.out
    assert (
        "Best on validation: run lr=0.05." in ran.out and "trial-003-seed0/checkpoints" in ran.out
    )

    done = (FOLDER / "trial-003-seed0/checkpoints/last.ckpt").stat().st_mtime_ns
    write_sweep([0.2, 0.0, 0.05], metric={"name": "val/score"})
    ran = cli("sweep", "mine.yaml")
    assert "1 of 3 to run" in ran.err and "trial-004-seed0 --model.lr=0.2: done" in ran.err
    assert "Best on validation: run lr=0.0." not in ran.out
    assert (FOLDER / "trial-003-seed0/checkpoints/last.ckpt").stat().st_mtime_ns == done


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["stopped", "killed"])
def test_a_sweep_picks_up_where_it_was_stopped(cli, number):
    """Ctrl-C goes to the sweep, and the kill to a trial."""

    def interrupt():
        wait_until(lambda: any(Path().glob("waiting-*")))
        trial = int(next(Path().glob("waiting-*")).name.split("-")[1])
        os.kill(trial if number == signal.SIGKILL else os.getpid(), number)

    write_sweep()
    sweep = ["sweep", "mine.yaml", "--trainer.callbacks=callbacks.WaitForFile"]
    threading.Thread(target=interrupt, daemon=True).start()
    said = cli(*sweep, status=130 if number == signal.SIGINT else 1).err
    assert ("picks up" if number == signal.SIGINT else "killed by SIGKILL") in said
    first = metric_rows(FOLDER / "trial-001-seed0")[0]
    Path("go").touch()
    cli(*sweep)
    assert metric_rows(FOLDER / "trial-001-seed0")[0]["cpu_seconds"] == first["cpu_seconds"]
    cli(*COMMAND[1:-1], "--model.lr=0.05", "--run_dir=whole")
    assert same(training_state("whole"), training_state(FOLDER / "trial-001-seed0"))


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGKILL], ids=["hung-up", "killed"])
def test_a_sweep_takes_its_trials_with_it(number):
    """The signal goes to its process group, as a terminal's does."""
    write_sweep()
    sweep = ["sweep", "mine.yaml", "--trainer.callbacks=callbacks.WaitForFile"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-m", "lit_rl", *sweep]
    usual = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # Under nohup it would inherit SIG_IGN.
    with subprocess.Popen(command, env=environment, start_new_session=True) as process:
        signal.signal(signal.SIGHUP, usual)
        try:
            wait_until(lambda: any(Path().glob("waiting-*")))
            os.killpg(process.pid, number)
            wait_until(lambda: read_state(FOLDER / "trial-001-seed0")["state"] == "stopped", 60)
        finally:
            Path("go").touch()
    assert process.returncode == (129 if number == signal.SIGHUP else -number)


def test_a_sweep_leaves_a_live_trial_alone(cli, monkeypatch):
    monkeypatch.setattr(pool, "_SECONDS_TO_LEAVE", 0, raising=False)
    write_sweep()
    trial = FOLDER / "trial-001-seed0"
    write_state(trial, "started")
    (trial / "config.yaml").write_text("name: live")
    (FOLDER / "sweep.json").write_text('{"format": 1, "settings": []}')
    with run_folder.claimed(trial):
        assert "another process is running there" in cli("sweep", "mine.yaml", status=1).err
    assert read_state(trial)["state"] == "started" and (trial / "config.yaml").exists()


def test_runs_that_start_together_do_not_collide(refused):
    fit = ["fit", *corridor.ARGUMENTS, "--trainer.callbacks=callbacks.WaitForFile"]
    runs = [launch([*fit, "--trainer.max_epochs=2"], f"log{number}") for number in range(2)]
    try:
        wait_until(lambda: len(list(Path().glob("waiting-*"))) == 2)
        first, second = Path("runs").iterdir()
        assert "another process" in refused("fit", "--ckpt_path", first / "checkpoints/last.ckpt")
    finally:
        Path("go").touch()
    assert finish(*runs) == [0, 0]
    assert read_state(first)["state"] == read_state(second)["state"] == "finished"


def test_folders_named_in_the_same_second_differ(monkeypatch):
    monkeypatch.setattr(run_folder.time, "strftime", lambda _: "now")
    assert len({run_folder.new_run_dir(Path(), "run") for _ in range(5)}) == 5


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"method": "bayes"}, "needs wandb's server"),
        ({"metirc": {"name": "val/steps"}}, "did you mean metric?"),
        ({"metric": {"name": "val/score", "gaol": "minimize"}}, "did you mean goal?"),
        ({"parameters": {"a": {"min": 1, "max": 9, "q": 2}}}, "int_uniform takes no q"),
        ({"parameters": {"a": {"values": [1], "probabilities": [1]}}}, "takes no probabilities"),
        ({"command": ["lit-rl", "fit", "${envvar:NO_SUCH}", "${args}"]}, "NO_SUCH is not set"),
        ({"parameters": {}}, "parameters must name"),
        ({"parameters": {"model.lr": [1, 2]}}, "model.lr: write it as"),
        ({"parameters": {"model.lr": {"valeus": [1]}}}, "did you mean values?"),
        ({"parameters": {"model.lr": {"min": 0.1, "max": 1}}}, "a grid needs values"),
        ({"method": "random", "run_cap": 1, "parameters": {"a": {"min": 0.1}}}, "a: needs max"),
        ({"metric": {"name": "test/score"}}, "a validation metric"),
        ({"command": ["touch", "made", "fit", "${args}"]}, "command must be like"),
        ({"command": ["lit-rl", "fit", "${args}", "${arg}"]}, "of the macros"),
    ],
)
def test_a_bad_sweep_file_gets_one_line_and_leaves_nothing(refused, changes, cause):
    write_sweep(**changes)
    line = refused("sweep", "mine.yaml")
    assert "mine.yaml" in line and cause in line
    assert list(Path().iterdir()) == [Path("mine.yaml")]


def test_a_sweep_leaves_a_folder_of_other_files_alone(refused):
    write_sweep()
    assert "other files" in refused("sweep", "mine.yaml", "--sweep_dir=.")
    assert "sets --run_dir" in refused("sweep", "mine.yaml", "--run_dir=x")
    assert list(Path().iterdir()) == [Path("mine.yaml")]


@pytest.mark.parametrize(
    ("parameter", "quartiles"),
    [
        ({"min": 0.0, "max": 8}, [2, 4, 6]),
        ({"min": 1, "max": 3}, [1, 2, 3]),
        ({"distribution": "log_uniform_values", "min": "1e-4", "max": 1}, [1e-3, 1e-2, 1e-1]),
        ({"distribution": "log_uniform", "min": 0, "max": 4}, np.exp([1, 2, 3])),
        ({"distribution": "inv_log_uniform", "min": 0, "max": 4}, np.exp([-3, -2, -1])),
        ({"distribution": "q_uniform", "min": 0, "max": 64, "q": 16}, [16, 32, 48]),
        ({"distribution": "normal", "mu": 10, "sigma": 3}, [7.98, 10, 12.02]),
        ({"values": [1, 2, 3], "probabilities": [0.1, 0.1, 0.8]}, [3, 3, 3]),
    ],
)
def test_random_values_follow_their_distributions(parameter, quartiles):
    rng = np.random.default_rng(0)
    drawn = [values.draw({"x": parameter}, rng)["x"] for _ in range(4000)]
    assert np.percentile(drawn, [25, 50, 75]) == pytest.approx(quartiles, rel=0.15)
    assert (type(drawn[0]) is int) == (quartiles[0] in (1, 3, 16))


def test_a_larger_count_begins_with_the_same_settings_and_nested_ones_become_dicts():
    assert (
        read_sweep("sweeps/cooking-random", 3).points
        == read_sweep("sweeps/cooking-random").points[:3]
    )
    nested = {"a": {"parameters": {"b": {"min": 1, "max": 2}}}, "c": {"value": None}}
    assert values.grid(nested) == [{"a": {"b": 1}, "c": None}, {"a": {"b": 2}, "c": None}]


@pytest.mark.slow
def test_the_real_wandb_agent_runs_a_shipped_sweep_and_the_server_gets_it_all(monkeypatch):
    sweep = yaml.safe_load(shipped_sweeps()["sweeps/cooking-grid"].read_text())
    Path("tiny.yaml").write_text(yaml.safe_dump(sweep | {"command": [*sweep["command"], *TINY]}))
    monkeypatch.delenv("WANDB_MODE")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
    with Server() as server:
        monkeypatch.setenv("WANDB_BASE_URL", server.url)
        for arguments in (["sweep", "tiny.yaml"], ["agent", "--count=2", "team/lit-rl/sweep1"]):
            subprocess.run([sys.executable, "-m", "wandb", *arguments], check=True, timeout=300)
        server.shutdown()
    for folder in Path("runs").iterdir():
        (uploaded,) = (run for run in server.runs.values() if run.get("displayName") == folder.name)
        sent = {key: item["value"] for key, item in json.loads(uploaded["config"]).items()}
        assert uploaded["sweep"] == "sweep1" and sent["model.adder.n"] == option(
            sent, "model.adder.n"
        )
        assert yaml.safe_load((folder / "config.yaml").read_text()).items() <= sent.items()
        scores = [
            row["val/score"] for row in server.history[uploaded["name"]] if "val/score" in row
        ]
        assert scores == [float(metric_rows(folder)[-1]["val/score"])]
    assert len(server.runs) == len(list(Path("runs").iterdir())) == 2
