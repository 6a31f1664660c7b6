"""Finding and reading configs and trained agents, by shipped name or by path. No torch."""

from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from lit_rl.core.errors import UserError, did_you_mean, require
from lit_rl.core.files import read_bytes

CONFIGS = Path(str(files("lit_rl.configs")))
ZOO = Path(str(files("lit_rl.zoo")))

Config = dict[str, Any]

_MAX_EXTENDS = 16


def shipped_configs() -> dict[str, Path]:
    return {f"{path.parent.name}/{path.stem}": path for path in sorted(CONFIGS.glob("*/*.yaml"))}


def zoo_agents() -> dict[str, Path]:
    return {f"zoo:{path.parent.name}/{path.stem}": path for path in sorted(ZOO.glob("*/*.ckpt"))}


def find_checkpoint(name: str | Path) -> Path:
    """A file, or `zoo:NAME`."""
    if str(name).startswith("zoo:"):
        agents = zoo_agents()
        hint = did_you_mean(str(name), agents) or "; `lit-rl list` shows them"
        require(str(name) in agents, f"no trained agent is named {name}{hint}")
        return agents[str(name)]
    path = Path(name).expanduser()
    inside = next(iter(sorted(path.glob("checkpoints/*.ckpt")) or path.glob("*.ckpt")), None)
    require(
        not path.is_dir(),
        f"{path}: is a folder; name a file" + f", such as {inside}" * bool(inside),
    )
    require(path.is_file(), f"{path}: no such checkpoint")
    return path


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
    base = config.pop("extends", None)
    return [*(read_configs(base, path.parent, depth + 1) if base else ()), (path, config)]


def _find_config(name: str, folder: Path) -> Path:
    path, shipped = folder / Path(name).expanduser(), shipped_configs()
    if path.is_file():
        return path
    if name.removesuffix(".yaml") in shipped:
        return shipped[name.removesuffix(".yaml")]
    hint = did_you_mean(name, shipped, cutoff=0.4) or "; `lit-rl list` shows the shipped ones"
    raise UserError(f"no config file or shipped config is named {name}{hint}")
