"""Questions about tables, answered by short Lisp programs (Liang et al., 2017 and 2018)."""

from typing import TYPE_CHECKING

from lit_rl.core.lazy import lazy_names

if TYPE_CHECKING:
    from .datamodule import TableData

__all__ = ["TableData"]

__getattr__ = lazy_names(__name__, TableData=".datamodule")
