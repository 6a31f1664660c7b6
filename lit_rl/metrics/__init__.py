"""Metrics, built on torchmetrics."""

from lit_rl.metrics.answers import AnswerAccuracy
from lit_rl.metrics.graphs import FreeRunF1, TeacherForcedF1
from lit_rl.metrics.outcomes import OutcomeMeans

__all__ = ["AnswerAccuracy", "FreeRunF1", "OutcomeMeans", "TeacherForcedF1"]
