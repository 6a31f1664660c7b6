"""iMRC (Yuan et al., 2020): questions about a document that is read a sentence at a time."""

from typing import TYPE_CHECKING

from lit_rl.core.lazy import lazy_names

if TYPE_CHECKING:
    from .datamodule import ImrcData

__all__ = ["ImrcData"]

__getattr__ = lazy_names(__name__, ImrcData=".datamodule")
