"""The written players that stand beside the learned rows."""

import numpy as np
import pytest
from helpers import results
from lit_rl.datamodules.control import MyopicUCB, TabularMdps, TrialData

from lit_rl.systems.l3.edit_rules import fitting_rules
from lit_rl.systems.mapo.types import EnumeratedPrograms
from lit_rl.systems.mapo.word_match import best_program


def metrics(cli, *arguments):
    cli("test", "-c", *arguments, "--run_dir=run")
    return results("run")["metrics"]


def test_the_recipe_script_wins_the_four_levels(cli):
    assert metrics(cli, "cooking/script", "--data.test_tasks=10")["test/won"] == 1


def test_guessing_the_cut_wins_a_third_of_level_1_and_half_its_points(cli):
    guessing = "--model.policy.guess_cuts=true", "--data.levels=1", "--data.test_tasks=300"
    found = metrics(cli, "cooking/script", *guessing)
    assert found["test/won"] == pytest.approx(1 / 3, abs=0.08)  # Three standard errors.
    assert found["test/score"] == pytest.approx(1 / 4 + 3 / 4 * found["test/won"])


@pytest.mark.parametrize(
    ("weight", "steps_elsewhere", "action"),
    [
        (0, 0, 0),  # The means are (1 + 4) / 4 = 1.25 and 1.
        (1, 0, 1),  # 1.25 + sqrt(0.97 / 4) = 1.74, against 1 + sqrt(0.97) = 1.98.
        (1, 87, 0),  # 1.25 + sqrt(0.1 / 4) = 1.41, against 1 + sqrt(0.1) = 1.32.
    ],
)
def test_myopic_ucb_explores_while_the_trial_is_young(weight, steps_elsewhere, action):
    player = MyopicUCB(TrialData(lambda: TabularMdps(2, 2, 10), 10).spec, weight)
    state = player.initial_state(1)
    state.visits[0], state.rewards[0] = [[3, 0], [0, steps_elsewhere]], [[4, 0], [0, 900]]
    assert player.act(state, np.array([0]), None).actions == [action]


def test_the_word_matcher_takes_the_shortest_program_that_covers_most_words():
    operations = np.zeros((3, 5), int)
    operations[:, 4] = 0b1000, 0b0011, 0b0001  # The words that each covers.
    steps = np.array([[0, 0, 2], [1, 2, 3], [0, 1, 2], [0, 1, 3]])
    assert best_program(EnumeratedPrograms(operations, steps, None, None, None)) == 2


def test_the_rule_search_finds_only_rules_that_fit_the_unchanged_words_too():
    pairs = [("kitten", "kittex"), ("lemon", "lemox"), ("nothing", "nothing")]
    assert [str(rule) for rule in fitting_rules(pairs)] == ["()(n)($)@x"]
    assert [*fitting_rules([("walk", "walked")])] == []
