"""Questions that a text does not answer: how they are made, scored, learned and reported."""

import json
from pathlib import Path
from random import Random

import pytest
from helpers import FEW_PASSAGES, SMALLEST, results, same, training_state
from lit_rl.datamodules.imrc import ImrcData
from lit_rl.datamodules.imrc.engine import Rules, Search
from lit_rl.datamodules.imrc.records import Answer, Document, PassageQuestion
from lit_rl.datamodules.imrc.unanswerable import with_other_word, without_answer

import lit_rl
from lit_rl.text.commands import NO_ANSWER

MILL = """The mill at Alder Ford was built by Nora Quill in 1804. The first miller was Owen Hart.
Its wheel is six metres wide. A flood destroyed the bridge in 1911. The village has two inns."""
LEARNS = "--model.answerer.declines=true", "--model.command_generator.consults=true"


def question(text, answer, passage=MILL):
    return PassageQuestion("q", text, Document.of(passage), [Answer(answer, passage.index(answer))])


def test_the_answers_sentence_goes_unless_it_is_the_only_one():
    removed = without_answer(question("Who was the first miller?", "Owen Hart"))
    kept = [sentence.text for sentence in removed.document.sentences]
    assert len(kept) == 4 and "Owen" not in "".join(kept) and not removed.truths
    assert len(without_answer(question("When?", "1804. The first")).document.sentences) == 3
    alone = question("Who?", "Ada", "Ada wrote it.")
    assert without_answer(alone) == alone


def test_an_altered_question_has_one_other_word_of_the_same_form():
    donor = question("What destroyed the bridge?", "A flood")
    asked = question("Who was the first miller?", "Owen Hart")
    made = [with_other_word(asked, [donor], Random(seed)) for seed in range(60)]
    words = {each.text.removeprefix("Who was the ") for each in made}
    assert words == {"last miller?", "second miller?", "bridge miller?", "first bridge?"}
    assert not any(each.truths for each in made)
    assert with_other_word(donor, [], Random(0)) == donor


@pytest.mark.parametrize(
    ("has_answer", "given", "score"),
    [(True, NO_ANSWER, 0), (True, "no answer", 1), (False, NO_ANSWER, 1), (False, "the", 0)],
)
def test_declining_is_right_only_where_there_is_no_answer(has_answer, given, score):
    asked = question("What came?", "no answer", "There came no answer. All went home.")
    search = Search(asked if has_answer else without_answer(asked), Rules())
    search.send(f"answer {given}")
    assert (search.score, search.won) == (score, bool(score))


def test_a_files_unanswerable_questions_are_kept_on_request_and_its_flawed_ones_never():
    asked = [
        {"answers": ["Nora Quill"]},
        {"answers": [], "is_impossible": True},
        {"answers": ["X"]},
    ]
    records = [{"context": MILL, "question": f"Who {n}?"} | each for n, each in enumerate(asked)]
    Path("q.json").write_text(json.dumps(records))
    for keeps, count in ((False, 1), (True, 2), (False, 1)):
        with pytest.warns(UserWarning, match="left out"):
            assert len(ImrcData(test="q.json", unanswerable=keeps).questions("test")) == count


@pytest.mark.slow
@pytest.mark.parametrize(("rate", "least", "most"), [(0.01, 0.65, 1), (0, 0, 0.6)])
def test_declining_is_learned(cli, rate, least, most):
    """Declining all scores about 0.5, and this search finds only 0.6 of the answers."""
    options = ["--data.train_tasks=300", "--data.valid_tasks=8", "--data.test_tasks=100"]
    options += ["--data.removed=0.3", "--data.test_removed=0.5", "--model.epsilon.updates=100"]
    options += ["--collector.episodes=16", "--collector.warmup_steps=60", "--trainer.max_epochs=1"]
    options += [
        f"--model.learning_rate={rate}",
        f"--collector.updates_per_epoch={200 if rate else 1}",
    ]
    cli("fit", "-c", "imrc/quick", *LEARNS, *options, "--run_dir=run")
    cli("test", "--ckpt_path=run/checkpoints/best.ckpt", "--run_dir=run")
    found = results("run")
    assert least <= found["metrics"]["test/score"] <= most
    assert not found["conditions"]["help"] and found["conditions"]["test_removed"] == 0.5


def test_a_run_can_start_from_an_agent_that_lacks_a_part_but_a_test_cannot(cli, refused):
    fit = "fit", "-c", "imrc/agent", *FEW_PASSAGES, *SMALLEST
    warned = cli(*fit, "--run_dir=run").err
    assert "answerer.verifier" in warned and "start untrained" in warned
    assert "untrained" not in cli(*fit, "--init_from=null", "--run_dir=fresh").err
    assert "do not fit" in cli(*fit, "--model.answerer.width=8", "--run_dir=narrow", status=2).err
    assert "do not fit" in refused("test", "--ckpt_path=zoo:imrc/scratch", *FEW_PASSAGES, LEARNS[0])


@pytest.mark.slow
def test_a_resumed_run_equals_an_unbroken_one(cli):
    fit = "fit", "-c", "imrc/agent", *FEW_PASSAGES, *SMALLEST, "--data.max_steps=6"
    cli(*fit, "--trainer.max_epochs=2", "--run_dir=whole")
    cli(*fit, "--run_dir=split")
    cli("fit", "--ckpt_path=split/checkpoints/last.ckpt", "--trainer.max_epochs=2")
    assert same(training_state("whole"), training_state("split"))


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        ("Who built the mill?", "Nora Quill"),
        ("Who was the first miller?", "Owen Hart"),
        ("When was the bridge destroyed?", "1911"),
        ("Who was the last miller?", ""),
        ("Who painted the church?", ""),
        ("Who painted the mill?", ""),
        ("Who built the bridge?", ""),
        ("When was the school opened?", ""),
        ("How many windows does the castle have?", ""),
    ],
)
def test_ask_answers_only_what_the_text_says(asked, answer):
    Path("mill.txt").write_text(MILL)
    record = lit_rl.ask(asked, document="mill.txt")
    assert record["answer"] == answer and ("reason" in record) == (not answer)


def test_a_declined_question_has_its_reason_and_a_guess_that_is_marked(cli):
    Path("mill.txt").write_text(MILL)
    ask = "ask", "Who painted the mill's church?", "--document=mill.txt"
    record = json.loads(cli(*ask, "--json").out)
    guess = record["guess"]
    assert [record[key] for key in ("answer", "start", "end", "line")] == ["", None, None, None]
    assert "'painted' or 'church'" in record["reason"]
    assert guess["answer"] == " ".join(MILL[guess["start"] : guess["end"]].split())
    shown = cli(*ask, "--html=page.html").out
    assert "\nNo answer: " in shown and "Only a guess" in shown and "\nAnswer" not in shown
    assert f"answer {NO_ANSWER}" in Path("page.html").read_text()


def test_predict_gives_an_empty_answer_unless_it_is_forced(cli):
    Path("q.jsonl").write_text(json.dumps({"context": MILL, "question": "Who painted the church?"}))
    for forced in ([], ["--model.decline_odds=null"]):
        cli("predict", "--ckpt_path=zoo:imrc/agent", "--data.test=q.jsonl", "--run_dir=r", *forced)
        record = json.loads(Path("r/predictions.jsonl").read_text())
        assert (bool(record["answer"]), record["score"]) == (bool(forced), None)
        assert record["declined"] == (not forced)


def test_a_short_question_need_not_meet_the_word_for_its_kind_of_answer():
    Path("shop.txt").write_text(
        "The museum opened in 1921. Its director is Jane Doe. The cafe is red."
    )
    for asked, answer in [("What color is the cafe?", "red"), ("What year did it open?", "1921")]:
        assert lit_rl.ask(asked, document="shop.txt")["answer"] == answer
    record = lit_rl.ask("Who is the marketing director?", document="shop.txt", html="page.html")
    page = Path("page.html").read_text()
    assert "marketing" in record["reason"] and "No answer: " in page and "answer Jane" not in page
