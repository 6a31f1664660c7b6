"""Our engine against real TextWorld, step by step, on games of every option."""

import random

import parity
import pytest

pytest.importorskip("textworld")


@pytest.mark.parametrize(
    ("games", "least_steps"), [(6, 500), pytest.param(160, 20_000, marks=pytest.mark.slow)]
)
def test_no_difference_from_the_real_engine(games, least_steps):
    steps = {parity.compare_listed: 0, parity.compare_free: 0}
    for index, (launcher, entry) in enumerate(parity.every_kind_of_game(games)):
        for compare in steps:
            played, differences = compare(launcher, entry, random.Random(index), 5, 50)
            assert not differences, entry.task.name
            steps[compare] += played
    print("Steps compared, admissible and free-form:", *steps.values())
    assert min(steps.values()) >= least_steps


def test_the_comparison_notices_a_wrong_rule(monkeypatch):
    from lit_rl.datamodules.textgame import narration

    monkeypatch.setattr(narration, "name_with_state", lambda thing: thing.name)
    launcher, entry = next(parity.every_kind_of_game(1))
    assert parity.compare_listed(launcher, entry, random.Random(0), 5, 50)[1]
