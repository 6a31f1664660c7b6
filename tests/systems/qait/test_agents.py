import numpy as np
import pytest
import torch
from helpers import results, same, training_state
from lit_rl.datamodules.qait import QaitData, ScriptedSolver
from lit_rl.datamodules.qait.options import KINDS

import lit_rl
from lit_rl.acting import rollout
from lit_rl.agents import AnswerReplay
from lit_rl.core.records import Episode, Task, TextObservation, object_array
from lit_rl.modules import (
    GraphAnswerer,
    PointerAnswerer,
    QuestionSizes,
    QuestionSlots,
    Reading,
    Searcher,
    Situation,
)

SIZES = QuestionSizes(width=8, character=4, blocks=1, convolutions=1)
ROOM = "-= Shed =-\nYou make out an oak table. It carries a tin plate. The oak table is low."
GRAPH = frozenset(
    {
        ("player", "shed", "at"),
        ("exit", "shed", "north_of"),
        ("oak table", "shed", "at"),
        ("tin plate", "oak table", "on"),
        ("carrot", "player", "in"),
        ("egg", "garden", "at"),
    }
)
TINY = [
    *(
        "--data.valid_tasks=3",
        "--data.test_tasks=3",
        "--data.max_steps=6",
        "--data.train_max_steps=6",
    ),
    *("--collector.episodes=4", "--collector.warmup_steps=20", "--collector.steps_per_update=6"),
    *("--collector.updates_per_epoch=4", "--model.batch_size=4", "--model.answers.batch_size=4"),
]


@pytest.fixture(scope="module")
def spec():
    return QaitData("attribute").spec


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def situation(question="Where is the tin plate?", graph=GRAPH, text=ROOM, room=ROOM, command=""):
    labels = {"description": room, "word_masks": ("oak table", "tin plate", "north")}
    typed = {command} - {""}
    return Situation(TextObservation(text, question), graph, {}, {}, labels, command, b"", typed)


def run(module, *situations):
    views = np.array([module.encode(each).view for each in situations], dtype=object)
    with torch.no_grad():
        return module(module.collate(views) if hasattr(module, "collate") else views)


def pointer(spec):
    answerer = PointerAnswerer(spec, SIZES)
    answerer.connect(None)
    return answerer


@pytest.mark.parametrize("mode", ["corrected", "faithful"])
def test_the_solver_answers_from_the_text_alone(mode):
    data, solver = QaitData(KINDS, mode, valid_tasks=100, wordings="published"), ScriptedSolver()
    episodes = rollout(solver, data.make_env(training=False), data.tasks("valid"))
    assert not solver.help
    for kind in KINDS:
        of_kind = [episode.outcome for episode in episodes if episode.task.group == kind]
        assert np.mean([outcome["score"] and outcome["settled"] for outcome in of_kind]) >= 0.97


def test_the_searcher_joins_its_verbs_with_what_the_graph_has_at_hand(spec):
    choices, _ = Searcher(spec, ["go", "eat"]).encode(situation())
    expected = {"wait", "go north", "eat oak table", "eat tin plate", "eat carrot"}
    assert set(choices.commands) == expected and choices.command(choices.stopping()) == "wait"


@pytest.mark.parametrize("make", [Searcher, GraphAnswerer])
def test_our_modules_heed_the_question_and_the_reply_but_not_the_asked_name(spec, make):
    module = make(spec)
    renamed = frozenset(tuple(name.replace("tin plate", "tiny key") for name in t) for t in GRAPH)
    edible = run(module, situation("Is the tin plate edible?"))
    torch.testing.assert_close(edible, run(module, situation("Is the tiny key edible?", renamed)))
    for other in (
        situation("Is the tin plate sharp?"),
        situation("Is the carrot edible?"),
        situation("Is the tin plate edible?", text="That's plainly inedible."),
        situation("Is the tin plate edible?", command="eat tin plate"),
    ):
        assert not torch.allclose(edible, run(module, other))


@pytest.mark.parametrize("make", [GraphAnswerer, pointer])
def test_answers_are_a_distribution_that_batch_mates_do_not_move(spec, make):
    answerer = make(spec)
    both = situation(), situation("Is the egg sharp?", frozenset(), room=ROOM * 3)
    where, yes_no = (answerer.encode(each).options for each in both)
    assert {"shed", "oak table"} <= set(where) and where[:2] == yes_no[:2] == ["yes", "no"]
    together = run(answerer, *both)
    assert together.isfinite().sum(dim=1).tolist() == [len(where), len(yes_no)]
    torch.testing.assert_close(together.exp().sum(dim=1), torch.ones(2))
    for row, each in zip(together, both, strict=True):
        alone = run(answerer, each)[0]
        torch.testing.assert_close(row[: len(alone)], alone)


def test_the_pointer_learns_even_from_an_answer_that_it_thinks_impossible(spec):
    answerer = pointer(spec)
    with torch.no_grad():
        answerer.pointer.weight *= 1e4
    reading = answerer.encode(situation())
    worst = answerer(np.array([reading.view], dtype=object)).min()
    worst.backward()
    assert -torch.inf < worst < -200 and answerer.pointer.weight.grad.any()


def test_padding_does_not_reach_the_slots_values(spec):
    slots = QuestionSlots(spec, SIZES)
    together = run(slots, situation(), situation(room=ROOM + " It smells of rain."))
    torch.testing.assert_close(together[0], run(slots, situation())[0])


@pytest.mark.parametrize(
    ("words", "command", "shares"),
    [
        ("wait oak table", "wait", [1, 0, 0]),
        ("go oak north", "go north", [1 / 2, 0, 1 / 2]),
        ("take <end> plate", "take plate", [1 / 3] * 3),
        ("open oak plate", "open oak plate", [1 / 3] * 3),
    ],
)
def test_three_slots_make_a_command_and_only_its_words_count(spec, words, command, shares):
    slots = QuestionSlots(spec, SIZES)
    choices = slots.encode(situation()).choices
    choice = [mask.index(word) for mask, word in zip(choices.masks, words.split(), strict=True)]
    assert choices.command(choice) == command
    assert slots.slot_weights(torch.tensor([choice]))[0].tolist() == pytest.approx(shares)


def test_the_best_command_is_not_that_of_the_best_verb_alone(spec):
    slots = QuestionSlots(spec, SIZES)
    choices, verbs = slots.encode(situation()).choices, slots.verbs
    values = torch.zeros(1, 3, len(verbs))
    values[0, 0, verbs.index("open")], values[0, 0, verbs.index("wait")] = 1.2, 0.5
    assert choices.command(slots.best(values)[0]) == "wait"
    ranked = choices.ranked(values[0].numpy())
    assert ranked[:2] == [("wait", 0.5), ("open north", pytest.approx(0.4))]


def test_an_example_needs_its_reward_and_a_true_answer_among_the_options():
    def example(truth, reward, needs):
        choices = {"reading": object_array([None, Reading(["shed", "garden"], (b"v",))])}
        rewards, labels = {"enough": np.array([0, reward])}, {"answer": [truth] * 3}
        episode = Episode(Task("t"), 2, None, choices, rewards, True, {}, labels=labels)
        return {
            name: list(column.flat) for name, column in AnswerReplay(needs=needs)(episode).items()
        }

    assert (
        example("garden", 1, "enough")
        == example("garden", 0, None)
        == {"view": [b"v"], "answer": [1]}
    )
    assert example("garden", 0, "enough") == example("pantry", 1, None) == {}


def test_an_agent_that_never_stops_answers_at_the_limit_and_is_not_shown_the_answer():
    experiment = lit_rl.build("qait/location", {"data.max_steps": 5, "model.epsilon": 0})
    agent, data, shown = experiment.agent, experiment.data, set()
    generator, update = agent.command_generator, agent.graph_updater.forward
    score = generator.score
    generator.score = lambda *given: score(*given).index_fill(1, torch.tensor([0]), -99.0)
    agent.graph_updater.forward = lambda *given: shown.update(given[3]) or update(*given)
    for episode in agent.collect(data.make_env(training=True), data.tasks("valid")[:4]):
        assert (episode.length, episode.terminated) == (5, True)
        assert episode.choices["greedy"].tolist() == [True] * 4 + [False]
        assert len(episode.labels["answer"]) == 6
    assert not shown and agent.actor(explore=True).help == {"topic"}


def test_the_published_pools_favour_settled_episodes_and_not_those_with_mere_novelty():
    experiment = lit_rl.build("qait/small-dqn", {"model.epsilon": 1.0})
    agent, data = experiment.agent, experiment.data
    tasks = data.task_source().sample(200, np.random.default_rng(0))
    episodes = agent.collect(data.make_env(training=True), tasks, range(len(tasks)))
    kinds = set()
    for episode in episodes:
        items = agent.streams["replay"].adder(episode)
        assert (items["mark"] == episode.outcome["settled"]).all() and items["discount"][-1] == 0
        kinds.add((items["mark"][0], items["reward"].sum() > 0))
    assert {(1, True), (0, True)} <= kinds


@pytest.mark.parametrize("config", ["qait/all", "qait/small-rainbow"])
@pytest.mark.slow
def test_a_resume_is_exact(cli, config):
    cli("fit", "-c", config, *TINY, "--trainer.max_epochs=2", "--run_dir=whole")
    cli("fit", "-c", config, *TINY, "--trainer.max_epochs=1", "--run_dir=split")
    cli("fit", "--ckpt_path=split/checkpoints/last.ckpt", "--trainer.max_epochs=2")
    assert same(training_state("whole"), training_state("split"))


@pytest.mark.parametrize(("rate", "low", "high"), [(0.006, 0.75, 1), (0, 0, 0.3)])
def test_it_learns_to_search_small_houses_and_does_not_without_updates(cli, rate, low, high):
    options = ["--data.rooms=[3,4]", "--data.valid_tasks=1", "--data.test_tasks=100"]
    options += ["--model.graph_updater=lit_rl.modules.SeenGraph", f"--model.learning_rate={rate}"]
    options += ["--collector.updates_per_epoch=250", "--collector.steps_per_update=12"]
    options += ["--trainer.max_epochs=1", "--model.batch_size=32", "--model.epsilon.updates=150"]
    cli("fit", "-c", "qait/location", *options, "--data.max_steps=20", "--run_dir=run")
    cli("test", "--ckpt_path=run/checkpoints/best.ckpt", "--run_dir=run")
    assert low <= results("run")["metrics"]["test/score"] <= high
