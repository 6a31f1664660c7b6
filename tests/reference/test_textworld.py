"""The published games."""

import json
import os
import random

import parity
import pytest
from helpers import ROOT
from lit_rl.datamodules.cooking.engine import CookingGame
from lit_rl.datamodules.cooking.games import Launcher, read_game

DATA = (ROOT / os.environ.get("LIT_RL_REFERENCE_DATA", "../shared/data") / "textworld").resolve()
STORIES = sorted(DATA.rglob("*.z8"))

pytestmark = [
    pytest.mark.reference,
    pytest.mark.skipif(not DATA.is_dir(), reason="no textworld folder in $LIT_RL_REFERENCE_DATA"),
]


@pytest.mark.parametrize("story", STORIES, ids=lambda path: path.stem[-40:])
def test_a_published_game_loads_and_its_walkthrough_wins(story):
    game = CookingGame(read_game(story).scenario)
    for command in game.walkthrough:
        game.send(command)
    stated = json.loads(story.with_suffix(".json").read_bytes())["metadata"]["max_score"]
    assert game.won and game.score == stated


@pytest.mark.parametrize("story", STORIES, ids=lambda path: path.stem[-40:])
def test_a_published_game_plays_as_its_own_story_file_does(story, launcher):
    played, differences = parity.compare_listed(launcher, read_game(story), random.Random(0), 2, 25)
    assert played and not differences


@pytest.fixture(scope="module")
def launcher():
    pytest.importorskip("textworld")
    return Launcher(real=True)
