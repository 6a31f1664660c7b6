from functools import reduce
from random import Random

import pytest
from helpers import ROOT
from lit_rl.datamodules.tables import TableData
from lit_rl.datamodules.tables.env import draft_of
from lit_rl.datamodules.tables.everyday_functions import EVERYDAY
from lit_rl.datamodules.tables.examples import Example, TableQuestion
from lit_rl.datamodules.tables.generated import generated_questions
from lit_rl.datamodules.tables.goals import Goal
from lit_rl.datamodules.tables.interpreter import Draft
from lit_rl.datamodules.tables.language import Language
from lit_rl.datamodules.tables.lexicon import leaning
from lit_rl.datamodules.tables.table import Table
from lit_rl.datamodules.tables.user_tables import Reader
from lit_rl.datamodules.tables.wording import spelled_out, tokens
from lit_rl.datamodules.tables.written import written_questions

from lit_rl.core.errors import UserError
from lit_rl.systems.mapo.word_match import best_program

LANGUAGE = Language("everyday")
TABLE = Table(
    ["Name", "Team", "Pay", "Remote"],
    [
        row.split()
        for row in "Ann red 50 yes,Bo red 10 no,Cy red 30 yes,Di blue 70 no,Ed green 20 no".split(
            ","
        )
    ],
)
QUESTION = "ann, di, red, blue, the 2nd, 3, 99, between 20 and 50"
NAMES = "(hop v0 [Name])"
ANN, DI = (f'(filter_str_contain_any all_rows ="{name}" [Name])' for name in ("ann", "di"))
RED, BLUE = (f'(filter_str_contain_any all_rows ="{team}" [Team])' for team in ("red", "blue"))
PROGRAMS = {
    f"(filter_between all_rows 20..50 [Pay]) {NAMES}": "Ann|Cy|Ed",
    f"(filter_yes all_rows [Remote]) {NAMES}": "Ann|Cy",
    f"(filter_no all_rows [Remote]) {NAMES}": "Bo|Di|Ed",
    f"(above_average all_rows [Pay]) {NAMES}": "Ann|Di",
    f"(below_average all_rows [Pay]) {NAMES}": "Bo|Cy|Ed",
    f"(nth_highest all_rows 2 [Pay]) {NAMES}": "Ann",
    f"(nth_lowest all_rows 2 [Pay]) {NAMES}": "Ed",
    f"(top all_rows 3 [Pay]) {NAMES}": "Di|Ann|Cy",
    f"(bottom all_rows 3 [Pay]) {NAMES}": "Bo|Ed|Cy",
    "(median all_rows [Pay])": "30",
    f"{RED} (percentage v0)": "60",
    f"{RED} (filter_less v0 50 [Pay]) (percentage_within v0 v1)": "66.666666666667",
    f"{RED} (percentage_of_sum v0 [Pay])": "50",
    f"{RED} {BLUE} (diff_count v0 v1)": "2",
    f"{RED} {BLUE} (diff v0 v1 [Pay])": "20",
    "(highest_sum all_rows [Pay] [Team])": "red",
    "(lowest_sum all_rows [Pay] [Team])": "green",
    "(highest_average all_rows [Pay] [Team])": "blue",
    "(lowest_average all_rows [Pay] [Team])": "green",
    "(rarest all_rows [Team])": "blue|green",
    "(sum_by all_rows [Pay] [Team])": "red: 90|blue: 70|green: 20",
    "(average_by all_rows [Pay] [Team])": "red: 30|blue: 70|green: 20",
    "(count_by all_rows [Team])": "red: 3|blue: 1|green: 1",
    "(filter_eq all_rows 99 [Pay]) (count v0)": "0",
    "(filter_eq all_rows 99 [Pay]) (exists v0)": "no",
    f"{RED} (exists v0)": "yes",
    f"{RED} (is_all v0)": "no",
    "(filter_less all_rows 99 [Pay]) (is_all v0)": "yes",
    f"{DI} (is_highest v0 [Pay])": "yes",
    f"{DI} (is_lowest v0 [Pay])": "no",
    f"{ANN} {DI} (is_greater v0 v1 [Pay])": "no",
    f"{ANN} {DI} (is_less v0 v1 [Pay])": "yes",
}


def asked(text, *answer, outline=None, table=TABLE):
    return Example(TableQuestion("", text, "", table, Goal(answer), outline), LANGUAGE)


def rewarded(example):
    programs, marks = example.enumeration.candidates, example.enumerated_rewards
    return [example.linked.spell(programs.tokens(n)) for n in marks.nonzero()[0]]


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_program_gives_its_answer(program):
    draft = draft_of(asked(QUESTION), f"{program} <END>")
    assert draft.has_ended and "|".join(draft.answer) == PROGRAMS[program]


def test_those_programs_use_every_everyday_function():
    assert {*EVERYDAY} <= {word[1:] for program in PROGRAMS for word in program.split()}


def test_any_valid_program_runs_and_reads_back():
    gaps = Table(
        ["Team", "Pay", "Paid", "Day"],
        [
            ["red", "", "yes", "2020-01-02"],
            ["red", "0", "", ""],
            ["blue", "-3", "no", "2021-05-06"],
        ],
    )
    for table, rng in ((TABLE, Random(0)), (gaps, Random(1))):
        example = asked(QUESTION, table=table)
        for _ in range(300):
            draft = Draft(example.problem)
            while not draft.has_ended:
                assert len(draft.features) == len(draft.valid)
                draft = draft.then(rng.choice(draft.valid))
            assert draft.answer
            assert draft_of(example, example.linked.spell(draft.tokens)).tokens == draft.tokens


@pytest.mark.parametrize(
    ("question", "column", "is_time", "end"),
    [
        ("the oldest", "age", False, "up"),
        ("the oldest", "born", True, "down"),
        ("the fastest", "speed", False, "up"),
        ("the fastest", "latency", False, "down"),
        ("the least expensive", "price", False, "down"),
        ("the best", "rank", False, "down"),
        ("the best", "rating", False, "up"),
    ],
)
def test_an_adjective_leans_by_what_the_column_holds(question, column, is_time, end):
    found = leaning(tokens(question), [column], is_time)
    assert [name for name in ("up", "down") if getattr(found, name)] == [end]


def test_signs_and_prefixes_are_spelled_out_unless_the_table_has_them():
    assert (
        tokens(spelled_out("unpaid >= $50k", "", [["paid"]]))
        == "not paid at least 50000 dollars".split()
    )
    races = Table(["Race", "Paid"], [["5k", "unpaid"], ["10k", "paid"]])
    assert spelled_out("unpaid 5k", races.text, races.header_words) == "unpaid 5k"


def test_declining_is_rewarded_only_where_no_program_is():
    assert rewarded(asked("How tall is Ann?")) == rewarded(asked("Ann's pay?", "51")) == [""]
    assert "" not in rewarded(asked("Ann's pay?", "50"))
    programs = asked("why?").enumeration.candidates
    assert programs.tokens(best_program(programs))


def test_an_outline_rules_out_programs_that_are_right_by_luck():
    question = "How many remote people are in red?"
    assert len(rewarded(asked(question, "2"))) > 1
    (program,) = rewarded(asked(question, "2", outline=frozenset(["count", "filter_yes", 1, 3])))
    assert (
        program == "( filter_yes all_rows [Remote] ) "
        '( filter_str_contain_any v0 ="red" [Team] ) ( count v1 ) <END>'
    )


@pytest.mark.parametrize(
    ("questions", "least"),
    [
        (lambda: generated_questions("train", 200), 0.97),
        (lambda: written_questions("valid")[::4], 0.85),
    ],
)
def test_the_search_finds_programs_for_answers_that_were_worked_out_without_it(questions, least):
    examples = [Example(question, LANGUAGE) for question in questions()]
    answerable = [example for example in examples if example.question.goal.texts]
    found = [example for example in answerable if example.rewarded_programs]
    assert len(found) >= least * len(answerable) and 0.8 < len(answerable) / len(examples) < 0.95
    for example in found:
        draft = reduce(Draft.then, example.rewarded_programs[0], Draft(example.problem))
        assert example.question.goal.matches(draft.answer)


def test_no_table_is_in_two_splits_or_in_the_benchmark():
    parts = [
        written_questions(split) + generated_questions(split, 100) for split in ("train", "valid")
    ]
    tables = [{question.table.fingerprint for question in part} for part in parts]
    judged = (ROOT / "benchmarks/mapo/everyday").glob("*/*.csv")
    tables.append({Reader().read(path).table.fingerprint for path in judged})
    assert all(tables) and len(set().union(*tables)) == sum(map(len, tables))


def test_everyday_questions_join_training_and_validation_only():
    plain, more = TableData("builtin"), TableData("builtin", generated=50)
    added = [len(more.tasks(s)) - len(plain.tasks(s)) for s in ("train", "valid", "test")]
    assert added == [50, 5, 0] and more.language.is_everyday
    with pytest.raises(UserError, match="need the everyday dialect, not wtq"):
        TableData("builtin", dialect="wtq", written=True)
