"""ALFWorld's own engine, from the `alfworld` package, which is no dependency of lit-rl."""

import json
import tarfile
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.store import REFERENCE_DATA
from lit_rl.io.files import cache_dir, read_json

ARCHIVE = REFERENCE_DATA / "alfworld" / "alfworld.tar.xz"


def official_root() -> Path:
    """The games of the reference data, unpacked where `AlfworldData` would download them to."""
    root = cache_dir() / "alfworld"
    if not root.exists():
        root.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=root.parent) as work, tarfile.open(ARCHIVE) as packed:
            packed.extractall(Path(work, "games"), filter="data")
            Path(work, "games").rename(root)
    return root


def reworded(game: Path, objective: str, target: Path) -> Path:
    """Writes the game with the package's own domain and grammar, which have the wording `move`."""
    domain, grammar = (files("alfworld") / "data" / f"alfred.{end}" for end in ("pddl", "twl2"))
    rules = {
        "pddl_domain": domain.read_text(),
        "grammar": grammar.read_text().replace("UNKNOWN GOAL", objective),
    }
    target.write_text(json.dumps(read_json(game) | rules))
    return target


class RealEngine:
    """One game at a time, behind the interface of `AlfworldGame`."""

    def __init__(self) -> None:
        import textworld
        from alfworld.agents.environment.alfred_tw_env import AlfredDemangler
        from textworld.envs import PddlEnv

        self._env = AlfredDemangler(PddlEnv(textworld.EnvInfos(won=True, admissible_commands=True)))

    def start(self, game: Path) -> str:
        self._env.load(str(game))
        self._state = self._env.reset()
        return str(self._state.feedback)

    def send(self, line: str) -> str:
        self._state = self._env.step(line)[0]
        return str(self._state.feedback)

    def admissible(self) -> tuple[str, ...]:
        return tuple(self._state["admissible_commands"])

    @property
    def won(self) -> bool:
        return bool(self._state["won"])
