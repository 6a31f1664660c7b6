"""The worlds of policy sketches (Andreas et al., 2017): Craft, extended Craft and the maze."""

from typing import TYPE_CHECKING

from lit_rl.core.lazy import lazy_names

if TYPE_CHECKING:
    from .datamodule import SketchData
    from .factory import EnvironmentFactory
    from .pictures import write_gif
    from .players import RandomWalker, SketchFollower

__all__ = ["EnvironmentFactory", "RandomWalker", "SketchData", "SketchFollower", "write_gif"]

__getattr__ = lazy_names(
    __name__,
    EnvironmentFactory=".factory",
    RandomWalker=".players",
    SketchData=".datamodule",
    SketchFollower=".players",
    write_gif=".pictures",
)
