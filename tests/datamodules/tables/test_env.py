import numpy as np
import pytest
from lit_rl.datamodules.tables import TableData
from lit_rl.datamodules.tables.env import TableEnv

from lit_rl.acting import RandomTokenActor, rollout
from lit_rl.core.errors import UserError
from lit_rl.core.records import Task
from lit_rl.systems.mapo.types import CLOSE, ERROR, NO_TOKEN, OPEN

ROW, TASK = np.zeros(1, int), Task("q")


def started(example, training=True):
    env = TableEnv(lambda task: example, punishes_extra_work=training)
    return env, env.reset([TASK], ()).observations[0]


def test_actions_index_the_valid_tokens_and_a_bracket_binds_a_variable(example):
    env, choice = started(example("how many teams?", "5"))
    names = choice.linked.names
    assert (choice.read, choice.write, choice.tokens) == (NO_TOKEN, NO_TOKEN, (OPEN,))
    for name in ("(", "count", "all_rows", ")", "<END>"):
        step = env.step(ROW, [choice.tokens.index(names.index(name))])
        (choice,) = step.observations
        assert names[choice.read] == name and len(choice.features) == len(choice.tokens)
        assert choice.write == (names.index("v0") if choice.read == CLOSE else NO_TOKEN)
        assert step.rewards["score"][0] == step.terminated[0] == (name == "<END>")
    assert choice.text == "Answer: 5"


@pytest.mark.parametrize("action", [-1, 1, 10**6])
def test_an_action_out_of_range_is_an_error_and_changes_nothing(example, action):
    env, _ = started(example("how many teams?", "5"))
    with pytest.raises(UserError, match=f"action {action} is out of range: 1 tokens"):
        env.step(ROW, [action])
    assert env.step(ROW, [0]).observations[0].read == OPEN


def test_an_invalid_text_ends_the_episode_and_a_reset_forgets_it(example):
    env, opening = started(example("how many teams?", "5"))
    step = env.step(ROW, ["(count all_rows) (hop nothing"])
    assert step.observations[0].read == ERROR and step.terminated[0]
    assert step.rewards["score"][0] == env.outcomes()["score"][0] == 0
    assert env.reset([TASK], ()).observations == [opening]
    assert env.step(ROW, ["(count all_rows) <END>"]).rewards["score"][0] == 1


@pytest.mark.parametrize("training", [True, False])
def test_only_training_punishes_extra_work(example, training):
    env, _ = started(example("how many teams?", "5"), training)
    step = env.step(ROW, ["(first all_rows) (count all_rows) <END>"])
    assert step.rewards["score"][0] == (not training) and env.outcomes()["score"][0] == 1


@pytest.mark.parametrize("punish", [True, False])
def test_the_data_can_let_extra_work_pass_in_training(example, punish):
    data = TableData("builtin", punish_extra_work=punish)
    data.example = lambda task: example("how many teams?", "5")
    env = data.make_env(training=True)
    env.reset([Task("asked")], ())
    step = env.step(ROW, ["(first all_rows) (count all_rows) <END>"])
    assert step.rewards["score"][0] == (not punish)


def test_forked_rows_are_independent(example):
    env, _ = started(example("how many teams?", "5"))
    env.step(ROW, ["("])
    env.fork(np.zeros(2, int))
    step = env.step(np.arange(2), ["count all_rows) <END>", "mode all_rows [City]) <END>"])
    assert [choice.answer for choice in step.observations] == [("5",), ("Oslo",)]


def test_systematic_exploration_writes_each_program_once_and_keeps_the_hidden_tokens(example):
    asked = example(
        "what?", "x", header=["A", "B"], rows=[["x", "1"], ["y", "2"]], expressions=1, dialect="wtq"
    )
    plain, _ = started(asked)

    def play(env, seed):
        (episode,) = rollout(RandomTokenActor(), env, [TASK], seed, transcript=True)
        return episode.observations

    def program(observations):
        return tuple(choice.read for choice in observations)

    usual = {program(seen): seen for seen in (play(plain, seed) for seed in range(200))}
    assert len(usual) == 9
    written, hidden = [], 0
    for seed in range(9):
        if seed == 4:
            saved, (plain, _) = plain.state_dict(), started(asked)
            plain.load_state_dict(saved)
        seen = play(plain.systematic(), seed)
        written.append(program(seen))
        for choice, expected in zip(seen, usual[written[-1]], strict=True):
            pairs = (dict(zip(c.tokens, c.features, strict=True)) for c in (choice, expected))
            assert next(pairs) == next(pairs)
            hidden += len(choice.tokens) - choice.visible
    assert sorted(written) == sorted(usual) and hidden
    assert len(plain.state_dict()["explored"]) == 1  # Exhaustion has reached the root.
    assert program(play(plain.systematic(), 0)) in usual


def test_a_hidden_token_cannot_be_taken(example):
    plain, _ = started(example("what?", "x", expressions=1))
    env = plain.systematic()
    env.reset([TASK], ())
    env.step(ROW, ["(count all_rows) <END>"])
    env.reset([TASK], ())
    (choice,) = env.step(ROW, [0]).observations
    assert choice.linked.spell(choice.tokens[choice.visible :]) == "count"
    with pytest.raises(UserError, match="out of range"):
        env.step(ROW, [choice.visible])
