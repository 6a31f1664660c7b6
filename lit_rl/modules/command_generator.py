"""How a text agent values the commands that it could type next."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, Self

import torch
from torch import Tensor, nn

from lit_rl.core.records import Array, Spec, TextObservation
from lit_rl.text.triples import Graph


class Situation(NamedTuple):
    """All that a command generator may know at one step."""

    observation: TextObservation
    graph: Graph
    tried: Mapping[str, int]
    """How often this episode each command was typed while the graph was just this one."""
    tried_here: Mapping[str, int]
    """How often it was typed in the room that the graph puts the player in."""
    labels: Mapping[str, Any]
    """Those in the generator's `help`."""


class Encoded(NamedTuple):
    commands: Sequence[str]
    """[C] the candidates, at least one."""
    view: tuple[bytes, ...]
    """The situation and the candidates, tokenised. It is what replay stores."""


class Batch(Protocol):
    def to(self, device: torch.device) -> Self: ...


class CommandGenerator(nn.Module):
    """Proposes commands and gives their Q-values. Built from the data's `spec`."""

    help: frozenset[str] = frozenset()
    """The labels that it reads. It is given no others."""

    def __init__(self, spec: Spec) -> None:
        super().__init__()

    def encode(self, situation: Situation) -> Encoded:
        """Tokenise once, when the step is played."""
        raise NotImplementedError

    def collate(self, views: Array, chosen: Array | None = None) -> Batch:
        """Join views [B, parts]. With `chosen` [B], keep only that candidate of each, so C = 1."""
        raise NotImplementedError

    def forward(self, batch: Any) -> Tensor:
        """[B, C] values, -inf past each row's last candidate."""
        raise NotImplementedError
