"""`lit-rl play` on a user's own environment."""

import json
from pathlib import Path

from helpers import smallest

NAME = f"{__name__}.Door"


class Door:
    def __init__(self, colour="red"):
        self.colour = colour

    def reset(self, seed=None):
        return {"text": f"A {self.colour} door, number {seed}.", "goal": "Leave."}, self.info()

    def step(self, command):
        return "Done.", float(command == "push door"), "door" in command, False, self.info()

    def info(self):
        return {"admissible_commands": ["push door", "kick door"]}


def played(cli, *options, typed=""):
    return [*map(json.loads, cli("play", NAME, "--json", *options, stdin=typed).out.splitlines())]


def test_a_person_plays_with_no_step_limit(cli):
    opening, *_, last = lines = played(cli, typed="wait\n" * 60 + "push door\nwait\n")
    assert opening["text"].startswith("Leave.\n\nA red door") and len(lines) == 62
    assert opening["admissible"] == ["push door", "kick door"]
    assert (last["score"], last["won"], last["done"]) == (1, True, True)
    other, last = played(cli, "--seed=1", typed="kick door\n")
    assert other["text"] != opening["text"] and (last["won"], last["done"]) == (False, True)


def test_an_agent_plays_with_the_options_that_it_was_trained_on_and_shows_its_belief(cli):
    data = f"--data.env={NAME}", "--data.options={colour: blue}"
    cli("fit", "-c", "gym/agent", *smallest("gym/agent"), *data, "--run_dir=run")
    opening, last = played(cli, "--ckpt_path=run/checkpoints/best.ckpt", "--html=game.html")
    assert "A blue door" in opening["text"] and last["done"]
    assert any("A blue door" in triple[1] for triple in opening["added"])
    assert "A blue door" in Path("game.html").read_text()


def test_a_wrong_name_gives_one_line(cli):
    refused = cli("play", "no_such_module.World", status=2).err
    assert "no_such_module" in refused and refused.count("\n") == 1
