"""ShapeWorld: tell whether a scene shares a spatial relation with four others."""

from .datamodule import ShapeData

__all__ = ["ShapeData"]
