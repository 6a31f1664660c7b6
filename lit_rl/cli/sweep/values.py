"""The values of a sweep's parameters, by the rules of wandb's sweep files.

A grid goes in the file's order, and steps through `q_uniform` from `min` to short of `max`. Draws
are rounded to four digits, or more in a narrow range. They stay between `min` and `max`, where
wandb's quantised ones may not.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import islice, product
from typing import Any

import numpy as np
from numpy.random import Generator

from lit_rl.core.errors import UserError, did_you_mean, require
from lit_rl.io import limits

Parameter = Mapping[str, Any]


def _ends(parameter: Parameter) -> tuple[float, float]:
    low, high = float(parameter["min"]), float(parameter["max"])  # YAML reads 1e-3 as text.
    require(low <= high, "min is above max")
    return low, high


def _uniform(parameter: Parameter, rng: Generator) -> float:
    return rng.uniform(*_ends(parameter))


def _log_uniform(parameter: Parameter, rng: Generator) -> float:
    low, high = _ends(parameter)
    require(low > 0, "min must be above 0")
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def _normal(parameter: Parameter, rng: Generator) -> float:
    return rng.normal(float(parameter.get("mu", 0)), float(parameter.get("sigma", 1)))


_CONTINUOUS: dict[str, Callable[[Parameter, Generator], float]] = {
    "uniform": _uniform,
    "log_uniform": lambda parameter, rng: math.exp(_uniform(parameter, rng)),
    "log_uniform_values": _log_uniform,
    "inv_log_uniform": lambda parameter, rng: math.exp(-_uniform(parameter, rng)),
    "inv_log_uniform_values": _log_uniform,
    "normal": _normal,
    "log_normal": lambda parameter, rng: math.exp(_normal(parameter, rng)),
    "beta": lambda parameter, rng: rng.beta(
        float(parameter.get("a", 1)), float(parameter.get("b", 1))
    ),
}
_KEYS = {
    "constant": {"value"},
    "categorical": {"values", "probabilities"},
    "categorical_w_probabilities": {"values", "probabilities"},
    "int_uniform": {"min", "max"},
    **{kind: {"min", "max"} for kind in _CONTINUOUS if "uniform" in kind},
    "normal": {"mu", "sigma"},
    "log_normal": {"mu", "sigma"},
    "beta": {"a", "b"},
}
"""What each distribution takes."""
_KEYS |= {f"q_{kind}": _KEYS[kind] | {"q"} for kind in _CONTINUOUS}
_ANY_KEY = {"distribution", "parameters"}.union(*_KEYS.values())


def grid(parameters: Mapping[str, Parameter], count: int | None = None) -> list[dict[str, Any]]:
    """Every combination, or the first `count`. The last parameter changes fastest."""
    most = limits.SWEEP_POINTS
    wanted = count or most + 1
    axes = [_named(name, _listed, parameter, wanted) for name, parameter in parameters.items()]
    require(bool(count) or math.prod(map(len, axes)) <= most, f"the grid has over {most:,} points")
    return [dict(zip(parameters, point, strict=True)) for point in islice(product(*axes), wanted)]


def draw(parameters: Mapping[str, Parameter], rng: Generator) -> dict[str, Any]:
    return {name: _named(name, _drawn, parameter, rng) for name, parameter in parameters.items()}


def _listed(parameter: Parameter, count: int) -> Sequence[Any]:
    """At least its first `count` values."""
    kind = _kind(parameter)
    if kind == "nested":
        return grid(parameter["parameters"], count)
    if kind == "int_uniform":
        _ends(parameter)
        return range(parameter["min"], parameter["max"] + 1)[:count]
    if kind == "q_uniform":  # From min, and short of max, as numpy.arange has it.
        (low, high), step = _ends(parameter), _step(parameter)
        places = range(max(1, math.ceil((high - low) / step)))[:count]
        is_whole = low.is_integer() and step.is_integer()
        return [min(_tidy(low + place * step, is_whole), high) for place in places]
    require("probabilities" not in parameter, "a grid takes no probabilities")
    require(kind in ("constant", "categorical"), f"a grid needs values, and not {kind}")
    return [parameter["value"]] if kind == "constant" else _values(parameter)


def _drawn(parameter: Parameter, rng: Generator) -> Any:
    kind = _kind(parameter)
    if kind == "nested":
        return draw(parameter["parameters"], rng)
    if kind == "constant":
        return parameter["value"]
    if kind.startswith("categorical"):
        return parameter["values"][rng.choice(len(_values(parameter)), p=_probabilities(parameter))]
    if kind == "int_uniform":
        return int(rng.integers(parameter["min"], parameter["max"], endpoint=True))
    continuous = kind.removeprefix("q_")
    value, (low, high) = _CONTINUOUS[continuous](parameter, rng), _range(continuous, parameter)
    if kind != continuous:
        return _quantised(value, _step(parameter), low, high)
    scale = value if kind == "log_normal" else 1
    spread = scale * float(parameter.get("sigma", 1)) if "normal" in kind else high - low
    shortened = (float(f"{value:.{digits}g}") for digits in range(4, 18))  # To read and to type.
    fits = (x for x in shortened if low <= x <= high and abs(x - value) <= spread / 100)
    return next(fits, min(max(value, low), high))


def _range(kind: str, parameter: Parameter) -> tuple[float, float]:
    if "uniform" not in kind:
        return (0, 1) if kind == "beta" else (-math.inf, math.inf)
    low, high = _ends(parameter)
    if kind == "log_uniform":
        return math.exp(low), math.exp(high)
    return (math.exp(-high), math.exp(-low)) if kind == "inv_log_uniform" else (low, high)


def _quantised(value: float, step: float, low: float, high: float) -> float:
    """The nearest multiple of `step` in the range or, if it holds none, its nearer end."""
    nearest = round(value / step)
    multiples = [_tidy((nearest + shift) * step, step.is_integer()) for shift in (0, -1, 1)]
    end = low if value - low < high - value else high
    return next((x for x in multiples if low <= x <= high), int(end) if end % 1 == 0 else end)


def _tidy(value: float, is_whole: bool) -> float:
    """Without the noise of binary fractions."""
    return int(value) if is_whole else round(float(f"{value:.12g}"), 15)


def _step(parameter: Parameter) -> float:
    step = float(parameter.get("q", 1))
    require(step > 0, "q must be above 0")
    return step


def _values(parameter: Parameter) -> list[Any]:
    require(
        isinstance(parameter["values"], list) and bool(parameter["values"]), "values must list some"
    )
    return list(parameter["values"])


def _probabilities(parameter: Parameter) -> np.ndarray | None:
    if "probabilities" not in parameter:
        return None
    shares = np.array(parameter["probabilities"], float)
    require(shares.shape == (len(parameter["values"]),), "give as many probabilities as values")
    require(abs(shares.sum() - 1) < 0.02, "probabilities must add up to 1")  # 0.33 thrice will do.
    return np.asarray(shares / shares.sum())


def _kind(parameter: Parameter) -> str:
    """Its distribution, which must take all of its keys."""
    if "parameters" in parameter:
        require(len(parameter) == 1, "nested parameters take no other key")
        return "nested"
    if "distribution" in parameter:
        kind = str(parameter["distribution"])
    elif "value" in parameter or "values" in parameter:
        kind = "constant" if "value" in parameter else "categorical"
    else:
        kind = (
            "int_uniform" if type(parameter["min"]) is type(parameter["max"]) is int else "uniform"
        )
    if kind not in _KEYS:
        raise UserError(f"unknown distribution {kind}{did_you_mean(kind, _KEYS)}")
    for key in parameter.keys() - _KEYS[kind] - {"distribution"}:
        raise UserError(f"the distribution {kind} takes no {key}")
    return kind


def _named(name: str, read: Callable[..., Any], parameter: Parameter, *rest: Any) -> Any:
    """Puts the parameter's name before whatever is wrong with it."""
    try:
        require(isinstance(parameter, dict), "write it as, say, {values: [1, 2]}")
        for key in parameter.keys() - _ANY_KEY:
            raise UserError(f"unknown key {key}{did_you_mean(str(key), _ANY_KEY)}")
        return read(parameter, *rest)
    except KeyError as error:
        raise UserError(f"{name}: needs {error.args[0]}") from error
    except (UserError, ValueError, TypeError, ArithmeticError, AttributeError) as error:
        raise UserError(f"{name}: {error}") from error
