"""QAit (Yuan et al., 2019): questions about generated houses."""

from typing import TYPE_CHECKING

from lit_rl.core.lazy import lazy_names

if TYPE_CHECKING:
    from .datamodule import QaitData
    from .guessers import StartRoomGuesser, Wanderer
    from .solver import ScriptedSolver

__all__ = ["QaitData", "ScriptedSolver", "StartRoomGuesser", "Wanderer"]

__getattr__ = lazy_names(
    __name__,
    QaitData=".datamodule",
    ScriptedSolver=".solver",
    StartRoomGuesser=".guessers",
    Wanderer=".guessers",
)
