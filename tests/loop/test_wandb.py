import json
import struct
from pathlib import Path

import pytest
from helpers import TINY, metric_rows
from wandb.proto import wandb_internal_pb2

BLOCK, HEADER = 32768, 7


def records(run_dir):
    """The records of an offline run, which is a log of chunks in fixed blocks."""
    (path,) = Path(run_dir).glob("wandb/offline-run-*/run-*.wandb")
    data, position, payload = path.read_bytes(), HEADER, b""
    while position + HEADER <= len(data):
        if BLOCK - position % BLOCK < HEADER:
            position += BLOCK - position % BLOCK
            continue
        _, length, kind = struct.unpack_from("<IHB", data, position)
        payload += data[position + HEADER : position + HEADER + length]
        position += HEADER + length
        if kind in (1, 4):  # A whole record, or the last part of one.
            yield wandb_internal_pb2.Record.FromString(payload)
            payload = b""


def values(items):
    return {item.key or "/".join(item.nested_key): json.loads(item.value_json) for item in items}


@pytest.fixture(autouse=True)
def _no_choice_of_mode(monkeypatch):
    monkeypatch.delenv("WANDB_MODE")


def test_by_default_each_run_is_logged_offline_against_environment_steps(cli):
    for run_dir in ("first", "second"):
        cli("fit", "-c", "cooking/quick", *TINY, "--run_dir", run_dir)
    logged = list(records("second"))
    history = [values(record.history.item) for record in logged if record.HasField("history")]
    assert all("env_steps" in row for row in history)
    for key in ("train/loss", "val/score"):
        in_csv = [float(row[key]) for row in metric_rows("second") if row[key]]
        assert [row[key] for row in history if key in row] == in_csv != []

    axes = [record.metric.step_metric for record in logged if record.metric.glob_name == "*"]
    assert axes[-1] == "env_steps"
    config = {k: v for record in logged for k, v in values(record.config.update).items()}
    assert config["model"]["init_args"]["batch_size"] == 8

    (path,) = Path("second").glob("wandb/offline-run-*/files/media/table/val/*.json")
    table = json.loads(path.read_text())
    assert table["columns"] == ["task", "group", "score", "steps", "transcript"]
    assert len(table["data"]) == 8 and "\n> " in table["data"][0][-1]


def test_online_without_a_key_is_one_line_and_no_prompt(refused):
    assert "wandb login" in refused("fit", "-c", "cooking/quick", *TINY, "--wandb.mode=online")
