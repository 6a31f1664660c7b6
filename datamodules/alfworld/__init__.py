"""ALFWorld: an engine for its game files, rooms of our own, and stand-ins for its interfaces."""

from typing import TYPE_CHECKING

from lit_rl.core.lazy import lazy_names

if TYPE_CHECKING:
    from .batched import AlfredTWEnv, get_environment
    from .datamodule import AlfworldData
    from .files import load_game
    from .script import SearchScript

__all__ = ["AlfredTWEnv", "AlfworldData", "SearchScript", "get_environment", "load_game"]

__getattr__ = lazy_names(
    __name__,
    AlfredTWEnv=".batched",
    get_environment=".batched",
    AlfworldData=".datamodule",
    load_game=".files",
    SearchScript=".script",
)
