"""Metrics, built on torchmetrics."""

from lit_rl.metrics.outcomes import OutcomeMeans

__all__ = ["OutcomeMeans"]
