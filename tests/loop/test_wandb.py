import json
from pathlib import Path

import pytest
import yaml
from helpers import TINY, metric_rows
from wandb_files import records, values


@pytest.fixture(autouse=True)
def _no_choice_of_mode(monkeypatch):
    monkeypatch.delenv("WANDB_MODE")


def test_by_default_each_run_is_logged_offline_against_environment_steps(cli):
    for run_dir in ("first", "second"):
        artifact = f"--wandb.log_checkpoint={run_dir == 'second'}"
        cli("fit", "-c", "cooking/seen-graph", *TINY, artifact, "--run_dir", run_dir)
    logged = list(records("second"))
    history = [values(record.history.item) for record in logged if record.HasField("history")]
    assert all("env_steps" in row for row in history)
    for key in ("train/loss", "val/score"):
        in_csv = [float(row[key]) for row in metric_rows("second") if row[key]]
        assert [row[key] for row in history if key in row] == in_csv != []

    axes = [record.metric.step_metric for record in logged if record.metric.glob_name == "*"]
    assert axes[-1] == "env_steps"
    config = {k: v for record in logged for k, v in values(record.config.update).items()}
    assert config == yaml.safe_load(Path("second/config.yaml").read_text())

    assert not any(record.artifact.type == "model" for record in records("first"))
    (artifact,) = (record.artifact for record in logged if record.artifact.type == "model")
    (entry,) = artifact.manifest.contents
    assert "best" in artifact.aliases
    assert Path(entry.local_path).read_bytes() == Path("second/checkpoints/best.ckpt").read_bytes()

    (path,) = Path("second").glob("wandb/offline-run-*/files/media/table/val/*.json")
    table = json.loads(path.read_text())
    assert table["columns"] == ["task", "group", "score", "steps", "transcript"]
    assert len(table["data"]) == 8 and "\n> " in table["data"][0][-1]


def test_online_without_a_key_is_one_line_and_no_prompt(refused):
    assert "wandb login" in refused("fit", "-c", "cooking/quick", *TINY, "--wandb.mode=online")
