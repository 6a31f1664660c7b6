"""The wordings of QAit's questions, and the parts that learn to read them."""

from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import results
from lit_rl.datamodules.qait import QaitData
from lit_rl.datamodules.qait.catalogue import MADE_UP
from lit_rl.datamodules.qait.options import KINDS
from lit_rl.datamodules.qait.prose import QUESTIONS
from lit_rl.datamodules.qait.questions import TOPICS
from lit_rl.datamodules.qait.reader import read_question
from lit_rl.datamodules.qait.wordings import named_wordings

import lit_rl
from lit_rl.agents import QuestionDQN
from lit_rl.core.splits import SPLITS
from lit_rl.text.tokens import tokenise

SMALL_HOUSES = [
    *("--data.rooms=[3,4]", "--data.valid_tasks=1", "--data.test_tasks=60", "--data.max_steps=20"),
    *("--model.graph_updater=lit_rl.modules.SeenGraph", "--model.learning_rate=0.006"),
    *("--collector.updates_per_epoch=300", "--collector.steps_per_update=12"),
    *("--trainer.max_epochs=1", "--model.batch_size=32", "--model.epsilon.updates=150"),
]


def asked(data, split):
    env = data.make_env(training=False)
    return [seen.goal for seen in env.reset(data.tasks(split), ()).observations]


def of_split(name, split):
    return [(topic, t) for topic, each in named_wordings(name)[split].items() for t in each]


def test_no_wording_is_in_two_splits_or_two_topics():
    every = [tokenise(text) for split in SPLITS for _, text in of_split("varied", split)]
    assert len(every) - len({*every}) == 2  # The plain and the published ones share two.
    for split in SPLITS:
        assert [*named_wordings("varied")[split]] == [*QUESTIONS]
    assert {*of_split("published", "test")} <= {*of_split("varied", "train")}


@pytest.mark.parametrize("split", SPLITS)
def test_the_subject_is_found_in_every_wording(split):
    for topic, text in of_split("varied", split):
        for subject in ("red hot pepper", "egg") if topic in KINDS else (MADE_UP[7],):
            assert TOPICS.split(text.format(subject))[0] == subject, text


@pytest.mark.parametrize(
    ("options", "name"),
    [({}, "varied"), ({"mode": "faithful"}, "published"), ({"wordings": "plain"}, "plain")],
)
def test_each_split_is_asked_in_its_own_wordings(options, name):
    data = QaitData(KINDS, train_tasks=30, valid_tasks=30, test_tasks=30, **options)
    for split in SPLITS:
        templates = {tokenise(text.format("x")) for _, text in of_split(name, split)}
        used = {TOPICS.split(question)[1] for question in asked(data, split)}
        assert {tuple("x" if t == "{}" else t for t in tokens) for tokens in used} <= templates
        assert len(used) > (50 if name == "varied" else 8)
    assert ("topics" in data.spec) == (name == "varied")


def test_a_file_replaces_its_topics_and_is_known_by_its_content():
    Path("w.yaml").write_text("location: Which place has the {}?\n", encoding="utf-16")
    data = QaitData(["location", "existence"], "faithful", test_tasks=5, wordings="w.yaml")
    assert [q.split()[:2] for q in asked(data, "test")[4:6]] == [
        ["Which", "place"],
        ["is", "there"],
    ]
    Path("w.yaml").write_text("location: ['Find the {}.']\n")
    assert QaitData(wordings="w.yaml").conditions["wordings"] != data.conditions["wordings"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "must map each topic"),
        ("{}", "has no topic"),
        ("- Where is {}?", "must map each topic"),
        ("locaton: ['{}?']", "unknown topic 'locaton'; did you mean location?"),
        ("attribute: ['{}?']", "use location, existence, edible"),
        ("sharp: []", "sharp has no template"),
        ("sharp: ['Is {} sharp?', 'Is it sharp?']", "template 2 of sharp needs {} once"),
        ("sharp: ['Is {} as sharp as {}?']", "needs {} once"),
        ("sharp: ['Is {0.__class__} sharp?']", "no other brace"),
        ("sharp: ['Are {}s sharp?']", "as a word of its own"),
        ("sharp:\n- Tell me: is {} sharp?", "put it in quotes"),
        ("sharp:\n- {} is sharp?", "line 2: not valid YAML"),
        ("location: [Where is the {}?]", "put each template in quotes"),
        ("location: ['Where is the {}? I need it for the milk.']", "names milk too"),
        (f"sharp: ['{'very ' * 70}{{}}']", "longer than 300"),
    ],
)
def test_a_bad_file_gets_one_line(refused, text, cause):
    Path("w.yaml").write_text(text)
    line = refused("test", "-c", "qait/solver", "--data.wordings=w.yaml")
    assert cause in line and "w.yaml" in line


def test_the_script_reads_all_that_it_was_given_and_most_of_what_it_was_not():
    for split, least in (("train", 1), ("valid", 0.85)):
        read = [read_question(t.format(MADE_UP[0]))[0] == k for k, t in of_split("varied", split)]
        assert np.mean(read) >= least


def test_a_mistyped_name_of_wordings_is_corrected(refused):
    assert "did you mean published" in refused("test", "-c=qait/solver", "--data.wordings=publised")


@pytest.mark.parametrize(("name", "least"), [("published", 1), ("varied", 0.93)])
def test_the_shipped_reader_knows_the_topics_of_test_wordings(name, least):
    reader = QuestionDQN.load_from_checkpoint("zoo:qait/agent").topic_reader.eval()
    topics, texts = zip(*of_split(name, "test"), strict=True)
    views = [[reader.encode(TOPICS.split(text.format(MADE_UP[0]))[1])] for text in texts]
    with torch.no_grad():
        read = reader(np.array(views, dtype=object)).argmax(dim=1).tolist()
    assert np.mean(np.array([*QUESTIONS])[read] == topics) >= least


def test_a_shipped_agent_answers_a_users_wordings_and_is_not_told_their_topics(cli):
    Path("w.yaml").write_text(
        "location: ['What holds the {}?']\n"
        "existence: ['Is there a place where I can get {}?', 'Does a {} exist?']\n"
    )
    data = "--data.wordings=w.yaml", "--data.questions=location,existence", "--data.test_tasks=15"
    cli("test", "--ckpt_path=zoo:qait/agent", *data, "--run_dir=run")
    found = results("run")
    assert found["metrics"]["test/score"] >= 0.9
    assert not found["conditions"]["help"] and "topic" in found["conditions"]["training_help"]


def test_only_training_is_shown_the_true_topic():
    agent = lit_rl.build("qait/quick").agent
    assert (agent.actor(explore=True).help, agent.actor(explore=False).help) == ({"topic"}, set())


@pytest.mark.slow
@pytest.mark.parametrize("reword", ["true", "false"])
def test_the_kind_of_answer_is_learned_where_the_first_word_misleads(cli, reword):
    Path("w.yaml").write_text(
        "location: ['Name what has the {}.']\nexistence: ['Where things lie, is one a {}?']"
    )
    options = "--data.wordings=w.yaml", "--data.questions=location,existence"
    fit = "fit", "-c", "qait/location", f"--model.reword={reword}"
    cli(*fit, *SMALL_HOUSES, *options, "--run_dir=run")
    cli("test", "--ckpt_path=run/checkpoints/best.ckpt", "--run_dir=run")
    found = results("run")["metrics"]
    assert min(found["test/score/location"], found["test/score/existence"]) >= 0.7
