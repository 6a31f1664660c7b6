"""Minicraft: find out by rewards alone what to gather, and what to craft of it."""

from .datamodule import MinicraftData

__all__ = ["MinicraftData"]
