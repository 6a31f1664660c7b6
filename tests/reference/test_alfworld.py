"""ALFWorld's own games and, where its package is installed, its own engine."""

import json
import tarfile

import pytest
from helpers import REFERENCE_DATA, results
from lit_rl.datamodules.alfworld import AlfredTWEnv, AlfworldData

from lit_rl.acting import rollout
from lit_rl.acting.reference import ExpertActor
from lit_rl.experiment.shipped import CONFIGS

ARCHIVE = REFERENCE_DATA / "alfworld" / "alfworld.tar.xz"

pytestmark = [
    pytest.mark.reference,
    pytest.mark.slow,
    pytest.mark.skipif(not ARCHIVE.exists(), reason=f"no {ARCHIVE}"),
]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alfworld")
    with tarfile.open(ARCHIVE) as packed:
        packed.extractall(folder, filter="data")
    return folder


@pytest.fixture
def real(root, monkeypatch):
    monkeypatch.setenv("ALFWORLD_DATA", str(root))
    return pytest.importorskip("alfworld.agents.environment.alfred_tw_env")


def test_every_game_loads_and_the_expert_wins_it(root):
    unseen, seen = AlfworldData(root=root), AlfworldData(root=root, test_split="valid_seen")
    played = [
        rollout(ExpertActor(), data.make_env(False), data.tasks(split)).outcomes["score"]
        for data, split in ((unseen, "train"), (unseen, "valid"), (unseen, "test"), (seen, "test"))
    ]
    assert sum(map(len, played)) == len([*root.rglob("game.tw-pddl")])
    assert min(scores.mean() for scores in played) >= 0.99


def test_the_counted_prior_shortens_the_search_and_random_play_fails(cli, root):
    found = {}
    for name in ("script", "random-search", "random"):
        cli("test", "-c", f"alfworld/{name}", f"--data.root={root}", f"--run_dir={name}")
        found[name] = results(name)["metrics"]
    assert found["script"]["test/score"] == 1 and found["random"]["test/score"] < 0.05
    assert found["script"]["test/steps"] < 8 < 15 < found["random-search"]["test/steps"]


@pytest.mark.parametrize("name", ["zoo:alfworld/agent", "zoo:alfworld/no-list"])
def test_a_zoo_agent_reproduces_its_listed_score(cli, root, name):
    cli("test", f"--ckpt_path={name}", f"--data.root={root}", "--run_dir=run")
    listed = json.loads((CONFIGS / "measured.json").read_text())[name]["score"]
    assert results("run")["metrics"]["test/score"] == pytest.approx(listed, abs=0.016)
    assert results("run")["conditions"]["games"] == "valid_unseen"


@pytest.mark.usefixtures("real")
def test_the_real_engine_says_the_same(root):
    from benchmarks.alfworld import parity

    differences, counts = parity.run(root, ["valid_seen"], steps=1)
    assert not differences and counts["games"] == 6
    assert min(counts[name] for name in ("wording/put", "wording/move", "verb/refused")) > 0


def test_the_batched_interface_gives_what_the_real_one_gives(real):
    config = {
        "dataset": {
            "eval_id_data_path": "$ALFWORLD_DATA/json_2.1.1/valid_seen",
            "num_eval_games": 9,
        },
        "env": {"task_types": [1, 2], "domain_randomization": False, "expert_type": "handcoded"},
        "general": {"training_method": "dagger"},
        "dagger": {"training": {"max_nb_steps_per_episode": 2}},
    }
    config["env"]["goal_desc_human_anns_prob"] = 0
    ours, theirs = (
        kind(config, "eval_in_distribution") for kind in (AlfredTWEnv, real.AlfredTWEnv)
    )
    assert ours.game_files == theirs.game_files
    ours, theirs = ours.init_env(batch_size=1), theirs.init_env(batch_size=1)
    for _ in range(2):
        _, infos = first = theirs.reset()
        assert ours.reset() == first
        for command in (infos["admissible_commands"][0][0], "xyzzy", "look"):
            *mine, my_infos = ours.step([command])
            *expected, infos = theirs.step([command])
            assert mine == expected
            assert my_infos == infos | {"extra.gamefile": first[1]["extra.gamefile"]}
