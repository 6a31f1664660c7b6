"""Brain Coder (Abolafia et al., 2018): write a BF program, given only a reward."""

from typing import TYPE_CHECKING

from lit_rl.core.lazy import lazy_names

if TYPE_CHECKING:
    from .datamodule import BfData
    from .interpreter import run

__all__ = ["BfData", "run"]

__getattr__ = lazy_names(__name__, BfData=".datamodule", run=".interpreter")
