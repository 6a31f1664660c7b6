"""Two processes, and two nodes, on the loopback interface."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import corridor
import pytest
import torch
from callbacks import signal_at
from helpers import (
    AGENTS,
    ROOT,
    TINY,
    checkpoint,
    metric_rows,
    results,
    same,
    smallest,
    training_state,
)
from processes import finish, free_port, launch

import lit_rl
from lit_rl.experiment.hardware import _patient_threads

CORRIDOR = [*corridor.ARGUMENTS, "--trainer.max_epochs=3"]
NODES = "--trainer.num_nodes=2"
LAST = "split/checkpoints/last.ckpt"


@pytest.fixture(autouse=True)
def _on_loopback(monkeypatch):
    monkeypatch.setenv("MASTER_ADDR", "127.0.0.1")
    monkeypatch.setenv("MASTER_PORT", str(free_port()))
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo" if sys.platform == "linux" else "lo0")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))


def by_hand(rank):
    return {"NODE_RANK": rank}


def by_slurm(rank):
    places = {"SLURM_PROCID": rank, "SLURM_NODEID": rank, "SLURM_LOCALID": 0}
    sizes = {"SLURM_NTASKS": 2, "SLURM_NNODES": 2, "SLURM_NTASKS_PER_NODE": 1}
    return places | sizes | {"SLURM_JOB_NAME": "test", "SLURM_JOB_ID": 1}


def two_nodes(*arguments, place=by_hand, status=0):
    port, logs = free_port(), [Path(f"node{rank}.log") for rank in range(2)]
    for log in logs:
        log.unlink(missing_ok=True)
    nodes = [launch(arguments, log, MASTER_PORT=port, **place(n)) for n, log in enumerate(logs)]
    statuses, outputs = finish(*nodes), [log.read_text() for log in logs]
    assert statuses == [status] * 2, outputs
    return outputs


@pytest.mark.parametrize("place", [by_hand, by_slurm])
def test_ranks_share_weights_and_counters_and_keep_a_replay_each(place):
    options = ["--trainer.callbacks=callbacks.SaveEachRank", "--threads=3"]
    first, second = two_nodes("fit", *CORRIDOR, NODES, *options, place=place)
    assert "epoch   3" in first and "Next:" in first
    assert "epoch" not in second and "Next:" not in second
    assert "lit-rl: warning" not in first + second
    (folder,) = Path("runs").iterdir()
    ends = [torch.load(f"rank{rank}.pt", weights_only=True) for rank in range(2)]
    assert same(*ends) and ends[0]["threads"] == 3
    replays = [rank["parts"] for rank in checkpoint(folder)["callbacks"]["Collector"]["ranks"]]
    assert len(replays) == 2 and not same(*replays)
    for row in metric_rows(folder):
        assert 0 <= int(row["env_steps"]) - 2 * (200 + 5 * int(row["updates"])) < 2 * 4 * 8


def test_split_ranks_do_the_work_of_one_process_between_them():
    two_nodes("fit", *CORRIDOR, NODES, "--collector.split=true", "--run_dir=run")
    for row in metric_rows("run"):
        assert 0 <= int(row["env_steps"]) - (200 + 5 * int(row["updates"])) < 4 * 8


@pytest.mark.parametrize(
    ("update", "number", "rank"), [(14, signal.SIGTERM, 1), (20, signal.SIGINT, 0)]
)
def test_a_signal_to_one_rank_stops_both_and_the_resume_is_exact(refused, update, number, rank):
    two_nodes("fit", *CORRIDOR, NODES, "--run_dir=whole")
    clock = "--trainer.callbacks+=callbacks.SecondAnUpdate"
    stopping = [clock, *signal_at(update, number, rank), "--run_dir=split"]
    assert LAST in two_nodes("fit", *CORRIDOR, NODES, *stopping, status=128 + number)[0]
    progress = checkpoint("split")["lit_rl"]["progress"]
    assert (progress["updates"], progress["cpu_seconds"]) == (update, 2 * update)
    assert "2 process" in refused("fit", "--ckpt_path", LAST, "--trainer.num_nodes=1")
    two_nodes("fit", "--ckpt_path", LAST)
    assert same(training_state("whole"), training_state("split"))


@pytest.mark.slow
def test_ranks_whose_buffers_run_dry_at_other_times_stop_together_on_a_budget():
    setup = [*smallest("mapo/quick"), "--collector.budget=400", "--trainer.max_epochs=-1"]
    two_nodes("fit", "-c", "mapo/quick", *setup, NODES, "--run_dir=run")
    assert checkpoint("run")["lit_rl"]["progress"]["env_steps"] >= 400


def test_a_nan_on_one_rank_stops_both_with_a_line():
    spoiling = "--trainer.callbacks=callbacks.NanRewardOnSecondRank"
    first, second = two_nodes("fit", *CORRIDOR, NODES, spoiling, "--run_dir=split", status=2)
    assert "the reward score is not finite" in second and "Traceback" not in first + second
    assert "another rank" in first and LAST in first


@pytest.mark.slow
def test_a_nan_loss_on_one_rank_stops_both_before_it_reaches_the_weights():
    spoiling = "--trainer.callbacks=callbacks.NanLossOnSecondRank"
    logs = two_nodes("fit", *CORRIDOR, NODES, spoiling, "--run_dir=split", status=2)
    assert all("the loss is not finite" in log and "Traceback" not in log for log in logs)
    assert all(weights.isfinite().all() for weights in checkpoint("split")["state_dict"].values())


@pytest.mark.slow
def test_what_a_module_learns_by_playing_is_shared_and_resumes_exactly():
    small = ["--data.levels=1", "--data.train.textworld=0", "--data.valid.textworld=0"]
    setup = ["fit", "-c", "cooking/no-list", *TINY, *small, "--data.generator=builtin", NODES]
    watching = "--trainer.callbacks=callbacks.SaveEachRank"
    two_nodes(*setup, watching, "--trainer.max_epochs=2", "--run_dir=whole")
    ends = [torch.load(f"rank{rank}.pt", weights_only=True)["weights"] for rank in range(2)]
    assert same(*ends) and len(ends[0]["command_generator._extra_state"]["counts"])
    two_nodes(*setup, "--run_dir=split")
    two_nodes("fit", "--ckpt_path", LAST, "--trainer.max_epochs=2")
    assert same(training_state("whole"), training_state("split"))
    alone = lit_rl.load("split/checkpoints/best.ckpt").validate()  # On one process again.
    assert (
        alone["metrics"]["val/score"]
        == checkpoint("split", "best")["lit_rl"]["validation"]["score"]
    )


@pytest.mark.parametrize("count", [1, 103])
def test_evaluation_counts_each_task_once_and_equals_that_of_one_process(cli, count):
    few = ["--data.levels=1", f"--data.test_tasks={count}", "--data.max_steps=9"]
    cli("test", "-c", "cooking/random", *few, "--run_dir=one")
    two_nodes("test", "-c", "cooking/random", *few, NODES, "--run_dir=two")
    assert len(results("two")["tasks"]) == count
    assert all(results("one")[part] == results("two")[part] for part in ("tasks", "metrics"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [*AGENTS, "qait/updater", "control/pendulum", "rl2/trpo", "rl2/mdps", "l3/shapes-meta"],
)
def test_every_system_trains_on_two_ranks_and_resumes_exactly(name):
    setup = ["fit", "-c", name, *smallest(name), NODES]
    two_nodes(*setup, "--trainer.max_epochs=2", "--run_dir=whole")
    two_nodes(*setup, "--run_dir=split")
    two_nodes("fit", "--ckpt_path", LAST, "--trainer.max_epochs=2")
    assert same(training_state("whole"), training_state("split"))


@pytest.mark.slow
def test_a_sweeps_trial_can_have_two_ranks(cli):
    command = ["lit-rl", "fit", *CORRIDOR, "${args}"]
    sweep = {"method": "grid", "parameters": {"trainer.devices": {"value": 2}}, "command": command}
    Path("two.yaml").write_text(json.dumps(sweep))
    cli("sweep", "two.yaml")
    assert len(checkpoint("runs/sweep-two/trial-001-seed0")["callbacks"]["Collector"]["ranks"]) == 2


@pytest.mark.slow
@pytest.mark.parametrize("launcher", ["lightning", "torchrun"])
def test_a_launcher_starts_two_processes_that_train_as_two_nodes_do(launcher):
    two_nodes("fit", *CORRIDOR, NODES, "--run_dir=whole")
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    torchrun.append(f"--master-port={free_port()}")
    program = [sys.executable, *torchrun * (launcher == "torchrun"), "-m", "lit_rl", "fit"]
    stopping = signal_at(14, signal.SIGTERM, 1)
    setup = [*CORRIDOR, "--trainer.devices=2", *stopping, "--run_dir=split"]
    status = subprocess.run([*program, *setup], timeout=300).returncode
    assert status == (143 if launcher == "lightning" else 1)
    noting = "--trainer.callbacks+=callbacks.NoteGroupAtExit"
    subprocess.run([*program, "--ckpt_path", LAST, noting], timeout=300, check=True)
    assert [path.name for path in Path().glob("in-group-*")] == ["in-group-False"]
    assert same(training_state("whole"), training_state("split"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has SCHED_BATCH")
def test_only_the_threads_that_start_with_the_process_group_are_patient():
    if os.sched_getscheduler(0) != os.SCHED_OTHER:
        pytest.skip("the tests run under another policy")
    with ThreadPoolExecutor(1) as started:
        with _patient_threads():
            started.submit(int).result()
        assert started.submit(os.sched_getscheduler, 0).result() == os.SCHED_BATCH
    assert os.sched_getscheduler(0) == os.SCHED_OTHER


def test_a_system_that_refuses_another_policy_still_starts_its_ranks(monkeypatch):
    refusal = Mock(side_effect=PermissionError)
    monkeypatch.setattr(os, "sched_setscheduler", refusal, raising=False)
    with _patient_threads():
        pass
    assert refusal.call_count <= 1
