"""TextWorld's cooking games: their generators, GATA's recordings and the datamodules."""

from typing import TYPE_CHECKING

from lit_rl.core.lazy import lazy_names

if TYPE_CHECKING:
    from .datamodule import CookingData
    from .recordings import RecordedGames

__all__ = ["CookingData", "RecordedGames"]

__getattr__ = lazy_names(__name__, CookingData=".datamodule", RecordedGames=".recordings")
