"""Reading a sweep file. Of its `command`, only the arguments of `lit-rl fit` are ever used.

Every `${args...}` macro passes the parameters as options, and `${envvar:NAME}` must be set. The
file may list `seed_everything` as a parameter, in the place of `--seeds`. Options and `WANDB_`
variables win over its `project`, `entity` and `name`.
"""

import json
import os
import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lit_rl.cli.sweep import values
from lit_rl.cli.sweep.metric import SweepMetric, read_metrics
from lit_rl.core.errors import UserError, did_you_mean, require
from lit_rl.experiment.shipped import find_yaml, shipped_sweeps
from lit_rl.io import limits
from lit_rl.io.yaml_files import read_yaml

SEED = "seed_everything"

_ARGS, _PROGRAM = "${args}", "${program}"
_ANY_ARGS = re.compile(
    r"\$\{args(_no_equals|_no_hyphens|_no_boolean_flags|_json|_json_file|_\w+_hydra)?\}"
)
_LAUNCHER = re.compile(r"\$\{(env|interpreter)\}|-[mu]|(.*/)?(env|python[\d.]*)")
_COMMAND = '["${env}", "${interpreter}", -m, lit_rl, fit, -c, CONFIG, "${args}"]'
_RANDOM_COUNT = 10
_VARIABLES = {"project": "WANDB_PROJECT", "entity": "WANDB_ENTITY", "name": "WANDB_RUN_GROUP"}
_KEYS = {"method", "parameters", "run_cap", "metric", "metrics", "program", "command", *_VARIABLES}
_KEYS |= {"description", "apiVersion", "kind"}
_ONLY_IN_WANDB = {
    "early_terminate": "all trials run in full",
    **dict.fromkeys(("controller", "scheduler"), "lit-rl chooses the trials"),
    **dict.fromkeys(("job", "image_uri"), "the trials run on this machine"),
}


@dataclass(frozen=True)
class Sweep:
    path: Path
    points: list[dict[str, Any]]
    """A value for each parameter."""
    command: list[str]
    """What follows `fit`."""
    metrics: list[SweepMetric]
    environment: dict[str, str]
    """Variables for its trials, unless they are set already."""

    def arguments(self, point: dict[str, Any]) -> list[str]:
        place = self.command.index(_ARGS)
        return [*self.command[:place], *as_options(point), *self.command[place + 1 :]]


def as_options(point: dict[str, Any]) -> list[str]:
    return [
        f"--{name}={value if isinstance(value, str) else json.dumps(value, default=str)}"
        for name, value in point.items()
    ]


def read_sweep(name: str, count: int | None = None) -> Sweep:
    """A file or a shipped name. `count` takes the place of its `run_cap`."""
    path = find_yaml(name, Path(), shipped_sweeps(), "sweep")
    written = read_yaml(path)
    try:
        with warnings.catch_warnings(record=True) as remarks:  # A refusal stays one line.
            warnings.simplefilter("always")
            _check_keys(written)
            points, (command, seed) = _points(written, count), _without_seed(_command(written))
            metrics = read_metrics(written)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    for remark in remarks:
        warnings.warn(f"{path}: {remark.message}", stacklevel=1)
    named = {_VARIABLES[key]: str(written[key]) for key in _VARIABLES if written.get(key)}
    return Sweep(path, [seed | point for point in points], command, metrics, named)


def _check_keys(written: dict[str, Any]) -> None:
    for key in (key for key in written if key not in _KEYS):
        if key in _ONLY_IN_WANDB:
            warnings.warn(f"{key} needs wandb: {_ONLY_IN_WANDB[key]}", stacklevel=1)
        elif hint := did_you_mean(str(key), {*_KEYS, *_ONLY_IN_WANDB}, cutoff=0.75):
            raise UserError(f"unknown key {key}{hint}")
        else:  # It may only hold anchors.
            warnings.warn(f"{key} is no key of a sweep, and has no effect", stacklevel=1)


def _points(written: dict[str, Any], count: int | None) -> list[dict[str, Any]]:
    method, parameters = written.get("method"), written.get("parameters")
    require(method != "bayes", "method bayes needs wandb's server: use grid or random here")
    require(method in ("grid", "random"), f"method must be grid or random, not {method}")
    if not isinstance(parameters, dict) or not parameters:
        raise UserError("parameters must name some options")
    cap = written.get("run_cap") if count is None else count
    if cap is not None:
        is_count = type(cap) in (int, float) and cap > 0 and cap % 1 == 0
        require(is_count, f"the number of settings must be a positive integer, not {cap}")
        count = int(cap)
    most = limits.SWEEP_POINTS
    if method == "grid":
        return values.grid(parameters, count if (count or 0) <= most else None)
    if count is None:
        count = _RANDOM_COUNT
        warnings.warn(f"drawing {count} settings, for want of run_cap or --count", stacklevel=1)
    require(count <= most, f"{count} settings are past the limit of {most:,}")
    # By its number, so that a larger count begins with the same settings.
    return [values.draw(parameters, np.random.default_rng(number)) for number in range(count)]


def _command(written: dict[str, Any]) -> list[str]:
    """What follows `fit`, with `${args}` once, in the place of any macro for the parameters."""
    command = written.get("command") or [_PROGRAM, "fit", _ARGS]
    parts = [str(part) for part in command] if isinstance(command, list) else []
    program = str(written.get("program", "lit_rl"))
    parts = [program if part == _PROGRAM else part for part in parts]
    start = parts.index("fit") if "fit" in parts else 0
    is_ours = start > 0 and Path(parts[start - 1]).name in ("lit_rl", "lit-rl")
    require(is_ours, f"command must be like {_COMMAND}")
    if unused := [part for part in parts[: start - 1] if not _LAUNCHER.fullmatch(part)]:
        warnings.warn(f"command: only `lit-rl fit` is run, without {unused}", stacklevel=1)
    arguments: list[str] = []
    for part in parts[start + 1 :]:
        if _ANY_ARGS.fullmatch(part):
            if arguments[-1:] in (["-c"], ["--config"]):  # The parameters as a config.
                arguments.pop()
            arguments += [_ARGS] * (_ARGS not in arguments)
        else:
            arguments.append(re.sub(r"\$\{(.*?)\}", _variable, part))
    if _ARGS not in arguments:
        message = f"command has no {_ARGS}: the parameters are added here, but not by wandb"
        warnings.warn(message, stacklevel=1)
        arguments.append(_ARGS)
    return arguments


def _variable(macro: re.Match[str]) -> str:
    kind, _, name = macro[1].partition(":")
    require(kind == "envvar", f"command: of the macros, use {_ARGS} or envvar: {macro[0]}")
    require(name in os.environ, f"command: the environment variable {name} is not set")
    return os.environ[name]


def _without_seed(command: list[str]) -> tuple[list[str], dict[str, Any]]:
    """A seed in the command is a parameter with one value."""
    for place, part in enumerate(command):
        flag, equals, value = part.partition("=")
        if flag == f"--{SEED}":
            end = place + (1 if equals else 2)
            value = value if equals else "".join(command[place + 1 : end])
            require(value.isdecimal(), f"command: {SEED} must be an integer, not {value}")
            return [*command[:place], *command[end:]], {SEED: int(value)}
    return command, {}
