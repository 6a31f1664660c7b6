"""What users stored with a release opens in every later one. The archives are never remade.

Each holds a tiny run after `fit`, `validate` and `test`, or a finished sweep, or a cache.
"""

import json
import shutil
from pathlib import Path

import pytest
import pytorch_lightning as pl
from helpers import checkpoint, metric_rows, results

import lit_rl
from lit_rl.loop import Collector
from lit_rl.loop.checkpoint_file import read_checkpoint
from lit_rl.loop.plain import from_plain
from lit_rl.reporting import Report

STORED = Path(__file__).parent / "format-1"


def unpack(name):
    shutil.unpack_archive(STORED / f"{name}.tar.xz", ".", filter="data")


@pytest.mark.parametrize("name", sorted(path.name[:-7] for path in STORED.glob("run-*")))
def test_a_run_is_reported_scores_as_it_did_and_trains_on(cli, name):
    unpack(name)
    then, rows = results("run"), metric_rows("run")
    assert Report("run").test[0].mean("score") == pytest.approx(then["metrics"]["test/score"])
    cli("test", "--ckpt_path=run/checkpoints/best.ckpt", "--run_dir=now")
    now = results("now")
    assert [task["id"] for task in now["tasks"]] == [task["id"] for task in then["tasks"]]
    assert {key: now["metrics"][key] for key in then["metrics"]} == pytest.approx(then["metrics"])
    assert then["conditions"].items() <= now["conditions"].items()

    updates = checkpoint("run")["lit_rl"]["progress"]["updates"]
    resumed = cli("fit", "--ckpt_path=run/checkpoints/last.ckpt", "--trainer.max_epochs=2")
    warned = [line for line in resumed.err.splitlines() if "warning" in line]
    assert all("newer than your current Lightning" in line for line in warned)  # make test-oldest
    assert checkpoint("run")["lit_rl"]["progress"]["updates"] == 2 * updates
    assert metric_rows("run")[0].items() >= rows[0].items()
    cli("fit", "-c", "run/config.yaml", "--print_config")


def test_a_format_1_answerer_keeps_its_rule_and_its_examples():
    unpack("run-qait")
    path = Path("run/checkpoints/last.ckpt")
    experiment = lit_rl.load(str(path))
    then, now = (
        from_plain(saved["callbacks"]["Collector"]["ranks"][0]["parts"])["buffer/answers"][
            "columns"
        ]
        for saved in (checkpoint("run"), read_checkpoint(path))
    )
    log_p, is_where = experiment.agent.answerer(now["view"]), then["view"][:, -1].astype(bool)
    assert is_where.any() and experiment.data.wordings == "plain"
    assert log_p[:, 2:].exp().sum(dim=1).tolist() == pytest.approx(is_where * 1.0, abs=1e-5)
    assert (now["answer"] == then["answer"] + 2 * is_where).all()


def test_a_stock_trainer_resumes_a_run_that_needs_migrating():
    unpack("run-qait")
    experiment = lit_rl.load("run/checkpoints/last.ckpt")
    collector = Collector(**checkpoint("run")["lit_rl"]["config"]["collector"])
    trainer = pl.Trainer(max_epochs=2, callbacks=[collector], logger=False, accelerator="cpu")
    trainer.fit(experiment.agent, experiment.data, ckpt_path="run/checkpoints/last.ckpt")
    assert experiment.agent.progress.updates == 2 * collector.updates_per_epoch


def test_a_finished_sweep_has_nothing_left_to_run(cli):
    unpack("sweep")
    files = {path: path.read_bytes() for path in Path("runs").glob("*/trial-*/*.*")}
    cli("sweep", "tiny.yaml")
    assert files and files == {path: path.read_bytes() for path in Path("runs").glob("*/*/*.*")}
    assert len(json.loads(Path("runs/sweep-tiny/sweep.json").read_text())["settings"]) == 1


def test_a_cache_gives_its_questions_and_its_trust(monkeypatch):
    from lit_rl.datamodules.imrc import corpus

    from lit_rl.loop.trust import require_trusted

    unpack("cache")
    monkeypatch.setenv("LIT_RL_CACHE", "cache")
    require_trusted(Path("theirs.ckpt"), {"env": "errands.Errands"})
    monkeypatch.delattr(corpus, "checked")  # It must not parse the file anew.
    ((question,),) = corpus.read_corpus(Path("questions.json")).articles
    assert question.text == "Who mended the weir?"
