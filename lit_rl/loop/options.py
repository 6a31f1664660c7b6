"""Choices that last many steps (Sutton, Precup and Singh, 1999)."""

from typing import Any

from torch import nn

from lit_rl.core.protocols import Env
from lit_rl.core.records import Spec


class Options(nn.Module):
    """Frozen policies that an agent chooses among. They are saved with it."""

    spec: Spec
    """Of the world as that agent meets it."""
    help: frozenset[str]
    """All that they bring, and the labels that they read."""
    stage: dict[str, Any]
    """Plain data: the `ckpt_path` and `cost` of their run, and their `spec` and `init_args`."""

    def over(self, env: Env) -> Env:
        """The environment in which one step runs one of them to its end."""
        raise NotImplementedError
