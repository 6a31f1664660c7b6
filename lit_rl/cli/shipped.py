"""Finding and reading configs, by shipped name or by path. No torch."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from lit_rl.core.errors import UserError, did_you_mean, require
from lit_rl.core.yaml_files import read_yaml

CONFIGS = Path(str(files("lit_rl.configs")))

Config = dict[str, Any]

_MAX_EXTENDS = 16


def shipped_configs() -> dict[str, Path]:
    """A file whose name begins with an underscore is only a part of others."""
    return {name: path for name, path in _shipped("*").items() if path.parent.name != "sweeps"}


def shipped_sweeps() -> dict[str, Path]:
    return _shipped("sweeps")


def _shipped(folder: str) -> dict[str, Path]:
    paths = sorted(CONFIGS.glob(f"{folder}/[!_]*.yaml"), key=lambda path: path.with_suffix(""))
    return {f"{path.parent.name}/{path.stem}": path for path in paths}


def read_configs(
    name: str | Path, folder: Path = Path(), depth: int = 0
) -> list[tuple[Path, Config]]:
    """A config, after those that it names under `extends`: later ones override earlier ones."""
    require(name not in shipped_sweeps(), f"{name} is a sweep: use `lit-rl sweep {name}`")
    path = find_yaml(str(name), folder, shipped_configs(), "config")
    require(depth < _MAX_EXTENDS, f"{path}: configs extend each other in a circle")
    config = read_yaml(path)
    named = config.pop("extends", None) or []
    bases = named if isinstance(named, list) else [named]
    earlier = [found for base in bases for found in read_configs(str(base), path.parent, depth + 1)]
    return [*earlier, (path, config)]


def find_yaml(name: str, folder: Path, shipped: dict[str, Path], kind: str) -> Path:
    """A file wins over a shipped one of that name."""
    path = folder / Path(name).expanduser()
    if path.is_file():
        return path
    if name.removesuffix(".yaml") in shipped:
        return shipped[name.removesuffix(".yaml")]
    hint = did_you_mean(name, shipped, cutoff=0.4) or "; `lit-rl list` shows the shipped ones"
    raise UserError(f"no {kind} file or shipped {kind} is named {name}{hint}")
