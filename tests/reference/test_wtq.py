import json
import re
import tarfile

import pytest
from helpers import REFERENCE_DATA, results
from lit_rl.datamodules.tables import wtq
from lit_rl.datamodules.tables.examples import Example
from lit_rl.datamodules.tables.goals import Goal
from lit_rl.datamodules.tables.language import Language
from lit_rl.datamodules.tables.quantities import spell

from lit_rl.experiment.shipped import CONFIGS
from lit_rl.metrics import AnswerAccuracy
from lit_rl.text.answers import answers_match

DATA = REFERENCE_DATA / "wtq"
pytestmark = [
    pytest.mark.reference,
    pytest.mark.skipif(not DATA.is_dir(), reason=f"no reference data in {DATA}"),
]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wtq")
    with tarfile.open(DATA / "WikiTableQuestions.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "WikiTableQuestions"


def records(path):
    header, *lines = (line.split("\t") for line in path.read_text("utf-8").split("\n") if line)
    return [dict(zip(header, line, strict=True)) for line in lines]


def test_every_answer_matching_vector_agrees():
    lines = (DATA / "answer_match_vectors.jsonl").read_text("utf-8").splitlines()
    vectors = [*map(json.loads, lines)]
    wrong = [
        vector
        for vector in vectors
        if answers_match(vector["prediction"], vector["target"], vector["target_canon"])
        != vector["correct"]
    ]
    assert vectors and not wrong


def test_the_published_predictions_score_2006_of_4344(root):
    lines = (DATA / "mapo_ensemble_test_predictions.tsv").read_text("utf-8").split("\n")
    predicted = {name: answer for name, *answer in (line.split("\t") for line in lines)}
    tagged, metric = records(root / "tagged/data/pristine-unseen-tables.tagged"), AnswerAccuracy()
    metric.update(
        [predicted.get(record["id"], []) for record in tagged],
        *(
            [wtq.split_list(record[name]) for record in tagged]
            for name in ("targetValue", "targetCanon")
        ),
    )
    assert (metric.total, metric.count) == (2006, 4344)
    questions = wtq.read_questions(root, wtq.FILES["test"])
    assert (
        sum(question.goal.matches(predicted.get(question.name, [])) for question in questions)
        == 2006
    )


def test_our_rules_find_most_of_what_the_tagger_did(root):
    tagged = records(root / "tagged/data/pristine-seen-tables.tagged")[::5]
    questions = wtq.read_questions(root, "pristine-seen-tables")[::5]
    canonical, numbers = [], []
    for record, question in zip(tagged, questions, strict=True):
        canonical.append(Goal(question.goal.texts).matches(wtq.split_list(record["targetCanon"])))
        entities = Example(question, Language()).problem.entities
        found = {spell(item) for entity in entities for item in entity.values.items}
        pairs = zip(record["nerTags"].split("|"), record["nerValues"].split("|"), strict=True)
        values = {value.lstrip("<>=~") for tag, value in pairs if tag == "NUMBER"}
        if "score" not in question.text:  # The tagger takes that for 20.
            numbers += [v[:-2] in found for v in values if re.fullmatch(r"[1-9]\d*\.0", v)]
    assert sum(canonical) > 0.98 * len(canonical) and sum(numbers) > 0.95 * len(numbers)


@pytest.mark.slow
def test_the_search_covers_74_percent(root):
    questions = wtq.read_questions(root, wtq.FILES["train"])[::10]
    covered = sum(bool(Example(question, Language()).rewarded_programs) for question in questions)
    assert covered > 0.74 * len(questions)


@pytest.mark.parametrize(
    ("count", "tolerance"), [(200, 0.09), pytest.param(4344, 0.003, marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("name", ["zoo:mapo/wtq", "zoo:mapo/wtq-ranker", "zoo:mapo/everyday"])
def test_a_zoo_agent_reproduces_its_listed_score(cli, root, name, count, tolerance):
    given = f"--data.root={root}", f"--data.test_tasks={count}"
    cli("test", "--ckpt_path", name, *given, "--run_dir=run")
    listed = json.loads((CONFIGS / "measured.json").read_text())[name]["score"]
    assert results("run")["metrics"]["test/score"] == pytest.approx(listed, abs=tolerance)
