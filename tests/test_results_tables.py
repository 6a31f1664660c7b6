"""The README's and the pages' tables say what `results/` holds, with privileged information."""

import json
import re
from statistics import mean

import pytest
from helpers import ROOT

from benchmarks import report
from benchmarks.scores import WAVES

WITHOUT_SCORES = re.compile(
    r".*(speed|cost|-ask|-search|-definitions|-parity)|memory|scaling|recheck|commands|hardware"
)
TRAINING, TEST = "Privileged information in training", "In the test"
STATES_BOTH = re.compile(rf"{TRAINING}.*{TEST}|Privileged information \| In training")


def tables_in(text):
    return dict(re.findall(r"<!-- table:([\w-]+) -->\n(.*?)<!-- end -->", text, re.DOTALL))


TABLES = {
    page.relative_to(ROOT).as_posix().removeprefix("docs/"): tables_in(page.read_text("utf-8"))
    for page in report.PAGES
}


def rows_of(table):
    lines = [line[2:-2].split(" | ") for line in table.splitlines() if line.startswith("|")]
    return [dict(zip(lines[0], cells, strict=True)) for cells in lines[2:]]


def recorded(job):
    return [json.loads(path.read_text()) for path in (ROOT / "results").glob(f"{job}-seed*.json")]


def score(job):
    return mean(run["metrics"]["test/score"] for run in recorded(job))


@pytest.fixture(scope="module")
def generated():
    return report.all_tables()


@pytest.mark.parametrize("page", [name for name in TABLES if TABLES[name] and name != "api.md"])
def test_a_pages_tables_match_the_results_and_state_their_privileged_information(generated, page):
    for name, table in TABLES[page].items():
        assert table.strip() == generated[name], "run `python -m benchmarks.report`"
        if not WITHOUT_SCORES.fullmatch(name):
            assert STATES_BOTH.search(table), name


def test_each_readme_row_has_a_named_baseline_that_its_page_shows_too():
    rows = rows_of(TABLES["README.md"]["systems"])
    assert len(rows) >= 10 and all(int(row["Seeds"]) >= 3 for row in rows)
    for row in rows:
        figure, name = row["Strongest simple baseline"].split(", ", 1)
        assert name and row["Method"] and row[TRAINING] and row[TEST]
        page = re.search(r"\(docs/(.*)\)", row["Task"])[1]
        shown = re.findall(r"[\d.]+", "".join(TABLES[page].values()))
        if "BF" not in row["Task"]:  # Its page has each seed's count, and not their mean.
            assert {row["Score"], figure} <= {*shown}, row


@pytest.mark.parametrize(
    ("task", "method", "job", "baseline", "training_help"),
    [
        ("Cooking", "DQN", "cooking/hard-textworld", "cooking/script-textworld", "seen graph"),
        ("our own houses", "DQN", "qait/all", "qait/solver", "evidence reward"),
        ("iMRC", "DQN", "imrc/agent-forced", "imrc/agent-probe-forced", "evidence reward"),
        ("WikiTableQuestions", "MML", "mapo/wtq", "mapo/script", "trigger words"),
        ("Bandits", "slot memory", "rl2/bandits", "rl2/gittins-100", "none"),
        ("MDPs", "slot memory", "rl2/mdps", "rl2/myopic-ucb", "none"),
        ("Craft", "paper's settings", "sketches/paper-craft", "sketches/follower", "sketch"),
        ("String", "L3", "l3/regex", "l3/regex-script", "training descriptions"),
    ],
)
def test_a_readme_row_is_that_of_its_method(task, method, job, baseline, training_help):
    rows = rows_of(TABLES["README.md"]["systems"])
    (row,) = (row for row in rows if task in row["Task"] and method in row["Method"])
    assert float(row["Score"]) == pytest.approx(score(job), rel=2e-3)
    shown = row["Strongest simple baseline"].split(",")[0]
    assert float(shown) == pytest.approx(score(baseline), rel=2e-3)
    assert training_help in row[TRAINING]


def test_the_readme_keeps_the_mutation_search_apart_from_brain_coder():
    rows = [row for row in rows_of(TABLES["README.md"]["systems"]) if "BF" in row["Task"]]
    scores = {row["Method"]: row["Score"] for row in rows}
    assert scores == {
        "PQT, 1M programs a task": "6",
        "Our mutation search, 50M, tuned on these tasks": "22",
    }


def test_the_other_games_rows_state_the_true_graph_and_the_shaped_reward(generated):
    learned = [row for row in rows_of(generated["other-games"]) if "random" not in row["Run"]]
    assert [row[TRAINING] for row in learned] == [
        "admissible commands, seen graph, shaped reward"
    ] * 2
    assert [row[TEST] for row in learned] == ["admissible commands, seen graph"] * 2


def test_every_recorded_run_has_training_help_and_a_trained_one_has_its_test_help_in_it():
    for job in (job for wave in WAVES for job in wave):
        for run in recorded(job.name):
            conditions = run["conditions"]
            expected = conditions["help"] if job.fit else []
            assert {*expected} <= {*conditions["training_help"]}, job.name
