"""SQuAD's own files."""

import json

import numpy as np
import pytest
import torch
from helpers import REFERENCE_DATA, results
from lit_rl.datamodules.imrc import ImrcData
from torchmetrics.functional.text import squad

from lit_rl.acting import rollout
from lit_rl.experiment.shipped import CONFIGS
from lit_rl.io.files import read_json
from lit_rl.loop.checkpoint_file import KEY, read_checkpoint
from lit_rl.modules import NoGraph, ScriptedSearch
from lit_rl.systems.text.actor import TextActor
from lit_rl.zoo import find_checkpoint

DATA = REFERENCE_DATA / "squad"
ROWS = {
    ("stop", "easy"): (0.366, 0.366, 0.366),
    ("random", "easy"): (0.391, 0.651, 0.679),
    ("random", "hard"): (0.473, 0.551, 0.552),
    ("rare", "hard"): (0.671, 0.693, 0.693),
    ("probe", "hard"): (0.833, 0.947, 0.955),
    ("scan", "easy"): (0.831, 0.918, 0.970),
}
"""Sufficient information with 1, 3 and 5 slots, from a separate program with spaCy's tokens."""

pytestmark = [
    pytest.mark.reference,
    pytest.mark.skipif(not DATA.is_dir(), reason="no squad folder in $LIT_RL_REFERENCE_DATA"),
]


@pytest.mark.slow
def test_the_papers_split():
    data = ImrcData(root=DATA)
    assert [len(data.questions(s)) for s in ("train", "valid", "test")] == [82_441, 5_158, 10_570]


def test_the_unanswerable_questions_of_squad_2_are_left_out():
    with pytest.warns(UserWarning, match="5945 left out"):
        assert len(ImrcData("squad2", DATA).questions("test")) == 5_928


@pytest.mark.slow
@pytest.mark.parametrize(("rule", "mode"), ROWS)
def test_a_rule_finds_as_much_as_it_does_elsewhere(rule, mode):
    spec = read_checkpoint(find_checkpoint("zoo:imrc/scratch"))[KEY]["spec"]
    script = ScriptedSearch(spec, rule)
    actor = TextActor(NoGraph(spec), script, script, torch.device("cpu"), None)
    for memory, expected in zip((1, 3, 5), ROWS[rule, mode], strict=True):
        data = ImrcData(root=DATA, mode=mode, memory=memory)
        tasks, env = data.tasks("test"), data.make_env(training=False)
        found = [
            episode.outcome["sufficient_information"]
            for start in range(0, len(tasks), 500)
            for episode in rollout(actor, env, tasks[start : start + 500])
        ]
        assert np.mean(found) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    ("count", "tolerance"), [(300, 0.08), pytest.param(10_570, 0.005, marks=pytest.mark.slow)]
)
def test_the_zoo_agent_has_its_listed_score_by_torchmetrics(cli, count, tolerance):
    options = [f"--data.root={DATA}", f"--data.test_tasks={count}", "--run_dir=run"]
    cli("test", "--ckpt_path=zoo:imrc/scratch", *options)
    found = results("run")
    truths = {
        asked["id"]: {"text": [answer["text"] for answer in asked["answers"]]}
        for article in read_json(DATA / "dev-v1.1.json.gz")["data"]
        for paragraph in article["paragraphs"]
        for asked in paragraph["qas"]
    }
    theirs = squad(
        [{"id": task["name"], "prediction_text": task["answer"]} for task in found["tasks"]],
        [{"id": task["name"], "answers": truths[task["name"]]} for task in found["tasks"]],
    )
    assert len(found["tasks"]) == count
    for ours, name in (("test/score", "f1"), ("test/exact_match", "exact_match")):
        assert found["metrics"][ours] == pytest.approx(theirs[name].item() / 100, abs=1e-4)
    listed = json.loads((CONFIGS / "measured.json").read_text())["zoo:imrc/scratch"]["score"]
    assert found["metrics"]["test/score"] == pytest.approx(listed, abs=tolerance)


@pytest.mark.parametrize(
    ("count", "slack"), [(300, 0.07), pytest.param(3000, 0, marks=pytest.mark.slow)]
)
def test_the_declining_agent_declines_without_losing_much(cli, count, slack):
    def metrics(*options):
        data = f"--data.root={DATA}", f"--data.test_tasks={count}"
        cli("test", "--ckpt_path=zoo:imrc/agent", *data, *options, "--run_dir=run")
        return results("run")["metrics"]

    listed = json.loads((CONFIGS / "measured.json").read_text())
    score, never_declining = metrics()["test/score"], listed["zoo:imrc/scratch"]["score"]
    assert score == pytest.approx(listed["zoo:imrc/agent"]["score"], abs=0.02 + slack)
    assert never_declining - score <= 0.05 + slack
    assert metrics("--model.decline_odds=null")["test/score"] >= never_declining - slack
    assert metrics("--data.test_removed=1")["test/score_if_unanswerable"] >= 0.8 - slack
