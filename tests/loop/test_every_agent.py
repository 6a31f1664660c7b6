"""A seed fixes the run of every agent: over a resume, and in another Python process."""

import json
import os
import subprocess
import sys

import pytest
from helpers import AGENTS, ROOT, same, smallest, training_state

import lit_rl.agents
from lit_rl.experiment.shipped import read_configs
from lit_rl.loop import Agent


def fitting(name, epochs, run_dir):
    return [
        "fit",
        "-c",
        name,
        *smallest(name),
        f"--trainer.max_epochs={epochs}",
        f"--run_dir={run_dir}",
    ]


def test_the_list_has_every_agent_that_learns():
    def kind(name):
        models = [config.get("model", {}) for _, config in read_configs(name)]
        return [model["class_path"] for model in models if "class_path" in model][-1].split(".")[-1]

    public = {name: getattr(lit_rl.agents, name) for name in lit_rl.agents.__all__}
    agents = {name for name, kind in public.items() if issubclass(kind, Agent)}
    assert agents - {*map(kind, AGENTS)} == {"PromptedAgent", "ReferenceAgent", "ScriptedAgent"}


@pytest.mark.parametrize("name", AGENTS)
def test_a_resume_is_exact(cli, name):
    cli(*fitting(name, 2, "whole"))
    cli(*fitting(name, 1, "split"))
    assert not same(training_state("whole"), training_state("split"))
    cli("fit", "--ckpt_path=split/checkpoints/last.ckpt", "--trainer.max_epochs=2")
    assert same(training_state("whole"), training_state("split"))


@pytest.mark.slow
def test_the_same_seed_gives_the_same_run_under_any_hash_seed(cli):
    program = (
        "import json, sys; from lit_rl.cli.main import main; [*map(main, json.load(sys.stdin))]"
    )
    for seed in "12":
        commands = json.dumps([fitting(name, 2, f"{seed}/{name}") for name in AGENTS])
        paths = os.pathsep.join(map(str, [ROOT, ROOT / "docs/examples"]))
        variables = os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": paths}
        subprocess.run(
            [sys.executable, "-c", program], input=commands.encode(), env=variables, check=True
        )
    assert not [n for n in AGENTS if not same(training_state(f"1/{n}"), training_state(f"2/{n}"))]
    cli(*fitting(AGENTS[0], 2, "other"), "--seed_everything=1")
    assert not same(training_state(f"1/{AGENTS[0]}")[0], training_state("other")[0])
