"""TextWorldExpress and ScienceWorld, whose simulators run in Java."""

from typing import TYPE_CHECKING

from lit_rl.core.lazy import lazy_names

if TYPE_CHECKING:
    from .datamodule import ExpressData, ScienceWorldData

__all__ = ["ExpressData", "ScienceWorldData"]

__getattr__ = lazy_names(__name__, ExpressData=".datamodule", ScienceWorldData=".datamodule")
