"""Gymnasium's spaces, as the vectors and choices of a `Layout`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from lit_rl.core.errors import NotFiniteError, UserError, require
from lit_rl.core.layout import Layout
from lit_rl.core.records import Array

_NUMERIC = spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary
_ENDLESS = np.float32(1e30)
"""Some environments write the largest float for infinity."""


class Codec:
    """Flattens an environment's observations, and turns our actions into its own."""

    def __init__(self, env: Any, name: str, horizon: int) -> None:
        self._name = name
        seen, done = (getattr(env, f"{own}_space", None) for own in ("observation", "action"))
        require(
            _is_numeric(seen),
            f"{name} has the observation space {_short(seen)}: only Box, Discrete, MultiDiscrete, "
            "MultiBinary, and a Tuple or Dict of them are supported. For text, use gym/text",
        )
        continuous = isinstance(done, spaces.Box) and done.dtype.kind == "f"
        require(
            continuous or isinstance(done, spaces.Discrete),
            f"{name} has the action space {_short(done)}: only Discrete and a Box of floats are "
            "supported",
        )
        self._seen: Any = seen
        self._done: Any = done
        one_hot, sizes = isinstance(seen, spaces.Discrete), map(spaces.flatdim, (seen, done))
        self.layout = Layout(int(next(sizes)), one_hot, int(next(sizes)), continuous, horizon)

    def observations(self, given: Sequence[Any]) -> Array:
        """[R, D]"""
        try:
            if not isinstance(self._seen, spaces.Box):
                given = [spaces.flatten(self._seen, own) for own in given]
            flat = np.array(given, np.float32).reshape(len(given), self.layout.observations)
        except (ValueError, TypeError, LookupError) as error:
            space = _short(self._seen)
            raise UserError(f"{self._name} gave an observation that is not in {space}") from error
        if not np.isfinite(flat).all():
            raise NotFiniteError(f"{self._name} gave an observation that is not finite")
        return flat

    def actions(self, ours: Array) -> Sequence[Any]:
        space = self._done
        if not self.layout.continuous:
            return (ours + space.start).tolist()  # type: ignore[no-any-return]
        is_bounded = (space.low > -_ENDLESS) & (space.high < _ENDLESS)
        low, high = np.where(is_bounded, space.low, -1.0), np.where(is_bounded, space.high, 1.0)
        scaled = low / 2 + high / 2 + (high / 2 - low / 2) * ours.reshape(-1, *space.shape)
        return list(scaled.clip(space.low, space.high).astype(space.dtype))


def _is_numeric(space: Any) -> bool:
    if isinstance(space, spaces.Tuple | spaces.Dict):
        parts = space.values() if isinstance(space, spaces.Dict) else space
        return len(space) > 0 and all(map(_is_numeric, parts))
    return isinstance(space, _NUMERIC)


def _short(space: Any) -> str:
    text = " ".join(repr(space).split())
    return text if len(text) <= 60 else f"{text[:57]}..."
