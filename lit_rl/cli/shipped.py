"""Finding and reading configs, by shipped name or by path. No torch."""

from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from lit_rl.core.errors import UserError, did_you_mean, require
from lit_rl.core.files import read_bytes

CONFIGS = Path(str(files("lit_rl.configs")))

Config = dict[str, Any]

_MAX_EXTENDS = 16


def shipped_configs() -> dict[str, Path]:
    """A file whose name begins with an underscore is only a part of others."""
    paths = sorted(CONFIGS.glob("*/[!_]*.yaml"), key=lambda path: path.with_suffix(""))
    return {f"{path.parent.name}/{path.stem}": path for path in paths}


def read_configs(
    name: str | Path, folder: Path = Path(), depth: int = 0
) -> list[tuple[Path, Config]]:
    """A config, after those that it names under `extends`: later ones override earlier ones."""
    path = _find_config(str(name), folder)
    require(depth < _MAX_EXTENDS, f"{path}: configs extend each other in a circle")
    try:
        config = yaml.safe_load(read_bytes(path))
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        where = f", line {mark.line + 1}" if mark else ""
        raise UserError(f"{path}{where}: not valid YAML: {problem or error}") from error
    require(isinstance(config, dict), f"{path}: a config must be a mapping of options")
    named = config.pop("extends", None) or []
    bases = named if isinstance(named, list) else [named]
    earlier = [found for base in bases for found in read_configs(base, path.parent, depth + 1)]
    return [*earlier, (path, config)]


def _find_config(name: str, folder: Path) -> Path:
    path, shipped = folder / Path(name).expanduser(), shipped_configs()
    if path.is_file():
        return path
    if name.removesuffix(".yaml") in shipped:
        return shipped[name.removesuffix(".yaml")]
    hint = did_you_mean(name, shipped, cutoff=0.4) or "; `lit-rl list` shows the shipped ones"
    raise UserError(f"no config file or shipped config is named {name}{hint}")
