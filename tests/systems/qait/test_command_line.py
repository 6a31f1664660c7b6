import json
import re
from pathlib import Path

import pytest
from helpers import results
from lit_rl.datamodules.qait import QaitData
from lit_rl.datamodules.qait.engine import PROMPT, QaitGame
from lit_rl.datamodules.qait.wordings import named_wordings

FIT = ["fit", "-c", "qait/location", "--run_dir=run"]
QAIT = "--data=lit_rl.datamodules.qait.QaitData"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (
            [*FIT, "--data.questions=locaton"],
            "unknown question type 'locaton'; did you mean location?",
        ),
        ([*FIT, "--data.questions=[]"], "at least one question type"),
        ([*FIT, "--data.mode=easy"], "one of 'corrected', 'faithful'"),
        ([*FIT, "--data.rooms=13"], "2 to 12 rooms"),
        ([*FIT, "--data.rooms=[5,3]"], "2 to 12 rooms"),
        ([*FIT, "--data.rooms=4", "--data.map=fixed"], "the fixed map has 6 rooms"),
        ([*FIT, "--data.entities=[3,40]"], "entities a room"),
        ([*FIT, "--data.train_tasks=0"], "train_tasks must be positive"),
        ([*FIT, "--data.test_on=train"], "give train_tasks"),
        ([*FIT, "--data.vocabulary=absent.txt"], "absent.txt"),
        ([*FIT, "--model.command_generator.verbs=[go,eat]"], "no verb 'eat'"),
        ([*FIT, "--model.command_generator.rainbow.atoms=0"], "atoms must be positive"),
        ([*FIT, "--model.answerer=lit_rl.modules.PointerAnswerer"], "--model.answerer.sizes"),
        (
            [*FIT, "--model.graph_updater.ckpt_path=zoo:cooking/updater"],
            "of zoo:cooking/updater does not fit",
        ),
        ([*FIT, "--data=lit_rl.datamodules.cooking.CookingData"], "needs questions to answer"),
        (["test", "--ckpt_path=zoo:cooking/no-list", QAIT], "does not fit QAit"),
        (["play", "qait/colour"], "unknown question type 'colour'; use one of location"),
        (["play", "qait/location", "--ckpt_path=zoo:cooking/agent"], "does not fit QAit"),
        (["play", "level-1", "--ckpt_path=zoo:qait/location"], "made for questions"),
        (["play", "level-1", "--map=fixed"], "takes no --map"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_files(refused, arguments, cause):
    assert cause in refused(*arguments)
    assert not list(Path().iterdir())


def test_a_vocabulary_file_must_spell_every_command(cli, refused):
    words = [word for word in QaitData().spec["words"] if word != "the"]
    Path("words.txt").write_text("\r\n".join(["extra", *words]), encoding="utf-8-sig")
    assert QaitData(vocabulary=Path("words.txt")).spec["words"] == ["extra", *words]
    Path("words.txt").write_text("\n".join(word for word in words if word != "fridge"))
    line = refused(*FIT, "--data.vocabulary=words.txt")
    assert "words.txt" in line and "lacks 1 " in line and "fridge" in line


def test_a_person_plays_the_test_splits_question(cli):
    task = QaitData("existence", "faithful", "fixed").tasks("test")[7]
    game = QaitGame.of(task, named_wordings("published"))
    options = ["qait/existence", "--seed=7", "--mode=faithful", "--map=fixed", "--json"]
    typed = f"help\nwait\n{game.question.answer}\nlook\n"
    opening, helped, waited, last = map(
        json.loads, cli("play", *options, stdin=typed).out.splitlines()
    )
    assert opening["text"] == game.opening and opening["text"].startswith(game.question.text)
    assert "wait" in helped["text"] and (waited["text"], waited["done"]) == (PROMPT, False)
    assert (last["score"], last["done"], last["won"]) == (1, True, True)


def test_an_agents_play_shows_the_question_the_search_and_the_answer(cli):
    shown = cli("play", "qait/location", "--ckpt_path=zoo:qait/location", "--html=page.html").out
    data = re.search(r'application/json">(.*?)</script>', Path("page.html").read_text(), re.DOTALL)
    page = json.loads(data[1])
    question = QaitGame.of(QaitData().tasks("test")[0], named_wordings("varied")).question
    *search, before, last = page["turns"]
    assert page["question"] == question.text and shown.startswith(question.text)
    assert before["answers"][0][0] == question.answer and not any(t["answers"] for t in search)
    assert last["command"] == f"answer {question.answer}" and last["score"] == 1
    assert f"thinks  {question.answer}" in shown and "That is right" in shown


def test_results_give_each_kind_its_own_figures(cli):
    cli("test", "-c", "qait/solver", "--data.test_tasks=4", "--run_dir=run")
    found = results("run")
    steps = [task["steps"] for task in found["tasks"] if task["group"] == "existence"]
    assert found["metrics"]["test/steps/existence"] == sum(steps) / 4
    assert found["metrics"]["test/sufficient_information/location"] == 1
    assert (found["conditions"]["mode"], found["conditions"]["map"]) == ("corrected", "random")
