"""Treasure hunts: find out by rewards alone where, beside which landmark, to dig."""

from .datamodule import NavigationData

__all__ = ["NavigationData"]
