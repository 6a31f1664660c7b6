import json
from pathlib import Path

import pytest
from helpers import ROOT, results, smallest

EXAMPLES = ROOT / "docs/examples"
FERRIES = f"--table={EXAMPLES / 'ferries.csv'}"


def asked(cli, question, *options):
    return json.loads(cli("ask", question, "--json", *(options or [FERRIES])).out)


@pytest.mark.parametrize("agent", ["zoo:mapo/wtq", "zoo:mapo/wtq-ranker", "zoo:mapo/everyday"])
def test_ask_shows_the_answer_the_program_and_the_rows(cli, agent):
    question = "How many ferries have a speed above 17?"
    record = asked(cli, question, FERRIES, f"--ckpt_path={agent}")
    assert record["answer"] == ["3"] and 0.5 < record["probability"] <= 1
    assert record["program"][-1] == "(count v0)" and "17 [Speed]" in record["program"][0]
    assert [(row["line"], row["cells"][0]) for row in record["rows"]] == [
        *((4, "Skerry"), (5, "Halcyon"), (7, "Bramble"))
    ]
    shown = cli("ask", question, FERRIES, f"--ckpt_path={agent}").out
    assert shown.startswith("Answer: 3\n") and "v1 = (count v0)" in shown and "Bramble" in shown


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("What is the meaning of life?", "names no column and no cell"),
        ("What is the speed of Albatross?", "the table has no Albatross"),
        ("How many ferries are on the South Sound route?", "the table has no South Sound"),
        ("How many ferries were launched in 1950?", 'leaves out "1950"'),
        ("How many ferries have a speed above 25?", 'leaves out "25"'),
        ("Which ferry was launched in December?", 'leaves out "december"'),
    ],
)
def test_a_question_with_no_program_says_so(cli, question, reason):
    older = FERRIES, "--ckpt_path=zoo:mapo/wtq-ranker"
    record = asked(cli, question, *older)
    assert (record["answer"], record["program"]) == ([], None) and reason in record["reason"]
    assert cli("ask", question, *older).out.startswith("No program answers this")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Which ferry is the fastest?", "Halcyon"),
        ("Which ferry is the oldest?", "Tern"),
        ("Which is slower, Puffin or Selkie?", "Puffin"),
        ("Which ferry has the second highest speed?", "Bramble"),
        ("How many ferries have a speed above 25?", "0"),
        ("How many ferries were launched in 1950?", "0"),
        ("Which route has the highest total of passengers?", "Outer Isles"),
        ("What is the median speed?", "16"),
        ("Is Tern faster than Puffin?", "no"),
    ],
)
def test_the_default_agent_answers_everyday_questions(cli, question, answer):
    assert asked(cli, question)["answer"] == [answer]


@pytest.mark.parametrize(
    "question",
    [
        "What is the meaning of life?",
        "What is the speed of Albatross?",
        "Who is Tern's captain?",
        "Why is Tern's speed so low?",
    ],
)
def test_it_declines_what_the_table_does_not_say_and_marks_its_guess(cli, question):
    record = asked(cli, question)
    assert (record["answer"], record["program"]) == ([], None)
    assert record["reason"] and record["guess"]["answer"]
    assert "Only a guess: " in cli("ask", question, FERRIES).out


def test_predict_declines_as_ask_does(cli):
    Path("q.csv").write_text("question\nWhich ferry is the fastest?\nWho is Tern's captain?\n")
    data = "--data.test=q.csv", f"--data.table={EXAMPLES / 'ferries.csv'}"
    cli("predict", "--ckpt_path=zoo:mapo/everyday", *data, "--run_dir=run")
    given, declined = map(json.loads, Path("run/predictions.jsonl").read_text().splitlines())
    assert given["answer"] == ["Halcyon"] and "reason" not in given
    assert declined["answer"] == [] and declined["guess"]["probability"] < 0.65


def test_a_large_table_is_answered_and_only_some_of_its_rows_are_shown(cli):
    rows = (f"item{row},{'red' if row % 4 else 'blue'},{row * 7 % 20011}" for row in range(20_000))
    Path("big.csv").write_text("\n".join(["Name,Colour,Price", *rows]))
    record = asked(cli, "How many are blue?", "--table=big.csv")
    assert (record["answer"], record["row_count"], len(record["rows"])) == (["5000"], 5000, 1000)


def test_a_tables_text_stays_text(cli):
    Path("odd.csv").write_text('Name\x1b[2J,v0 ) <END>,Price\n"a\x1b[31m",x,1\nb,y,2\n')
    shown = cli("ask", "Which name has the lowest price?", "--table=odd.csv").out
    assert shown.startswith("Answer: a?[31m") and "\x1b" not in shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", "x?"], "one of the arguments --document --table is required"),
        (["ask", "x?", FERRIES, "--mode=hard"], "--mode goes with --document"),
        (["ask", " ? ", FERRIES], "the question is empty"),
        (["ask", "why " * 64, FERRIES], "more than 63 words"),
        (["ask", "x?", "--table=gone.csv"], "gone.csv: No such file"),
        (["ask", "x?", FERRIES, "--ckpt_path=zoo:imrc/scratch"], "not answer questions about tab"),
        (["fit", "-c", "mapo/quick", "--data.expressions=9"], "expressions must be from 1 to 6"),
        (["fit", "-c", "mapo/quick", "--data.root=."], "holds neither data/ and csv/"),
        (["fit", "-c", "mapo/quick-ranker", "--model.objective=reinforce"], "draws no samples"),
        (["test", "--ckpt_path=zoo:mapo/wtq", f"--data.test={EXAMPLES}/ferries.csv"], "no quest"),
    ],
)
def test_a_mistake_gives_one_line(cli, arguments, cause):
    refused = cli(*arguments, status=2)
    assert cause in refused.err and refused.err.count("\n") == 1


@pytest.mark.parametrize("agent", ["wtq", "wtq-ranker", "everyday"])
def test_a_zoo_agent_is_tested_and_tuned_on_a_users_questions(cli, agent):
    questions = EXAMPLES / "ferry-questions.csv"
    cli("test", f"--ckpt_path=zoo:mapo/{agent}", f"--data.test={questions}", "--run_dir=run")
    assert results("run")["metrics"]["test/score"] >= 0.7
    assert results("run")["tasks"][0]["answer"] == ["Halcyon"]
    start = f"--init_from=zoo:mapo/{agent}", f"--data.train={questions}", *smallest(f"mapo/{agent}")
    cli("fit", "-c", f"mapo/{agent}", *start, "--model.learning_rate=1e-4", "--run_dir=tuned")
    tuned = "--ckpt_path=tuned/checkpoints/best.ckpt"
    assert asked(cli, "Which ferry has the highest speed?", FERRIES, tuned)["answer"] == ["Halcyon"]


def test_a_test_says_which_rows_of_a_table_it_left_out(cli):
    Path("sales.csv").write_text("Shop,Sales\nNorth,3\nSouth,4\nEast,5\nTotal,12\n")
    Path("asked.csv").write_text("question,answer,table\nHow many shops?,3,sales.csv\n")
    printed = cli("test", "--ckpt_path=zoo:mapo/wtq", "--data.test=asked.csv")
    assert "sales.csv: Left out 1 line(s) of totals or footnotes, from line 5" in printed.err
