"""Sentences, the rules of a search, and its scores."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lit_rl.datamodules.imrc import ImrcData
from lit_rl.datamodules.imrc.engine import Rules, Search
from lit_rl.datamodules.imrc.env import SearchEnv
from lit_rl.datamodules.imrc.records import Answer, Document, PassageQuestion
from lit_rl.datamodules.imrc.scoring import exact_match, f1
from torchmetrics.functional.text import squad

from lit_rl.systems.imrc.spans import Quote, Spans
from lit_rl.text.prose import MAX_SENTENCE

ROW = np.array([0])
TEXT = "Owls hunt at night. The mill has red sails. Owls nest in Bree. Nobody likes the mill."
ASKED = PassageQuestion(
    "q", "Where do owls nest on Mars?", Document.of(TEXT), [Answer("Bree", TEXT.index("Bree"))]
)


def searched(*commands, question=ASKED, **rules):
    search = Search(question, Rules(**rules))
    for command in commands:
        search.send(command)
    return search


@pytest.mark.parametrize(
    "parts",
    [
        ["Dr. J. Smith of the U.S. paid $3.50.", "Why?", '"Nobody knows!"', "It was No. 5."],
        ["Él comió.", "Она ушла.", "東京は大きい。", "大阪も大きい。"],
    ],
)
def test_sentences_end_at_their_marks_and_not_at_abbreviations(parts):
    assert [sentence.text for sentence in Document.of(" ".join(parts)).sentences] == parts


def test_paragraphs_and_list_items_are_sentences_and_wrapped_lines_are_not():
    found = Document.of("Title\n\nOne long\nline\n- first\n2. second").sentences
    assert [sentence.text for sentence in found] == [
        "Title",
        "One long line",
        "- first",
        "2. second",
    ]


def test_text_without_marks_is_cut():
    assert len(Document.of("word " * (3 * MAX_SENTENCE)).sentences) == 3


@given(st.text())
def test_every_sentence_stands_at_its_offset_and_can_be_found_by_its_words(text):
    for start, sentence, tokens in Document.of(text).sentences:
        assert text[start : start + len(sentence)].replace("\n", " ").replace("\r", " ") == sentence
        assert tokens.split() and len(Spans(sentence)) > 0


@pytest.mark.parametrize(
    ("commands", "place"),
    [
        (["next"], 1),
        (["previous"], 3),
        (["next"] * 4, 0),
        (["ctrl+f owls"], 2),
        (["ctrl+f OWLS", "ctrl+f owls"], 0),
        (["next", "ctrl+f mars"], 1),
        (["ctrl+f nest", "ctrl+f nest"], 2),
    ],
)
def test_moves_wrap_and_a_search_goes_onward(commands, place):
    search = searched(*commands)
    assert search.valid and search.memory == [place]


@pytest.mark.parametrize(
    ("rules", "allowed"),
    [
        ({}, {"next"}),
        ({"mode": "hard"}, set()),
        ({"queries": "memory"}, {"next", "ctrl+f hunt"}),
        ({"queries": "vocabulary"}, {"next", "ctrl+f hunt", "ctrl+f mill", "ctrl+f on"}),
    ],
)
def test_the_rules_decide_what_may_be_typed(rules, allowed):
    commands = ["next", "ctrl+f hunt", "ctrl+f mill", "ctrl+f on", "ctrl+f owls nest", "", "jump"]
    assert {command for command in commands if searched(command, **rules).valid} == allowed


def test_a_query_is_a_whole_token_however_its_accents_are_encoded():
    question = PassageQuestion("", "?", Document.of("Start. Cafe\u0301s shut. A CAFE\u0301 opens."))
    assert searched("ctrl+f café", question=question, queries="vocabulary").place == 2


def test_memory_is_a_queue_in_which_nothing_moves():
    assert searched("next", "next", "previous", memory=3).memory == [0, 1, 2]
    assert searched("next", "next", "previous", "next", "next", memory=3).memory == [1, 2, 3]


def test_evidence_is_the_answer_at_its_offset_or_its_whole_words():
    text = "A breeze blew. In Bree, old Bree stood. We left the BREE!"
    question = PassageQuestion(
        "", "Where?", Document.of(text), [Answer("Bree", text.rindex("Bree"))]
    )
    found = [searched(*["next"] * n, question=question).evidence() for n in range(3)]
    assert found == [None, "Bree", "BREE"] and found[1].start == len("In Bree, old ")


def test_an_answer_that_normalises_to_nothing_is_not_found_everywhere():
    question = PassageQuestion("", "Which?", Document.of("Go on. Say the."), [Answer("the", 11)])
    assert [searched(*c, question=question).evidence() for c in ([], ["next"])] == [None, "the"]


def played(*commands, max_steps=20):
    env = SearchEnv(lambda task: searched(), max_steps)
    env.reset(options={"task": None, "labels": ["answer"]})
    return [env.step(command) for command in commands]


def test_sufficient_information_is_paid_once_on_the_answer_and_whatever_it_is():
    steps = played("ctrl+f nest", "answer Owls")
    assert [info["rewards"]["sufficient_information"] for *_, info in steps] == [0, 1]
    assert [info["labels"]["answer"] for *_, info in steps] == ["Bree", "Bree"]
    assert steps[-1][1:4] == (0, True, False)
    assert played("answer Bree")[0][4]["outcome"] == {
        "score": 1,
        "score_if_answerable": 1,
        "declined": 0,
        "exact_match": 1,
        "sufficient_information": 0,
    }


def test_the_last_step_must_answer():
    first, second = played("ctrl+f nest", "ctrl+f nest", max_steps=2)
    assert first[0].last and second[3] and not second[2]
    assert second[4]["rewards"]["sufficient_information"] == second[4]["outcome"]["score"] == 0


ANSWERS = st.lists(st.sampled_from(["The", "a", "Cat", "cat's", "3.5", "é", "-", "“an”", " "]))


@given(ANSWERS.map(" ".join), st.lists(ANSWERS.map(" ".join), min_size=1, max_size=3))
def test_scores_agree_with_torchmetrics(given, truths):
    target = {"id": "q", "answers": {"text": truths, "answer_start": [0] * len(truths)}}
    theirs = squad({"id": "q", "prediction_text": given}, target)
    assert 100 * f1(given, truths) == pytest.approx(theirs["f1"].item(), abs=1e-3)
    assert 100 * exact_match(given, truths) == theirs["exact_match"].item()


def test_a_span_is_numbered_by_its_place_and_keeps_its_case():
    text = "Bree or (Old Bree)\nend"
    spans = Spans(text)
    assert spans[spans.index(Quote.of(text, 13, 17))].start == 13
    assert spans[spans.index("ld Bree")] == "Old Bree"
    with pytest.raises(ValueError, match="no span"):
        spans.index(")\nend")


def test_distractors_keep_the_passage_in_order_and_a_test_meets_the_same_ones():
    def read(data, training):
        env = data.make_env(training)
        env.reset(data.tasks("test")[:1], ())
        return [env.step(ROW, ["next"]).observations[0].text for _ in range(60)]

    data = ImrcData("builtin", test_distractors=3, max_steps=99)
    passage = [sentence.text for sentence in data.questions("test")[0].document.sentences]
    assert set(read(data, training=True)) == set(passage)
    mixed = read(data, training=False)
    assert mixed == read(data, training=False) and len(set(mixed)) > 2 * len(passage)
    start = mixed.index(passage[0])
    assert [text for text in dict.fromkeys(mixed[start:] + mixed) if text in passage] == passage


def test_the_built_in_splits_share_no_question():
    ids = [{task.id for task in ImrcData("builtin").tasks(s)} for s in ("train", "valid", "test")]
    assert len(set.union(*ids)) == sum(map(len, ids))
