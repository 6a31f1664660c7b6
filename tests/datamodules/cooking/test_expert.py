"""The labels that the environment of a text game works out itself."""

import numpy as np
from lit_rl.datamodules.cooking import CookingData


def test_the_expert_follows_the_walkthrough_until_the_player_leaves_it():
    data = CookingData(levels=1, train_tasks=2)
    env, rows = data.make_env(training=True), np.arange(2)
    opening = env.reset(data.tasks("train")[:1] * 2, ["expert_command", "walkthrough"]).labels
    first, second, *_ = opening["walkthrough"][0]
    assert opening["expert_command"] == [first, first]
    assert env.step(rows, [first, "wait"]).labels["expert_command"] == [second, None]
    assert env.step(rows[1:], [second]).labels["expert_command"] == [None]
