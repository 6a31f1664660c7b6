"""Gymnasium, both ways. Importing this registers our worlds; `GymData` takes in yours."""

from typing import TYPE_CHECKING

from lit_rl.core.lazy import lazy_names

from .worlds import AnyText, WorldEnv, register_worlds

if TYPE_CHECKING:
    from .datamodule import GymData
    from .tools import ToolEnv

__all__ = ["AnyText", "GymData", "ToolEnv", "WorldEnv"]

__getattr__ = lazy_names(__name__, GymData=".datamodule", ToolEnv=".tools")

register_worlds()
