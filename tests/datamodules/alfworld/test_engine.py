"""ALFWorld's rules, on a room small enough to work out. tests/reference has the real engine."""

import copy
import random
from concurrent.futures import ThreadPoolExecutor
from typing import get_args

import alfworld_files
import pytest
from alfworld_files import document, write_game
from lit_rl.datamodules.alfworld import load_game, rooms
from lit_rl.datamodules.alfworld.notes import Notes
from lit_rl.datamodules.alfworld.scene import TaskType
from lit_rl.datamodules.alfworld.search import Prior, expert_command

from lit_rl.core.errors import UserError

TAKE = "go to shelf 1", "take apple 1 from shelf 2"


@pytest.fixture(autouse=True)
def _stand_in_rules(monkeypatch):
    alfworld_files.accept(monkeypatch)


def start(*arguments, option=None, **keywords):
    return load_game(write_game("game", document(*arguments, **keywords)), option)


def test_names_count_down_and_lists_follow_the_ids():
    game = start()
    assert game.opening == (
        "-= Welcome to TextWorld, ALFRED! =-\n\nYou are in the middle of a room. Looking quickly "
        "around you, you see a fridge 1, a microwave 1, a shelf 2, a shelf 1, and a sinkbasin 1."
        "\n\nYour task is to: put a hot apple in fridge."
    )
    assert game.send("look").endswith("you see nothing.")
    assert game.send(" go to shelf 2\n") == (
        "You arrive at loc 3. On the shelf 2, you see a apple 1, and a knife 1."
    )
    assert game.admissible() == (
        *("examine shelf 1", "examine shelf 2", "go to fridge 1", "go to microwave 1"),
        *("go to sinkbasin 1", "inventory", "look", "take apple 1 from shelf 2"),
        *("take knife 1 from shelf 2", "use desklamp 1"),
    )
    for refused in ("go to shelf 1", "LOOK", "help", "take  apple 1 from shelf 2", ""):
        assert game.send(refused) == "Nothing happens."


def test_doors_treatments_slicing_and_what_lies_beside_a_receptacle():
    game = start("two")
    for command, reply in [
        ("go to shelf 1", "You arrive at loc 3. On the shelf 1, you see a desklamp 1."),
        ("take knife 1 from shelf 2", "You pick up the knife 1 from the shelf 2."),
        ("take apple 1 from shelf 2", "Nothing happens."),
        ("slice apple 1 with knife 1", "You sliced the apple 1 with the knife 1."),
        ("put knife 1 in/on shelf 1", "You put the knife 1 in/on the shelf 1."),
        ("look", "You are facing the shelf 2, and shelf 1. Next to it, you see a knife 1."),
        ("take apple 1 from shelf 2", "You pick up the apple 1 from the shelf 2."),
        ("examine apple 1", "This is a sliced apple 1."),
        ("go to microwave 1", "You arrive at loc 1. The microwave 1 is closed."),
        ("heat apple 1 with microwave 1", "You heat the apple 1 using the microwave 1."),
        (
            "open microwave 1",
            "You open the microwave 1. The microwave 1 is open. In it, you see nothing.",
        ),
        ("put apple 1 in/on microwave 1", "Nothing happens."),
        ("go to sinkbasin 1", "You arrive at loc 2. On the sinkbasin 1, you see nothing."),
        ("clean apple 1 with sinkbasin 1", "You clean the apple 1 using the sinkbasin 1."),
        ("examine apple 1", "This is a hot and clean sliced apple 1."),
        ("go to fridge 1", "You arrive at loc 4. The fridge 1 is closed."),
        ("put apple 1 in/on fridge 1", "Nothing happens."),
        ("cool apple 1 with fridge 1", "You cool the apple 1 using the fridge 1."),
        ("examine apple 1", "This is a cool and clean sliced apple 1."),
        ("inventory", "You are carrying: a apple 1."),
    ]:
        assert game.send(command) == reply


@pytest.mark.parametrize(
    ("task_type", "commands"),
    [
        ("look", [*TAKE, "go to fridge 1", "use desklamp 1", "go to shelf 2", "use desklamp 1"]),
        ("look", ["go to shelf 1", "use desklamp 1", "use desklamp 1", TAKE[1]]),
        (
            "cool",  # Heating takes the cold away.
            [
                *(*TAKE, "go to fridge 1", "cool apple 1 with fridge 1", "go to microwave 1"),
                *("heat apple 1 with microwave 1", "go to shelf 1", "put apple 1 in/on shelf 2"),
                *(TAKE[1], "go to fridge 1", "cool apple 1 with fridge 1", "go to shelf 1"),
                "put apple 1 in/on shelf 1",
            ],
        ),
        (
            "two",  # Both must be on the same shelf.
            [
                *("go to fridge 1", "open fridge 1", "take apple 2 from fridge 1", "go to shelf 1"),
                *("put apple 2 in/on shelf 1", TAKE[1], "put apple 1 in/on shelf 1"),
            ],
        ),
    ],
)
def test_only_the_last_command_wins(task_type, commands):
    game = start(task_type)
    assert [bool(game.send(command) and game.won) for command in commands] == [
        *[False] * (len(commands) - 1),
        True,
    ]


@pytest.mark.parametrize(("in_file", "option"), [("move", None), ("put", "move")])
def test_the_newer_wording_comes_from_the_file_or_the_option(in_file, option):
    game = start("heat", in_file, option=option)
    assert game.send(TAKE[0]).startswith("You arrive at shelf 1. ") and game.send(TAKE[1])
    assert game.send("put apple 1 in/on shelf 1") == "Nothing happens."
    assert game.send("move apple 1 to shelf 1") == "You move the apple 1 to the shelf 1."
    assert game.send("help").startswith("Available commands:\n  look:")
    assert start("heat", "move", option="put").send("help") == "Nothing happens."


@pytest.mark.parametrize(
    ("part", "old", "new", "cause"),
    [
        ("pddl_domain", "SinkBasinType", "BathtubType", "rules differ .*: cleanobject"),
        ("pddl_domain", "(:action look", "(:action fly) (:action look", "rules differ .*: fly"),
        ("grammar", "You arrive", "You come", "grammar differs"),
        ("grammar", "put {o} in/on", "move {o} to", "grammar differs"),
        ("pddl_problem", "(isHot ?o)", "(not (isHot ?o))", "six task types"),
        ("pddl_problem", "(isHot ?o)", "(isHot ?o) (isSliced ?o)", "six task types"),
        ("pddl_problem", "(openable Fridge_bar_1)", "(holds agent1 Apple_bar_1)", "holds"),
        ("pddl_problem", "(objectType Apple_bar_1 AppleType)", "", "apple_bar_1"),
        ("pddl_problem", "))))", "", "cut off"),
    ],
)
def test_a_file_with_other_rules_is_refused_by_name(part, old, new, cause):
    content = document()
    assert old in content[part]
    with pytest.raises(UserError, match=rf"game\.tw-pddl: .*{cause}"):
        load_game(write_game("game", content | {part: content[part].replace(old, new)}))


def test_spaces_and_comments_in_the_rules_do_not_matter():
    content = document()
    content |= {"pddl_domain": content["pddl_domain"].replace("\n", " ; A note.\r\n\t")}
    content |= {"grammar": content["grammar"].replace("\n", "\r\n  ")}
    assert load_game(write_game("game", content)).objective == "put a hot apple in fridge"


def wander(game, seed, steps=60):
    rng = random.Random(seed)
    return [game.send(rng.choice(game.admissible())) for _ in range(steps)]


@pytest.mark.parametrize("copied", [lambda game: game.copy(), copy.copy, copy.deepcopy])
def test_a_copy_goes_on_by_itself(copied):
    game, twin = start(), start()
    assert wander(game, 0) == wander(twin, 0)
    wander(copied(game), 1)
    assert wander(copied(game), 2) == wander(game, 2) == wander(twin, 2)


def test_threads_that_share_a_scene_play_as_one_thread_does():
    alone = [wander(rooms.generate(1, "heat").start(), seed, 400) for seed in range(8)]
    shared = rooms.generate(1, "heat")
    with ThreadPoolExecutor(8) as pool:
        assert [*pool.map(lambda seed: wander(shared.start(), seed, 400), range(8))] == alone


@pytest.mark.parametrize("task_type", get_args(TaskType))
def test_the_expert_wins_generated_rooms_after_any_wandering(task_type):
    files = [rooms.generate(seed, task_type) for seed in range(30)]
    prior, rng = Prior.counted(file.scene for file in files), random.Random(0)
    for number, file in enumerate(files):
        game = file.start("move" if number % 2 else "put")
        notes = Notes(game.opening)
        assert not game.won
        for step in range(110):
            advice = expert_command(game, notes, prior)
            command = rng.choice(game.admissible()) if step < 2 * number else advice
            notes.read(command, game.send(command))
            if game.won:
                break
        assert game.won


def test_the_seen_graph_holds_what_was_seen_and_no_more():
    game = start()
    notes = Notes(game.opening)
    for command in ("go to shelf 2", TAKE[1], "go to fridge 1", "cool apple 1 with fridge 1"):
        notes.read(command, game.send(command))
    assert {triple for triple in notes.graph() if triple[1] != "room"} == {
        ("knife 1", "shelf 2", "on"),
        ("apple 1", "player", "in"),
        ("apple 1", "cool", "is"),
        ("fridge 1", "closed", "is"),
        ("player", "fridge 1", "by"),
    }
