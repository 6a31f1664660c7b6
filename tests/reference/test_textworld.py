"""The published games."""

import itertools
import json
import random
import shutil
from pathlib import Path

import parity
import pytest
from helpers import REFERENCE_DATA
from lit_rl.datamodules.cooking.recording_files import read_recordings
from lit_rl.datamodules.cooking_engine.engine import CookingGame
from lit_rl.datamodules.textworld import CompetitionAgent
from lit_rl.datamodules.textworld.games import Launcher, read_game

import lit_rl
from lit_rl.io.word_files import word_spec
from lit_rl.text.tokens import tokenise

DATA = REFERENCE_DATA / "textworld"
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
def test_a_published_game_plays_as_its_story_file_does(story, launcher):
    played, differences = parity.compare_listed(launcher, read_game(story), random.Random(0), 2, 25)
    assert played and not differences


@pytest.fixture(scope="module")
def launcher():
    pytest.importorskip("textworld")
    return Launcher(real=True)


def test_the_published_examples_are_read_whole_and_their_graphs_follow_each_other():
    path = DATA / "cmd_gen_sample" / "cmd_gen_excerpt.json"
    examples, recordings = json.loads(path.read_bytes())["examples"], read_recordings(path)
    steps = [step for each in recordings for step in itertools.pairwise(each.graphs)]
    changes = sorted(len(before ^ after) for before, after in steps)
    assert changes == sorted(len(example["target_commands"]) for example in examples)

    path = DATA / "cmd_gen_sample" / "obs_gen_excerpt.json"
    lengths = [len(episode) for episode in json.loads(path.read_bytes())]
    assert [len(each.texts) for each in read_recordings(path)] == lengths


def test_gatas_vocabulary_and_vectors_fit_our_tokens():
    spec = word_spec([], [], DATA / "vocab", DATA / "vocab" / "fasttext_gata_vocab.npy")
    assert len(spec["word_vectors"]["knife"]) == 300 and "frosted-glass door" in spec["nodes"]
    recordings = read_recordings(DATA / "cmd_gen_sample" / "obs_gen_excerpt.json")
    tokens = [token for each in recordings for text in each.texts for token in tokenise(text)]
    assert sum(token in spec["word_vectors"] for token in tokens) > 0.99 * len(tokens)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["zoo:cooking/agent", "cooking/small-lstm-dqn"])
def test_behind_the_competitions_interface_an_agent_types_what_it_does_in_our_loop(name):
    gym = pytest.importorskip("textworld.gym")
    Path("games").mkdir()
    for story in STORIES[:2]:
        for path in (story, story.with_suffix(".json")):
            shutil.copy(path, "games")
    options = {"data.games": "games", "data.engine": "textworld", "data.max_steps": 15}
    experiment = (lit_rl.load if name.startswith("zoo:") else lit_rl.build)(name, options)
    tasks, agent = experiment.data.tasks("test"), CompetitionAgent(experiment.agent)
    expected = experiment.agent.play(experiment.data.make_env(False), tasks)

    stories, infos = [*map(str, Path("games").glob("*.z8"))], agent.select_additional_infos()
    env = gym.make(gym.register_games(stories, infos, 2, asynchronous=False, max_episode_steps=15))
    (obs, infos), scores, dones, typed = env.reset(), [0, 0], [False, False], [[], []]
    while (commands := agent.act(obs, scores, dones, infos)) is not None:
        for log, command, done in zip(typed, commands, dones, strict=True):
            log += [command] * (not done)
        obs, scores, dones, infos = env.step(commands)
    env.close()
    assert sorted(typed) == sorted([*episode.actions] for episode in expected)
