"""The three learned updaters."""

import numpy as np
import pytest
import torch
from helpers import TINY, results, same, training_state
from lit_rl.datamodules.cooking import CookingData

import lit_rl
from lit_rl.acting import Demonstrator, rollout
from lit_rl.agents import TrainedUpdater
from lit_rl.modules import CommandUpdater, ContinuousUpdater, EdgeClassifier, GataSizes, Lesson
from lit_rl.systems.gata.objectives import Contrast
from lit_rl.systems.text.frozen_updater import _f1s

SIZES = GataSizes(16, 1, 2, 3, 4, 4, 5)
KINDS = {
    "edges": lambda spec: EdgeClassifier(spec, width=8),
    "commands": lambda spec: CommandUpdater(spec, SIZES, max_words=40),
    "generation": lambda spec: ContinuousUpdater(spec, "generation", SIZES),
}
BUILT_IN = ["--data.train.textworld=0", "--data.valid.textworld=0"]


@pytest.fixture(scope="module")
def data():
    levels = ["recipe3+take1+go9+open+cook+cut+drop", 2]
    return CookingData(levels, train_tasks=8, train_max_steps=60)


@pytest.fixture(scope="module")
def lessons(data):
    player, tasks = Demonstrator(0.5, mistakes=0.3), data.tasks("train")
    return [
        Lesson(*step)
        for e in rollout(player, data.make_env(True), tasks, 0, True, ["seen_graph"])
        for step in zip(
            [frozenset(), *e.labels["seen_graph"]],
            ["", *e.actions],
            [seen.text for seen in e.observations],
            e.labels["seen_graph"],
            strict=False,
        )
    ]


def items_of(updater, lessons):
    if updater.continuous:
        lessons = [lesson._replace(before=b"") for lesson in lessons]
    rng = np.random.default_rng(0)
    return updater.items(np.array([updater.encode(one, rng) for one in lessons], dtype=object))


@pytest.mark.parametrize("kind", KINDS)
def test_a_loss_does_not_depend_on_batch_mates(data, lessons, kind):
    torch.manual_seed(0)
    updater = KINDS[kind](data.spec)
    items = items_of(updater, lessons[:23])
    together = updater.loss(items)
    for row in (0, 2, len(together) - 1):
        alone = updater.loss({name: column[[row]] for name, column in items.items()})
        torch.testing.assert_close(alone[0], together[row], rtol=1e-4, atol=1e-4)


def test_the_edge_classifier_is_asked_about_every_edge_that_changes(data, lessons):
    views = EdgeClassifier(data.spec).views
    for lesson in lessons:
        *_, pairs, answers = views.lesson(lesson, 0.5, np.random.default_rng(0))
        old, new = np.frombuffer(pairs, np.int16)[2::4], np.frombuffer(answers, np.int16)
        asked = sum(int(bits).bit_count() for bits in old ^ new)
        assert asked == len(lesson.before ^ lesson.after), lesson
    assert len(lessons) > 200


@pytest.mark.parametrize(
    ("command", "text", "facts"),
    [
        (
            "go north",
            "-= Kitchen =-\nYou can see a counter. On the counter you can see a dragon fruit, a "
            "knife and a quince.\n\nThere is a closed copper hatch leading east.",
            [
                ("dragon fruit", "counter", "on"),
                ("quince", "counter", "on"),
                ("copper hatch", "closed", "is"),
                ("copper hatch", "kitchen", "east_of"),
            ],
        ),
        (
            "examine cookbook",
            "Ingredients:\n  dragon fruit\n\nDirections:\n  dice the dragon fruit\n  prepare meal",
            [("dragon fruit", "cookbook", "part_of"), ("dragon fruit", "diced", "needs")],
        ),
    ],
)
def test_the_shipped_updater_takes_in_names_that_it_never_saw(command, text, facts):
    updater = TrainedUpdater({}, "zoo:cooking/updater").updater
    assert not {"dragon", "fruit", "quince", "copper", "hatch"} & set(updater.views.words)
    before = frozenset({("player", "corridor", "at"), ("exit", "corridor", "north_of")})
    (after,) = updater([before], [command], [text], {})
    assert set(facts) <= after


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("text", ["", " \n", "\x00<sep> é - ", "a knife, " * 2000])
def test_any_text_can_be_read(data, kind, text):
    updater = KINDS[kind](data.spec)
    with torch.no_grad():
        (belief,) = updater([updater.initial], [text[:9]], [text], {})
    assert isinstance(belief, type(updater.initial))


def test_the_generator_learns_to_copy_a_word_that_it_lacks_and_counts_what_it_skips(data):
    torch.manual_seed(0)
    updater = CommandUpdater(data.spec, SIZES, max_words=10, smoothing=0.0)

    def taken(name):
        fact = frozenset({(name, "player", "in")})
        return Lesson(frozenset(), f"take {name}", f"You take the {name}.", fact)

    def read(name):
        with torch.no_grad():
            return updater(*([part] for part in taken(name)[:3]), {})[0]

    assert read("quince") == frozenset() and updater.skipped > 0
    optimizer = torch.optim.Adam(updater.parameters(), 0.01)
    for _ in range(80):
        optimizer.zero_grad()
        updater.loss(items_of(updater, [taken("fig"), taken("knife")])).mean().backward()
        optimizer.step()
    updater.skipped = 0
    assert read("quince") == taken("quince").after and updater.skipped == 0


def test_label_smoothing_stands_outside_the_logarithm(data):
    updater = CommandUpdater(data.spec, SIZES, smoothing=0.25)
    size, end = updater.lexicon.words.size, updater.lexicon.words["<end>"]
    with torch.no_grad():
        for layer in (updater.gate, updater.vocabulary):
            layer.weight.zero_(), layer.bias.zero_()
        updater.gate.bias += 30  # Never copy.
        updater.vocabulary.bias[end] = np.log(size - 1)  # One half for the right word.
    loss = updater.loss(items_of(updater, [Lesson(frozenset(), "look", "Nothing.", frozenset())]))
    spread = (np.log(2) + (size - 1) * np.log(2 * (size - 1))) / size
    assert loss.item() == pytest.approx(0.75 * np.log(2) + 0.25 * spread, rel=1e-4)


def test_a_contrast_is_decided_at_a_logit_of_zero(data):
    updater = ContinuousUpdater(data.spec, "contrast", SIZES)
    contrast, encoder = updater.objective, updater.encoder
    assert isinstance(contrast, Contrast)
    texts = [encoder.lexicon.ids(["knife"]), encoder.lexicon.ids(["table"])]
    nodes, typed = encoder.weighted_graphs(updater.graphs([b""] * 2)), encoder.texts(texts)
    contrast.bilinear.forward = lambda sides: (
        torch.linalg.lstsq(
            typed.mean(), 4 * torch.tensor([[0.2, -0.2], [-0.2, 0.2]]), driver="gelsd"
        ).solution.T
    )  # Logits of 0.2 for the true text and -0.2 for the other.
    loss, accuracy = contrast(encoder, nodes, typed, texts, texts, np.random.default_rng(0))
    assert accuracy.tolist() == [1, 1]
    assert loss.tolist() == pytest.approx([np.log1p(np.exp(-0.2))] * 2, rel=1e-3)


def test_a_continuous_graph_starts_at_zero_and_its_updater_is_shown_no_true_graph():
    options = dict(option[2:].split("=") for option in (*TINY, *BUILT_IN))
    agent = lit_rl.build("cooking/small-updater-coc", options).agent
    updater = agent.graph_updater
    (belief,) = updater([updater.initial], [""], ["A kitchen."], {})
    before, after = updater.graphs([updater.initial, belief])
    assert not before.any() and after.any() and after.abs().max() <= 1
    assert "seen_graph" not in agent.actor(explore=True).help | agent.judging_labels


@pytest.mark.parametrize(("rate", "least", "most"), [(0.01, 0.7, 1), (0, 0, 0.1)])
@pytest.mark.slow
def test_the_edge_classifier_learns_to_follow_unseen_games(cli, rate, least, most):
    options = [
        *BUILT_IN,
        *("--data.levels=1", "--data.train_tasks=50", "--data.valid_tasks=1"),
        *("--data.readings=0", "--data.recipes=list", "--data.older=0"),
        *("--data.train_max_steps=8", "--data.max_steps=12", "--model.graph_updater.width=24"),
        *("--trainer.max_epochs=1", f"--collector.updates_per_epoch={400 if rate else 20}"),
        *("--collector.steps_per_update=3", "--collector.warmup_steps=200"),
        *("--model.batch_size=12", f"--model.learning_rate={rate}"),
    ]
    cli("fit", "-c", "cooking/updater", *options, "--run_dir=run")
    cli("test", "--ckpt_path=run/checkpoints/best.ckpt", "--run_dir=run")
    assert least <= results("run")["metrics"]["test/final_f1"] <= most


@pytest.mark.parametrize("name", ["updater", "small-updater-coc"])
@pytest.mark.slow
def test_an_updaters_training_resumes_exactly(cli, name):
    setup = ["-c", f"cooking/{name}", *TINY, *BUILT_IN, "--data.levels=2"]
    setup += ["--collector.updates_per_epoch=3", "--trainer.limit_val_batches=0"]
    cli("fit", *setup, "--trainer.max_epochs=2", "--run_dir=whole")
    cli("fit", *setup, "--run_dir=split")
    cli("fit", "--ckpt_path=split/checkpoints/last.ckpt", "--trainer.max_epochs=2")
    assert same(training_state("whole"), training_state("split"))


@pytest.mark.slow
@pytest.mark.parametrize("objective", ["generation", "contrast"])
def test_a_continuous_graph_learns_to_carry_what_the_command_does_not_tell(data, objective):
    torch.manual_seed(0)
    updater, rng = ContinuousUpdater(data.spec, objective, SIZES, 1), np.random.default_rng(0)
    texts = ["knife", "table", "stove", "oven"] * 3
    items = items_of(updater, [Lesson(b"", "look", text, b"") for text in texts])
    optimizer = torch.optim.Adam(updater.parameters(), 0.005)
    for _ in range(120):
        optimizer.zero_grad()
        updater.loss(items).mean().backward()
        optimizer.step()
    with torch.no_grad():
        beliefs = updater([b""] * 12, ["look"] * 12, texts, {})
        found = updater.accuracies(items["window"][:, 0], beliefs, rng)
    assert found["accuracy"] >= 0.75 and found["accuracy"] > found["shuffled_accuracy"] + 0.05


def test_an_agents_command_f1_compares_what_each_step_changed():
    a, b = ("a", "box", "in"), ("b", "box", "in")
    believed, true = ([*map(frozenset, run)] for run in ([[a, b], [a, b], [b]], [[a], [a], []]))
    assert _f1s(believed, true) == pytest.approx({"free_run_f1": 4 / 9, "command_f1": 8 / 9})
