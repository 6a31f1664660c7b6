"""String editing: infer a rule from a few words and what it makes of them."""

from .datamodule import StringData

__all__ = ["StringData"]
