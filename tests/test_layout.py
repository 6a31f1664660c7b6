"""Imports that import-linter cannot see, since the worlds are mapped into the package."""

import ast
import doctest
import importlib
import shutil
import subprocess
import sys
import tokenize
import zipfile
from itertools import pairwise

import pytest
from helpers import ROOT

TOPS = "lit_rl", "datamodules", "benchmarks", "tests"


def imports(path):
    """Those that run."""
    nodes = [ast.parse(path.read_text())]
    while nodes:
        node = nodes.pop()
        if not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            nodes += ast.iter_child_nodes(node)
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_only_the_command_line_reaches_into_worlds():
    reaching = {
        path.parent.name
        for path in (ROOT / "lit_rl").rglob("*.py")
        if any(name.startswith("lit_rl.datamodules") for name in imports(path))
    }
    assert reaching == {"cli"}


def test_no_variable_is_called_own():
    """An attribute may be, where checkpoints store its name."""
    for path in (path for top in TOPS for path in (ROOT / top).rglob("*.py")):
        with path.open("rb") as file:
            words = [token.string for token in tokenize.tokenize(file.readline)]
        assert all(before == "." for before, word in pairwise(words) if word == "own"), path


def test_worlds_never_import_the_bare_name():
    names = [name for path in (ROOT / "datamodules").rglob("*.py") for name in imports(path)]
    assert names and not [name for name in names if name.startswith(("datamodules", "configs"))]


@pytest.mark.parametrize(
    "name",
    [
        "lit_rl.samples.grouping",
        "lit_rl.text.commands",
        "lit_rl.text.tokens",
        "lit_rl.text.answers",
        "lit_rl.datamodules.tables.quantities",
        "lit_rl.datamodules.tables.wording",
        "lit_rl.datamodules.cooking_engine.engine",
        "lit_rl.datamodules.bf.interpreter",
    ],
)
def test_docstring_examples_hold(name):
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert attempted and not failed


@pytest.mark.slow
def test_the_wheel_works_beside_a_users_datamodules_folder(tmp_path):
    source, site, work = tmp_path / "source", tmp_path / "site", tmp_path / "work"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "runs", "build", "*.egg-info")
    )
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", source], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {"lit_rl"}
        wheel.extractall(site)
    for top, home in (("lit_rl", site), ("datamodules", site / "lit_rl")):
        files = [path.relative_to(ROOT) for path in (ROOT / top).rglob("*.py")]
        assert not [path for path in files if not (home / path).exists()]
    (work / "datamodules").mkdir(parents=True)
    (work / "datamodules" / "__init__.py").write_text("raise ImportError('the wrong one')")
    program = (
        f"import sys; sys.path.insert(1, {str(site)!r}); from lit_rl.cli.main import main; main(); "
        "used = [m.__file__ for n, m in sys.modules.items() if n.startswith('lit_rl')]; "
        "assert all(path.startswith(sys.path[1]) for path in used), used"
    )
    for arguments in (
        ["list"],
        ["test", "-c", "sketches/random", "--data.test_tasks=1"],
        ["test", "--ckpt_path=zoo:cooking/agent", "--data.levels=1"],
        ["play", "level-1", "--ckpt_path=zoo:cooking/agent", "--html=game.html"],
    ):
        subprocess.run([sys.executable, "-c", program, *arguments], cwd=work, check=True)
