import gc
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

import pytest
from hypothesis import settings
from table_fixtures import example  # noqa: F401  A fixture of both the world and the system.

from lit_rl.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # A pass over all that torch and transformers have imported takes seconds.


@pytest.fixture(scope="session", autouse=True)
def _private_folders(tmp_path_factory):
    """No test reads or writes the user's cache or wandb settings."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("WANDB_")]:
            patch.delenv(name)
        for name in ("LIT_RL_CACHE", "WANDB_CONFIG_DIR", "WANDB_CACHE_DIR", "WANDB_DATA_DIR"):
            patch.setenv(name, str(home / name.lower()))
        patch.setenv("NETRC", str(home / "netrc"))
        patch.setenv("WANDB_BASE_URL", "http://127.0.0.1:9")
        patch.setenv("WANDB_ERROR_REPORTING", "false")
        patch.setenv(
            "WANDB_MODE", "disabled"
        )  # Starting wandb takes a second; its tests undo this.
        yield


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs `lit-rl ...` in this process, and checks its exit status."""

    def run(*arguments, status=0, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        capsys.readouterr()
        try:
            main([str(argument) for argument in arguments])
            code = 0
        except SystemExit as stop:
            code = stop.code
        result = Result(code, *capsys.readouterr())
        assert result.status == status, result
        return result

    return run


@pytest.fixture
def refused(cli):
    """Runs a command that must fail with one line and status 2, and returns the line."""

    def run(*arguments):
        lines = cli(*arguments, status=2).err.splitlines()
        assert len(lines) == 1 and lines[0].startswith("lit-rl: error: "), lines
        return lines[0]

    return run


@pytest.fixture(scope="session")
def tiny_reader(tmp_path_factory):
    """A folder with an untrained extractive reader, whose pieces are letters."""
    transformers = pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("reader")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *ascii_lowercase]
    pieces += [f"##{letter}" for letter in ascii_lowercase]
    vocabulary = folder / "vocab.txt"
    vocabulary.write_text("\n".join(pieces))
    transformers.BertTokenizer(str(vocabulary), model_max_length=128).save_pretrained(folder)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    transformers.BertForQuestionAnswering(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_language_model(tmp_path_factory, tiny_reader):
    """A folder with an untrained causal model, and the same pieces."""
    transformers = pytest.importorskip("transformers")
    folder = shutil.copytree(tiny_reader, tmp_path_factory.mktemp("language") / "model")
    config = transformers.GPT2Config(vocab_size=57, n_embd=8, n_layer=1, n_head=1)
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def cooking_files():
    """Twelve of TextWorld's own game files, of level 1."""
    pytest.importorskip("textworld")
    from lit_rl.datamodules.cooking.games import textworld_games
    from lit_rl.datamodules.cooking.options import LEVELS
    from lit_rl.datamodules.textworld_bridge.client import Worker

    return [game.path for game in textworld_games(Worker(), LEVELS[1], "train", range(99), 12)]


@pytest.fixture(scope="session")
def coin_games(tmp_path_factory):
    """A folder with three compiled games that are not about cooking."""
    pytest.importorskip("textworld")
    folder = tmp_path_factory.mktemp("coins")
    program = """
import sys, textworld, textworld.challenges as challenges
for seed in range(3):
    options = textworld.GameOptions()
    options.seeds, options.path = seed, f"{sys.argv[1]}/coin{seed}.z8"
    game = challenges.CHALLENGES["tw-coin_collector"][1]({"level": 2 + seed % 2}, options)
    textworld.generator.compile_game(game, options)
"""
    subprocess.run([sys.executable, "-c", program, folder], check=True, capture_output=True)
    return Path(folder)
