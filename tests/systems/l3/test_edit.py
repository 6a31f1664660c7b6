"""`lit-rl edit`, with the shipped agent."""

import json
from pathlib import Path

import pytest

import lit_rl
from lit_rl.core.errors import UserError
from lit_rl.systems.l3.edit import read_pairs

PAIRS = [["kitten", "kittex"], ["garden", "gardex"], ["nothing", "nothing"], ["lemon", "lemox"]]
EXAMPLES = [part for pair in PAIRS for part in ("-e", *pair)]


def test_it_describes_the_rule_and_applies_it(cli):
    record = json.loads(cli("edit", "banana", *EXAMPLES, "nation", "--json").out)
    assert record["results"] == [["banana", "banana"], ["nation", "natiox"]]
    assert {"n", "x"} <= {*record["description"].split()} and not record["notes"]
    assert "rule_engine" not in record["help"]


def test_it_follows_a_given_description(cli):
    shown = cli("edit", "--description", "Replace all vowels with z", "banana").out
    assert "bznznz" in shown


def test_it_says_when_it_cannot_explain_the_examples_and_prints_no_control_characters(cli):
    shown = cli("edit", "-e", "stressed", "desserts", "-e", "live", "evil", "Drawer\x1b[2J").out
    assert "2 of your 2 examples wrong" in shown and "never seen" in shown and "\x1b" not in shown


@pytest.mark.parametrize("line", ["{}\t{}", " {}  {}", '"{}","{}",', "{} -> {}", "{};{}"])
def test_pairs_are_read_however_they_are_divided(line):
    Path("pairs").write_text("\r\n\r\n".join(line.format(*pair) for pair in PAIRS), "utf-16")
    assert read_pairs(Path("pairs")) == PAIRS


def test_a_title_of_two_words_is_no_pair():
    Path("pairs").write_text("My examples\n" + "\n".join(map(",".join, PAIRS)))
    with pytest.raises(UserError, match="line 1 must hold a word and its result"):
        read_pairs(Path("pairs"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["word"], "give examples"),
        (["-e", "one"], "expected 2 arguments"),
        (["-e", "", "a"], "a word to edit is empty"),
        ([*EXAMPLES, "a" * 201], "more than 200 letters"),
        (["--examples=absent.tsv"], "absent.tsv: No such file"),
        ([*EXAMPLES, "--ckpt_path=zoo:sketches/craft"], "does not edit words"),
    ],
)
def test_mistakes_are_named(refused, arguments, cause):
    assert cause in refused("edit", *arguments)


def test_it_says_where_the_rules_that_fit_disagree(cli):
    few = {"kitten": "kittex", "garden": "gardex"}
    record = lit_rl.edit(["nation", "oven", "bus"], few)
    outcomes = {
        word: {ours, *record["alternatives"].get(word, ())} for word, ours in record["results"]
    }
    assert outcomes["nation"] >= {"natiox", "xatiox"} and outcomes["oven"] == {"ovex"}
    assert "several rules" in record["notes"][0]
    assert "open: other rules give" in cli("edit", *EXAMPLES[:6], "nation").out
    assert lit_rl.edit("nation", PAIRS)["alternatives"] == {}
