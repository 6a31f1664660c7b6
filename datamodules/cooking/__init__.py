"""TextWorld's cooking games: engine, generator, file reader and datamodule."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .datamodule import CookingData

__all__ = ["CookingData"]


def __getattr__(name: str) -> Any:
    """Import Lightning only for the datamodule, so that playing a game starts at once."""
    if name == "CookingData":
        from .datamodule import CookingData

        return CookingData
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
