"""How an agent answers its question, once it has stopped searching."""

from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor, nn

from lit_rl.core.records import Array, Spec
from lit_rl.core.specs import TypedSpec, check_requirements
from lit_rl.systems.text.command_generator import CommandGenerator, Situation

CONFIDENCE = "confidence"
"""A command generator with this in its `help` is given, by the last line of each observation so
far, the answerer's first log-probability that it holds an answer (or, if it cannot decline, that
of its best answer). It is no privileged information."""


class Reading(NamedTuple):
    options: Sequence[str]
    """The answers that it could give. There is at least one."""
    view: tuple[bytes, ...]
    """The situation and the options, tokenised. It is what replay stores."""


class Answerer(nn.Module):
    """Question and final situation -> how likely each answer is. Built from the data's `spec`."""

    requires: tuple[type[TypedSpec], ...] = ()
    """The typed specs that it reads. Data without one is refused when it is built."""
    help: frozenset[str] = frozenset()
    """The labels that it reads. It is given no others."""
    aids: frozenset[str] = frozenset()
    """Help that is no label, such as a pretrained model. Results list it too."""

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        check_requirements(type(self).__name__, self.requires, spec)

    def connect(self, generator: CommandGenerator) -> None:
        """Take up any layers that it shares with the generator."""

    def encode(self, situation: Situation) -> Reading:
        raise NotImplementedError

    def forward(self, views: Array) -> Tensor:
        """[B, O] log-probabilities for views [B, parts]; -inf past each row's last option."""
        raise NotImplementedError
