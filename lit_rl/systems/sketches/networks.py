"""The networks that a sketch strings together, or those of a baseline."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from lit_rl.core.errors import UserError, require
from lit_rl.core.records import Array, Spec
from lit_rl.systems.sketches.rotation import EgocentricRotation
from lit_rl.systems.sketches.sparse import dense_part, sparse_linear
from lit_rl.systems.sketches.types import SketchSpec


@dataclass(frozen=True)
class SubPolicySettings:
    """Each network has one hidden layer, and chooses among the world's actions and STOP.

    A symbol with an argument, such as `do[wood]`, shares its network with the others of that name.

    Args:
        one_for_each: There is a network for each `symbol`, for each `task` (the independent
            baseline), or one for `all` that reads the whole sketch (the joint baseline).
        hidden: The width of the hidden layer.
        max_decisions: The most steps that a network runs for. The last is a forced STOP.
        stop_bias: The initial bias of STOP's logit.
        blank: Whether the input weights start at 0, so that a feature never met does nothing.
        turned: Whether observations and actions are egocentric, rotated to the direction faced.
        relative: Whether a network sees only how the inventory has changed since it began, so
            that it acts alike whatever came before it.
    """

    one_for_each: Literal["symbol", "task", "all"] = "symbol"
    hidden: int = 128
    max_decisions: int = 15
    stop_bias: float = -3.0
    blank: bool = False
    turned: bool = False
    relative: bool = False

    def __post_init__(self) -> None:
        require(self.hidden > 0, f"sub_policies.hidden must be positive, not {self.hidden}")
        require(
            self.max_decisions > 1,
            f"sub_policies.max_decisions must be above 1, not {self.max_decisions}",
        )


class Stage(NamedTuple):
    """One run of one network, until it stops."""

    network: int
    context: Array
    """[C] what it is told: its symbol's argument, one-hot, or a table of the sketch."""


class SubPolicies(nn.Module):
    def __init__(self, spec: Spec, settings: SubPolicySettings) -> None:
        super().__init__()
        world = SketchSpec.of(spec)
        self.settings, self.symbols, self.stop = settings, world.symbols, world.actions
        self._longest = world.longest_sketch
        self.rotation = EgocentricRotation(world, settings.turned)
        self.inventory = range(*world.inventory) if settings.relative else range(0)
        names, arguments = zip(*map(_name_and_argument, self.symbols), strict=True)
        self._arguments = [*dict.fromkeys(filter(None, arguments))]
        self._names, self.context = {
            "symbol": ([*dict.fromkeys(names)], len(self._arguments)),
            "task": (world.tasks, 0),
            "all": (["all"], self._longest * len(self.symbols)),
        }[settings.one_for_each]
        self.count, hidden, features = len(self._names), settings.hidden, world.features
        self.first = _uniform(features, self.count, features, hidden)
        self.of_context = _uniform(features, self.context, hidden) if self.context else None
        self.first_bias = nn.Parameter(torch.zeros(self.count, hidden))
        self.last = _uniform(hidden, self.count * (self.stop + 1), hidden)
        self.last_bias = nn.Parameter(torch.zeros(len(self.last)))
        self.register_buffer("sight", torch.tensor([settings.turned, settings.relative]))
        self.register_load_state_dict_pre_hook(_require_same_sight)  # type: ignore[no-untyped-call]
        with torch.no_grad():
            self.last_bias[self.stop :: self.stop + 1] = settings.stop_bias
            if settings.blank:
                self.first.zero_()
                self.first_bias.fill_(0.01)  # Or no unit would pass a gradient.

    def stages(self, task: str, sketch: Sequence[str]) -> list[Stage]:
        """What runs for that task, in order."""
        if self.settings.one_for_each == "symbol":
            return [self.stage_of(symbol, task) for symbol in sketch]
        if self.settings.one_for_each == "task":
            return [Stage(_number(task, self._names, task), np.zeros(0, np.float32))]
        require(len(sketch) <= self._longest, f"{task}: no sketch in training was so long")
        table = np.zeros((self._longest, len(self.symbols)), np.float32)
        for row, symbol in zip(table, sketch, strict=False):
            row[_number(symbol, self.symbols, task)] = 1
        return [Stage(0, table.ravel())]

    def stage_of(self, symbol: str, task: str = "") -> Stage:
        (name, argument), context = _name_and_argument(symbol), np.zeros(self.context, np.float32)
        if argument:
            context[_number(argument, self._arguments, task)] = 1
        return Stage(_number(name, self._names, task), context)

    def held(self, features: Array) -> Array:
        """[N, K] the counts of the inventory in `features` [N, 2, M]. K is 0 unless `relative`."""
        return dense_part(features, self.inventory.start, self.inventory.stop)

    def forward(self, features: Tensor, networks: Tensor, contexts: Tensor, held: Tensor) -> Tensor:
        """[N, actions + 1] logits.

        Args:
            features: [N, 2, M]
            networks: [N]
            contexts: [N, C]
            held: [N, K] when each network began.
        """
        if self.inventory:
            places = torch.arange(self.inventory.start, self.inventory.stop).to(held)
            features = torch.cat([features, torch.stack([places.expand_as(held), -held], 1)], 2)
        hidden = sparse_linear(features, networks, self.first)
        hidden += self.first_bias.index_select(0, networks)
        if self.of_context is not None:
            hidden += contexts.type_as(hidden) @ self.of_context
        every = nn.functional.linear(hidden.relu_(), self.last, self.last_bias)
        firsts = torch.arange(0, len(networks) * self.count, self.count, device=networks.device)
        return every.view(-1, self.stop + 1).index_select(0, firsts + networks)


def _require_same_sight(
    module: nn.Module, weights: dict[str, Tensor], prefix: str, *_: Any
) -> None:
    """These settings change no shape, so the weights would load, and mean something else."""
    built = module.get_buffer("sight").tolist()
    saved = weights[f"{prefix}sight"].tolist() if f"{prefix}sight" in weights else built
    require(saved == built, "these sub-policies need turned={} and relative={}".format(*saved))


def _name_and_argument(symbol: str) -> tuple[str, str]:
    name, _, rest = symbol.partition("[")
    return name, rest[:-1]


def _number(name: str, known: Sequence[str], task: str) -> int:
    if name not in known:
        raise UserError(f"{task}: nothing was trained for {name}, only for {', '.join(known)}")
    return known.index(name)


def _uniform(fan_in: int, *shape: int) -> nn.Parameter:
    limit = 1.43 * math.sqrt(3 / fan_in)
    return nn.Parameter(torch.empty(shape).uniform_(-limit, limit))
