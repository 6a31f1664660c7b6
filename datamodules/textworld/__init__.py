"""Any TextWorld games: their files, folders of them, and their datamodule."""

from typing import TYPE_CHECKING

from lit_rl.core.lazy import lazy_names

if TYPE_CHECKING:
    from .datamodule import TextWorldData

__all__ = ["TextWorldData"]

__getattr__ = lazy_names(__name__, TextWorldData=".datamodule")
