"""The values of a sweep's parameters, by the rules of wandb's sweep files."""

import math
from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

from numpy.random import Generator

from lit_rl.core.errors import UserError, did_you_mean, require

Parameter = Mapping[str, Any]

_MOST_POINTS = 100_000
_KEYS = {"value", "values", "probabilities", "distribution", "parameters", "min", "max", "q"}
_KEYS |= {"mu", "sigma", "a", "b"}


def _between(own: Parameter, rng: Generator, scale: Callable[[float], float] = float) -> float:
    low, high = float(own["min"]), float(own["max"])  # YAML reads 1e-3 as text.
    require(low <= high, "min is above max")
    return rng.uniform(scale(low), scale(high))


def _normal(own: Parameter, rng: Generator) -> float:
    return rng.normal(float(own.get("mu", 0)), float(own.get("sigma", 1)))


_CONTINUOUS: dict[str, Callable[[Parameter, Generator], float]] = {
    "uniform": _between,
    "log_uniform": lambda own, rng: math.exp(_between(own, rng)),
    "log_uniform_values": lambda own, rng: math.exp(_between(own, rng, math.log)),
    "inv_log_uniform": lambda own, rng: math.exp(-_between(own, rng)),
    "inv_log_uniform_values": lambda own, rng: math.exp(_between(own, rng, math.log)),
    "normal": _normal,
    "log_normal": lambda own, rng: math.exp(_normal(own, rng)),
    "beta": lambda own, rng: rng.beta(float(own.get("a", 1)), float(own.get("b", 1))),
}
_KINDS = ("constant", "categorical", "int_uniform", *_CONTINUOUS, *(f"q_{k}" for k in _CONTINUOUS))


def grid(parameters: Mapping[str, Parameter]) -> list[dict[str, Any]]:
    """Every combination. The last parameter changes fastest."""
    axes = [_named(name, _listed, own) for name, own in parameters.items()]
    require(math.prod(map(len, axes)) <= _MOST_POINTS, f"the grid has over {_MOST_POINTS:,} points")
    return [dict(zip(parameters, point, strict=True)) for point in product(*axes)]


def draw(parameters: Mapping[str, Parameter], rng: Generator) -> dict[str, Any]:
    return {name: _named(name, _drawn, own, rng) for name, own in parameters.items()}


def _listed(own: Parameter) -> list[Any]:
    if "parameters" in own:
        return grid(own["parameters"])
    kind = _kind(own)
    if kind == "int_uniform":
        require(0 <= own["max"] - own["min"] < _MOST_POINTS, "min to max is empty, or too long")
        return list(range(own["min"], own["max"] + 1))
    require(kind in ("constant", "categorical"), f"a grid needs values, and not {kind}")
    return [own["value"]] if kind == "constant" else _values(own)


def _drawn(own: Parameter, rng: Generator) -> Any:
    if "parameters" in own:
        return draw(own["parameters"], rng)
    kind = _kind(own)
    if kind == "constant":
        return own["value"]
    if kind == "categorical":
        return own["values"][rng.choice(len(_values(own)), p=own.get("probabilities"))]
    if kind == "int_uniform":
        return int(rng.integers(own["min"], own["max"], endpoint=True))
    value = _CONTINUOUS[kind.removeprefix("q_")](own, rng)
    if not kind.startswith("q_"):
        return float(f"{value:.4g}")  # Short enough to read and to type.
    step = float(own.get("q", 1))
    multiple = round(value / step) * step
    return int(multiple) if step.is_integer() else float(f"{multiple:.12g}")


def _values(own: Parameter) -> list[Any]:
    require(isinstance(own["values"], list) and bool(own["values"]), "values must list some")
    return list(own["values"])


def _kind(own: Parameter) -> str:
    if kind := own.get("distribution"):
        if kind not in _KINDS:
            raise UserError(f"unknown distribution {kind}{did_you_mean(kind, _KINDS)}")
        return str(kind)
    if "value" in own or "values" in own:
        return "constant" if "value" in own else "categorical"
    return "int_uniform" if type(own["min"]) is type(own["max"]) is int else "uniform"


def _named(name: str, read: Callable[..., Any], own: Parameter, *rest: Any) -> Any:
    """Puts the parameter's name before whatever is wrong with it."""
    try:
        require(isinstance(own, dict), "write it as, say, {values: [1, 2]}")
        for key in own.keys() - _KEYS:
            raise UserError(f"unknown key {key}{did_you_mean(str(key), _KEYS)}")
        return read(own, *rest)
    except KeyError as error:
        raise UserError(f"{name}: needs {error.args[0]}") from error
    except (UserError, ValueError, TypeError, ArithmeticError, AttributeError) as error:
        raise UserError(f"{name}: {error}") from error
