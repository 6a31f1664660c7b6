"""What the general agent learns of a language, what it believes, and the graph that it reads."""

import gc
import re
import weakref

import numpy as np
import pytest
import torch
from helpers import ROOT
from lit_rl.datamodules.alfworld import AlfworldData
from lit_rl.datamodules.cooking import CookingData
from lit_rl.datamodules.gym import GymData

from benchmarks.general import skills
from lit_rl.agents import TextImitation, TextPPO
from lit_rl.core.errors import UserError
from lit_rl.modules import MentionScorer
from lit_rl.systems.general import features
from lit_rl.systems.general.batches import Edges, Graphs
from lit_rl.systems.general.belief import Belief
from lit_rl.systems.general.induction import Transcript, Turn, induce
from lit_rl.systems.general.lexicon import Lexicon
from lit_rl.systems.general.network import Pairs, SparseStart
from lit_rl.systems.general.proposals import Proposer
from lit_rl.systems.general.views import view_of

WORDS = Lexicon(
    frozenset("the a is in you are see go take on then press and has to".split()),
    place="you are in",
    moves=frozenset(["go _"]),
    inverses={"go up": "go down"},
)


def studied(data, kind=TextPPO, **arguments):
    agent, tasks = kind({}, **arguments), data.tasks("train")
    agent.prepare(data.make_env(training=True), lambda count: tasks[:60])
    return agent


def test_names_places_and_ways_back_are_counted_out_of_random_play():
    caves = studied(GymData(skills.Caves)).graph_updater.lexicon
    assert (caves.place, caves.moves) == ("this is the", {"follow _"})
    assert caves.way_back("follow rope") == "follow rope" and caves.marks >= {*skills.Caves.CAVES}

    cooking = studied(CookingData(levels=[3], train_tasks=60)).graph_updater.lexicon
    assert cooking.place == "- = _" and cooking.way_back("go north") == "go south"
    parsed = cooking.parse("take unheard-of red fruit from counter", True)
    assert [span.name for span in parsed.spans if span.is_argument] == [
        "unheard-of red fruit",
        "counter",
    ]


def test_a_room_with_no_places_gets_none_and_its_commands_are_composed():
    data = AlfworldData(dataset="builtin", train_tasks=60, valid_tasks=30)
    agent = studied(data, TextImitation, command_generator=lambda s: MentionScorer(s, listed=False))
    updater = agent.graph_updater
    assert (
        not updater.lexicon.place
        and ["put ", " in/on ", ""] in updater.proposer.plain()["templates"]
    )
    assert all(not re.search(r"\d", "".join(pieces)) for pieces in updater.proposer.templates)
    episodes = agent.collect(data.make_env(training=True), data.tasks("valid"))
    assert agent.declared_help == [] and (episodes.choices["advice"] >= 0).mean() > 0.98


def test_no_worlds_word_is_in_the_agents_code():
    words = r"north|kitchen|cookbook|fridge|\"(go|take|open|look|put)\b"
    for path in (ROOT / "lit_rl/systems/general").glob("*.py"):
        code = re.sub(r'(?s)""".*?"""', "", path.read_text())
        assert not re.search(words, code), path


def read(*turns, goal="", capacity=80):
    belief = Belief(WORDS, capacity)
    for command, text in turns:
        belief.read(command, text)
        belief.set_goal(goal)
    return belief


def test_a_map_knows_the_way_back_and_the_triples_show_it():
    belief = read(
        ("", "You are in the hall. The key is on the shelf 2."),
        ("go up", "You are in the attic."),
        ("go out", "You are in the roof."),
        ("go in", "You are in the attic."),
    )
    assert belief.map.routes() == {"hall": ("go down", 1), "roof": ("go out", 1)}
    assert belief.triples() >= {
        ("player", "attic", "at"),
        ("#0.2", "The key is on the shelf 2.", "says"),
        ("shelf 2", "#0.2", "in"),
        ("attic", "hall", "go down"),
    }


def test_a_name_is_of_the_kinds_that_the_goal_names():
    belief = read(
        ("", "You see a mug 1, a mug 2 and a countertop 1."), goal="Take the mug to the counter."
    )
    kinds = {name: [(k.name, rough) for k, rough in n.kinds] for name, n in belief.nodes.items()}
    assert kinds["mug 1"] == kinds["mug 2"] == [("mug", False)]
    assert kinds["countertop 1"] == [("counter", True)]


def test_each_command_uses_one_mention_of_a_repeated_name():
    goal = "Press red, then red, then blue, then red."
    belief = read(("", "."), ("press red", "."), ("press blue", "."), ("press red", "."), goal=goal)
    assert [mention.is_used for mention in belief.goal_arguments] == [True, True, True, False]
    assert belief.cursor == 2


def test_a_step_stays_small_however_long_the_episode():
    belief, sizes = read(("", "The code is zebra."), capacity=20), []
    for step in range(600):
        belief.read(f"take thing {step}", f"You see a zebra and a thing {step + 1}.")
        sizes.append(sum(map(len, view_of(belief, ["press zebra", f"take thing {step + 1}"]))))
    assert max(sizes[300:]) <= max(sizes[:60])


def test_a_name_keeps_its_first_mention_and_its_latest():
    turns = [("go", f"The zebra is on the {'a ' * step}.") for step in range(1, 9)]
    belief = read(("", "The code is zebra."), *turns)
    assert [m.sentence.step for m in belief.nodes["zebra"].mentions] == [0, 5, 6, 7, 8]


def test_what_is_cached_between_steps_is_what_would_be_encoded_anew():
    data = CookingData(levels=[4], train_tasks=60, max_steps=40)
    agent = studied(data)
    rng, env = np.random.default_rng(0), data.make_env(training=False)
    for task in data.tasks("train")[:6]:
        belief, command = Belief(agent.graph_updater.lexicon, 30), ""
        step = env.reset([task], ["admissible_commands"])
        while not (step.terminated.any() or step.truncated.any()):
            (seen,), (listed,) = step.observations, step.labels["admissible_commands"]
            belief.read(command, seen.text)
            belief.set_goal(seen.goal)
            cached = view_of(belief, listed)
            for unit in (*belief.goal, *belief.sentences.values(), *belief.nodes.values()):
                unit.encoded = None
            belief.commands.clear()
            assert view_of(belief, listed) == cached
            step = env.step(np.zeros(1, int), [command := listed[rng.integers(len(listed))]])


def test_a_batch_gives_distances_from_the_goal_and_ranks_by_number():
    text = "Ann has the key. Ann is in the box 7. Bob is in the box 12. Bob has the cup."
    belief = read(("", text), goal="Take the key.")
    views = [view_of(belief, ["go box 12", "go box 7"]), view_of(read(("", "Zoe.")), ["go"])]
    graphs = Graphs.of(np.array(views, dtype=object))
    first = graphs.starts[sum(graphs.sizes[:3])]
    twelve, seven = graphs.ids[first : first + 8].view(2, 4).tolist()
    assert [row[2] - features.FIRST["from_goal"] for row in (seven, twelve)] == [2, features.FAR]
    assert [row[0] - features.FIRST["order"] for row in (seven, twelve)] == [1, 3]
    assert graphs.counts.tolist() == [2, 1]


def test_a_row_of_the_embedding_is_zero_until_it_has_been_learned_from():
    table = SparseStart(4, 8)
    table()[1].sum().backward()
    torch.optim.SGD(table.parameters(), 0.125).step()
    with torch.no_grad():
        assert table().abs().sum(dim=1).bool().tolist() == [False, True, False, False]
        assert table()[1].tolist() == [0.5 * sign - 0.125 for sign in (1, 1, 1, -1, -1, 1, -1, -1)]


def test_a_finished_episodes_belief_is_freed():
    held = weakref.ref(belief := read(("", "You see a key."), goal="Take the key."))
    view_of(belief, ["take key"])
    del belief
    gc.collect()
    assert held() is None


def test_a_huge_observation_or_list_gets_one_line():
    with pytest.raises(UserError, match="an observation has 30,000 characters"):
        read(("", "a " * 15_000))
    with pytest.raises(UserError, match="6,000 commands are offered"):
        view_of(read(("", ".")), [f"go {n}" for n in range(6000)])


@pytest.mark.slow
def test_the_largest_observation_and_goal_fit_into_a_view():
    assert view_of(
        read(("", ", ".join(f"n{n}" for n in range(2900))), goal="n1 " * 5000), ["go n7"]
    )


def test_a_word_inside_a_name_is_no_name_on_its_own():
    listed = ["take block of cheese", "take cup", "take pot", "take pan"]
    text = "Part of the room has a block of cheese, a cup, a pot and a pan. None of it is yours."
    lexicon = induce([Transcript("", [Turn("", text, listed)])])
    names = [span.name for span in lexicon.parse("Part of it is a jar of jam.", False).spans]
    assert names == ["jar of jam"]


def test_a_verb_that_also_names_a_thing_is_still_seen_beside_its_object():
    belief = read(("", "Chop the leek."))
    assert "chop" in belief.nodes and "chop" in belief.nodes["leek"].words


def test_a_name_is_proposed_for_a_slot_that_the_sample_never_showed_it_in():
    belief = read(("", "You see a sponge and a sink."))
    rates = {"": [0.004, 0.004], "('sponge',) True": [0.0, 0.0], "('sink',) True": [0.0, 0.03]}
    proposer = Proposer([["wash ", " in ", ""]], rates | {"0 0 you see a": [0.1, 0.0]}, True)
    assert proposer(belief, 5) == ["wash sponge in sink"]


def test_pairs_sums_the_products_of_each_two_nodes_of_a_command():
    pairs, nodes, roles = Pairs(4), torch.randn(3, 4), torch.randn(1, 4)
    edges = Edges(torch.tensor([0, 0, 0, 1]), torch.tensor([0, 1, 2, 0]), torch.zeros(4, dtype=int))
    a, b, c = pairs.factor(nodes) * (1 + pairs.gate(roles))
    summed = 2 * (a * b + a * c + b * c)
    expected = torch.stack([summed / (summed.square().mean() + 4).sqrt(), torch.zeros(4)])
    assert torch.allclose(pairs(2, edges, nodes, roles), expected, atol=1e-5)
