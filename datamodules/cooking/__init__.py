"""TextWorld's cooking games: engine, generator, file readers and datamodules."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .datamodule import CookingData
    from .recordings import RecordedGames

__all__ = ["CookingData", "RecordedGames"]

_HOMES = {"CookingData": ".datamodule", "RecordedGames": ".recordings"}


def __getattr__(name: str) -> Any:
    """Import Lightning only for a datamodule, so that playing a game starts at once."""
    if name in _HOMES:
        return getattr(importlib.import_module(_HOMES[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
