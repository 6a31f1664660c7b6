"""`lit-rl ask`, and playing and testing on documents."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import FEW_PASSAGES, SMALLEST, results
from lit_rl.datamodules.imrc import ImrcData

import lit_rl
from lit_rl.core.errors import UserError

NOTES = """# Kestrel Point

The station stands on a windy cliff. Visitors may walk along the wall.

The lighthouse was designed by **Renée Okafor**
in 1871. Its lamp burned whale oil \x1b[2J at first.
"""
ASK = ["ask", "Who designed the lighthouse?", "--document=notes.md"]
ZOO = "--ckpt_path=zoo:imrc/scratch"


@pytest.fixture(autouse=True)
def _notes(_in_a_scratch_folder):
    Path("notes.md").write_text(NOTES, encoding="utf-16", newline="\r\n")


def test_ask_gives_the_answer_its_place_and_the_search(cli):
    record = json.loads(cli(*ASK, "--json").out)
    assert record["answer"] == NOTES[record["start"] : record["end"]] == "Renée Okafor"
    assert (record["line"], record["help"]) == (5, [])
    assert record["search"][0] == {"command": None, "line": 1, "sentence": "Kestrel Point"}
    assert record["search"][-1]["line"] == 5

    lamp = "ask", "What did the lamp burn?", "--document=notes.md"
    assert "whale oil" in (shown := cli(*lamp).out) and "\x1b" not in shown
    shown = cli(*lamp, ZOO).out
    assert "line 6: Its lamp" in shown and "\nAnswer: " in shown
    assert "\x1b" not in shown and "guess" not in shown


def test_an_agent_that_cannot_decline_says_when_it_found_no_word_of_the_question(cli):
    assert "mere guess" in cli("ask", "Who invented penicillin?", "--document=notes.md", ZOO).out


def test_the_page_of_a_long_document_holds_only_what_was_read(cli):
    Path("notes.md").write_text("Rain fell all day. " * 500 + NOTES, encoding="utf-8")
    cli(*ASK, "--html=page.html")
    text = Path("page.html").read_text()
    search = json.loads(re.search(r'application/json">(.*?)</script>', text, re.DOTALL)[1])[
        "search"
    ]
    assert search["count"] == 505 and len(search["sentences"]) <= 20
    assert [marked for _, _, marked, _ in search["sentences"] if marked] == ["Renée Okafor"]


def test_the_page_of_a_short_document_holds_no_unread_line_and_no_folder(cli):
    path = Path("notes.md").absolute()
    path.write_text(NOTES + "\nThe door code is 4417.\n", encoding="utf-8")
    record = json.loads(cli(*ASK[:2], f"--document={path}", "--html=page.html", "--json").out)
    assert not any("4417" in step["sentence"] for step in record["search"])
    page = Path("page.html").read_text()
    assert "Okafor" in page and "4417" not in page and str(path.parent) not in page


def test_a_page_does_not_quote_a_true_answer_from_an_unread_line(cli):
    asked = {"context": "Rain fell. The code is 4417.", "question": "Which?", "answers": ["4417"]}
    Path("q.json").write_text(json.dumps(asked))
    said = cli("play", "imrc", "--questions=q.json", ZOO, "--max_steps=1", "--html=page.html").out
    page = Path("page.html").read_text()
    assert "The answer is: 4417" in said and "F1 0.00" in page and "4417" not in page


def test_ask_lists_a_pretrained_reader_as_help(cli, tiny_reader):
    assert json.loads(cli(*ASK, "--json", f"--reader={tiny_reader}").out)["help"] == [
        "pretrained_model"
    ]


@pytest.mark.slow
def test_a_reader_from_the_hub_answers(cli):
    reader = "--reader=distilbert/distilbert-base-cased-distilled-squad"
    assert json.loads(cli(*ASK, "--json", reader).out)["answer"] == "Renée Okafor"


def test_a_person_plays_a_question_of_the_set_or_their_own(cli):
    truth = ImrcData("builtin").questions("test")[3].answers[0].text
    typed = f"next\nstop\n{truth}\nnext\n"
    shown = cli("play", "imrc", "--seed=3", "--memory=3", "--json", stdin=typed).out
    records = [json.loads(line) for line in shown.splitlines()]
    assert [record["won"] for record in records] == [False, False, False, True]
    assert records[1]["text"].count("\n") == 1

    playing = ["play", "notes.md", "--question=Which lamp?", "--mode=hard"]
    shown = cli(*playing, stdin="next\nctrl+f lamp\n").out
    assert "You can type: stop, ctrl+f lamp," in shown and "Its lamp burned" in shown


def test_letters_that_the_terminal_lacks_are_escaped():
    command = [sys.executable, "-m", "lit_rl", "play", "notes.md", "--question=Who designed it?"]
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    shown = subprocess.check_output(command, input=b"ctrl+f designed\n", env=env)
    assert rb"Ren\xe9e Okafor" in shown


def test_results_give_each_answer_with_its_offset(cli):
    cli("test", ZOO, "--data.dataset=builtin", "--data.test_tasks=20", "--run_dir=run")
    questions = ImrcData("builtin", test_tasks=20).questions("test")
    for task, question in zip(results("run")["tasks"], questions, strict=True):
        assert task["name"] == question.name and task["answer"]
        assert question.document.text.startswith(task["answer"], task["answer_start"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", " ?", "--document=notes.md"], "the question is empty"),
        (["ask", "Who?", "--document=empty.txt"], "empty.txt: is empty"),
        (["ask", "Who?", "--document=missing.txt"], "missing.txt"),
        (["ask", "Who?", "--document=report.pdf"], "is a PDF"),
        (["ask", "Who?"], "--document"),
        ([*ASK, "--html=notes.md"], "no .html file"),
        ([*ASK, "--ckpt_path=zoo:cooking/seen-graph"], "not made to search documents"),
        (["play", "imrc", "--memory=0"], "memory must be"),
        (["play", "imrc", "--seed=-1"], "--seed cannot be negative"),
        (["play", "imrc", "--mode=faithful"], "easy or hard"),
        (["play", "qait/location", "--mode=hard"], "corrected or faithful"),
        (["play", "level-1", "--memory=3"], "takes no --memory"),
        (["play", "qait/location", ZOO], "does not fit QAit"),
        (["fit", "-c", "imrc/quick", "--data.root=."], "has no train"),
        (
            ["fit", "-c", "imrc/quick", "--model.command_generator=Searcher"],
            "needs named things to act on",
        ),
        (["fit", "-c", "imrc/quick", "--model.answerer=QaNetReader"], "QuerySlots"),
        (["fit", "-c", "imrc/quick", "--model.command_generator=ScriptedSearch"], "lit-rl test"),
        (["fit", "-c", "qait/blind", "--model.answerer=SpanReader"], "needs documents to search"),
    ],
)
def test_a_mistake_gets_one_line(refused, arguments, cause):
    Path("empty.txt").write_text("\ufeff \n", encoding="utf-8")
    Path("report.pdf").write_text("%PDF-1.7 stream")
    assert cause in refused(*arguments)


@pytest.mark.parametrize("option", ["--data.root=theirs", "--data.dataset=builtin"])
def test_a_named_folder_or_data_set_replaces_the_stored_test_file(cli, option):
    Path("theirs").mkdir()
    for path in ("mine.jsonl", "theirs/test.jsonl"):
        record = {"context": f"Ada wrote {path}.", "question": "Who wrote?", "answers": ["Ada"]}
        Path(path).write_text(json.dumps(record))
    cli(
        "fit", "-c", "imrc/quick", *FEW_PASSAGES, *SMALLEST, "--data.test=mine.jsonl", "--run_dir=r"
    )
    games = []
    for options in ([], [option]):
        cli("test", "--ckpt_path=r/checkpoints/best.ckpt", "--run_dir=r", *options)
        games.append(results("r")["conditions"]["games"])
    assert games[0].endswith("mine.jsonl") and not games[1].endswith("mine.jsonl")


def test_predict_answers_questions_that_have_no_answer_and_test_does_not(cli, refused):
    asked = {"context": "The tower was designed by Ada Brook.", "question": "Who designed it?"}
    records = asked, asked | {"question": "Who designed the tower?", "answers": ["Ada Brook"]}
    Path("q.jsonl").write_text("\n".join(map(json.dumps, records)))
    data = "--ckpt_path=zoo:imrc/scratch", "--data.test=q.jsonl"
    cli("predict", *data, "--run_dir=run")
    found = map(json.loads, Path("run/predictions.jsonl").read_text().splitlines())
    assert [(r["answer"], r["score"]) for r in found] == [("Ada Brook", None), ("Ada Brook", 1)]
    assert "line 1: has no 'answers'" in refused("test", *data)


def test_the_function_gives_the_commands_record_and_loads_its_agent_once(cli, monkeypatch):
    record = json.loads(cli(*ASK, "--json").out)
    monkeypatch.setattr("lit_rl.cli.loading.load_agent", None)
    assert json.loads(json.dumps(lit_rl.ask(ASK[1], document=Path("notes.md")))) == record
    with pytest.raises(UserError, match="--sheet goes with --table"):
        lit_rl.ask("-Who?", document="notes.md", sheet="A")
