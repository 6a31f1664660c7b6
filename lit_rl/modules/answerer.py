"""How an agent answers its question, once it has stopped searching."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from lit_rl.core.errors import require
from lit_rl.core.records import Array, Spec
from lit_rl.modules.command_generator import CommandGenerator, Situation
from lit_rl.text.tokens import tokenise


class Reading(NamedTuple):
    options: Sequence[str]
    """The answers that it could give. There is at least one."""
    view: tuple[bytes, ...]
    """The situation and the options, tokenised. It is what replay stores."""


class Answerer(nn.Module):
    """Question and final situation -> how likely each answer is. Built from the data's `spec`."""

    help: frozenset[str] = frozenset()
    """The labels that it reads. It is given no others."""
    aids: frozenset[str] = frozenset()
    """Help that is no label, such as a pretrained model. Results list it too."""

    def __init__(self, spec: Spec) -> None:
        super().__init__()

    def connect(self, generator: CommandGenerator) -> None:
        """Take up any layers that it shares with the generator."""

    def encode(self, situation: Situation) -> Reading:
        raise NotImplementedError

    def forward(self, views: Array) -> Tensor:
        """[B, O] log-probabilities for views [B, parts]; -inf past each row's last option."""
        raise NotImplementedError


def require_house(spec: Spec) -> None:
    require(
        "verbs" in spec and "nodes" in spec,
        "this agent answers questions about a house, and these games ask none",
    )


def asks_where(question: str) -> bool:
    """Any other question is taken for one of yes or no."""
    return tokenise(question)[:1] == ("where",)


def either(where: Array, places: Tensor, yes_no: Tensor) -> Tensor:
    """[B, O] the rows of `places` [B, O] if `where` [B] is true, and else of `yes_no` [B, 2]."""
    width = max(places.shape[1], 2)
    first, second = (pad(t, (0, width - t.shape[1]), value=-torch.inf) for t in (places, yes_no))
    return torch.where(
        torch.from_numpy(where.astype(bool)).to(places.device)[:, None], first, second
    )
