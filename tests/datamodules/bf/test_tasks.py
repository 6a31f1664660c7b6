import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lit_rl.datamodules.bf import BfData
from lit_rl.datamodules.bf.definitions import DEFINITIONS, PAPER
from lit_rl.datamodules.bf.examples import read_examples
from lit_rl.datamodules.bf.language import encode

from lit_rl.core.errors import UserError

NO_OTHER_INPUTS = ("print-hello", "print", "bool-logic")
SOLUTIONS = {
    "reverse": ">,[>,]<[.<].",
    "add": ",>,[-<+>]<.>.",
    "length": ",[>+<,]>.",
    "echo-twice": ">,[.>,].<[<]>[.>].",
    "remove-last": ",>,[<.>>,].",
    "list-index": ",[->,<],.",
    "count-down": ",[.>.<-]",
}
EXAMPLES = [((72, 105), (105, 72, 0)), ((), (0,)), ((7,), ())]
FILES = {
    "arrows": "# Mine\n72 105 -> 105, 72, 0  # swapped\n\n-> 0\n[7] => []\n7 0 ->\n",
    "quoted": '"Hi" -> "iH\\u0000"\n"" → 0\n7 -> ""',
    "json": json.dumps([{"input": x, "output": y} for x, y in EXAMPLES], indent=1),
    "pairs": "# Mine\n" + json.dumps({"task": "mine", "cases": EXAMPLES}),
    "lines": '{"input": "Hi", "target": [105, 72, 0]}\n[[], 0]\n{"input": 7, "output": []}\n',
    "csv": 'note,Input,Output\na -> b,"72,105",105 72 0\n,,\nx,,0\ny,7.0,\n',
    "semicolons": "sep=;\nMy input, and output;\n\ninput; output\n72, 105;[105, 72, 0]\n;0\n7;\n",
    "tabs": "output\tinput\n105 72 0\t72 105\n0\t\n\t7\n",
}


def outcome(data, split, program):
    env = data.make_env(training=False)
    env.reset(data.tasks(split), ())
    reply = env.step(np.arange(1), [program]).observations[0].text
    return {name: column[0] for name, column in env.outcomes().items()} | {"reply": reply}


def test_all_42_tasks_have_fixed_cases_and_hold_others_out():
    assert (len(DEFINITIONS), len(PAPER)) == (42, 26)
    for name, definition in DEFINITIONS.items():
        data = BfData(name, test_cases=50)
        inputs = {split: {x for x, _ in cases} for split, cases in data.problem.cases.items()}
        assert len(inputs["train"]) == definition.cases
        assert ("test" in data.reusing_training) == (name in NO_OTHER_INPUTS)
        if name in NO_OTHER_INPUTS:
            assert data.conditions["held_out_cases"] == 0
        else:
            assert not inputs["test"] & (inputs["train"] | inputs["valid"]), name
    assert BfData("riffle").problem == BfData("riffle").problem
    assert BfData("riffle").tasks("train") != BfData("riffle", cases_seed=1).tasks("train")
    assert len(BfData("riffle").problem.cases["test"]) == 1000


@pytest.mark.parametrize("name", SOLUTIONS)
def test_a_known_solution_holds_on_all_held_out_cases(name):
    found = outcome(BfData(name), "test", SOLUTIONS[name])
    assert found["score"] == found["accuracy"] == found["reward"] == 1


def test_a_program_that_fits_only_short_inputs_does_not_hold():
    unrolled = ",>,.<.,."
    assert outcome(BfData("reverse", min_items=2, max_items=2), "test", unrolled)["score"] == 1
    found = outcome(BfData("reverse"), "test", unrolled)
    assert found["score"] == 0 and 0.1 < found["accuracy"] < 0.3
    assert "(wrong: expected [" in found["reply"]


def test_a_cycle_picks_by_the_run_number():
    cycle = ["add", "echo", "dedup"]
    assert [BfData(task_cycle=cycle, run=run).task for run in (0, 2, 4)] == ["add", "dedup", "echo"]


def test_task_arguments_shape_the_cases():
    cases = BfData("reverse", base=5, train_cases=7, min_items=3, max_items=4).problem.cases[
        "train"
    ]
    assert len(cases) == 7 and {len(x) for x, _ in cases} == {3, 4}
    assert {value for x, _ in cases for value in x} == {1, 2, 3, 4}


@pytest.mark.parametrize("mode", ["each-round", "each-length"])
def test_fresh_cases_change_rewards_and_are_never_held_out_ones(mode):
    data, rng = BfData("reverse-tune", fresh_cases=mode, train_cases=1), np.random.default_rng(0)
    env, source, rewards = data.make_env(training=True), data.task_source(), []
    for _ in range(20):
        env.reset(source.sample(2, rng), ())
        rewards.append(
            env.step(np.arange(2), encode([",>,.<.,.", ">,[>,]<[.<]."])).rewards["score"]
        )
        assert env.outcomes()["score"][1] == 1
    assert len({first for first, _ in rewards}) > 5
    assert not {case for seed in range(50) for case in data._fresh(seed)} & {
        *data.problem.cases["test"]
    }


@pytest.mark.parametrize("form", FILES)
def test_example_files_read_alike_however_they_are_saved(form):
    path = Path("examples")
    for encoding, newline in [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")]:
        path.write_text(FILES[form], encoding, newline=newline)
        assert read_examples(path, 256) == EXAMPLES
    path.write_bytes(gzip.compress(FILES[form].encode()))
    assert read_examples(path, 256) == EXAMPLES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no examples"),
        ("1 2 3\n", "line 1: expected INPUT -> OUTPUT, JSON"),
        ("1 -> 2\n\n3 4\n", "line 3: expected INPUT -> OUTPUT"),
        ("1 -> 2 -> 3", "line 1: '->' is no whole number"),
        ("1.5 -> 2", "'1.5' is no whole number"),
        ("1 -> 256", "line 1: 256 is not from 0 to 255; raise --data.base"),
        ("-1 -> 2", "-1 is not from 0 to 255"),
        ("1 -> 2\n1 0 -> 3", "line 2: has the input of line 1, but not its output"),
        ('[{"input": [1]}]', "example 1: expected"),
        ("[[[true], [1]]]", "true is no whole number"),
        ("[[[1], [2]], [[3", "not valid JSON, or cut off"),
        ("[" * 100_000, "nested deeper"),
        ("input,result\n1,2", "needs one column named output"),
        ("input,output\n1,2,3", "line 2: has 3 cells, not 2"),
        ('input,output\n1,"2', "line 2: not valid CSV, or cut off (unexpected end of data)"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_example_file_is_named_with_the_cause(text, cause):
    Path("bad.txt").write_text(text)
    with pytest.raises(UserError, match=r"^bad\.txt[:,] ") as error:
        read_examples(Path("bad.txt"), 256)
    assert cause in str(error.value)


@given(st.sampled_from(list(FILES.values())), st.data())
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, text, data):
    start = data.draw(st.integers(0, len(text)))
    path = tmp_path_factory.getbasetemp() / "damaged"
    junk = data.draw(st.text('[]{}",;:\n1->', max_size=3))
    path.write_text(text[:start] + junk + text[start + data.draw(st.integers(0, 9)) :], "utf-8")
    try:
        assert all(0 <= value < 256 for x, y in read_examples(path, 256) for value in x + y)
    except UserError as error:
        assert str(path) in str(error)  # noqa: PT017
