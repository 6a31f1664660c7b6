"""Birds: tell whether a picture shows the same species as four others."""

from .datamodule import BirdData

__all__ = ["BirdData"]
