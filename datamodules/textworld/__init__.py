"""Any TextWorld games: their files, folders of them, and their datamodule."""

from typing import TYPE_CHECKING

from lit_rl.core.lazy import lazy_names

if TYPE_CHECKING:
    from .competition import CompetitionAgent
    from .datamodule import TextWorldData

__all__ = ["CompetitionAgent", "TextWorldData"]

__getattr__ = lazy_names(__name__, CompetitionAgent=".competition", TextWorldData=".datamodule")
