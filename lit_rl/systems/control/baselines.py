"""Estimates of the return, which a policy gradient subtracts."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from lit_rl.core.layout import Layout
from lit_rl.core.records import Spec
from lit_rl.nn.policy import Baseline
from lit_rl.nn.policy_networks import Mlp, PolicyNetwork, layers, linear
from lit_rl.systems.control.moments import Float64Buffers, Moments, as_float64

_RIDGE, _TRIES, _CLIP = 1e-5, 5, 10.0
_KEEP = 0.95


class ZeroBaseline(Baseline):
    """A baseline of 0, which subtracts nothing."""

    def forward(self, inputs: Tensor, features: Tensor) -> Tensor:
        return inputs.new_zeros(inputs.shape[:2])


class LinearBaseline(Baseline, Float64Buffers):
    """Ridge regression on the inputs, their squares and powers of the time, from the last batch."""

    bootstraps = False
    float64_buffers = ("weights",)
    weights: Tensor

    def __init__(self, spec: Spec, features: int) -> None:
        super().__init__(spec, features)
        size = 2 * Layout.of(spec).width + 4
        self.register_buffer("weights", torch.zeros(size, dtype=torch.float64))

    def forward(self, inputs: Tensor, features: Tensor) -> Tensor:
        return (_expanded(inputs) @ self.weights).to(inputs.dtype).to(inputs.device)

    def totals_of(self, inputs: Tensor, targets: Tensor, mask: Tensor) -> Tensor:
        mask = mask.to(self.weights.device)
        terms = _expanded(inputs)[mask]
        return terms.T @ torch.cat([terms, as_float64(targets)[mask, None]], dim=1)

    def fit(self, totals: Tensor) -> None:
        """A system that no penalty makes solvable leaves the weights as they were."""
        identity = torch.eye(len(totals), device=totals.device)
        for attempt in range(_TRIES):
            system = totals[:, :-1] + _RIDGE * 10**attempt * identity
            weights, fault = torch.linalg.solve_ex(system, totals[:, -1])
            if not fault and weights.isfinite().all():
                self.weights.copy_(weights)
                return


class ValueHead(Baseline):
    """A value head on the policy's features, which sees a recurrent policy's memory.

    It starts at 0, and learns returns in units of their running moments, whatever their size.

    Args:
        features: The width of the policy's features.
        hidden: The widths of its layers.
        by_step: Whether each time step has separate moments. In trials of one length, this takes
            out what the time alone explains, which is most of a return.
    """

    def __init__(
        self, spec: Spec, features: int, hidden: Sequence[int] = (64,), by_step: bool = False
    ) -> None:
        super().__init__(spec, features)
        layout, last = Layout.of(spec), linear([features, *hidden][-1], 1, gain=0.0)
        self.head = nn.Sequential(*layers(features, hidden, "relu"), last)
        self.times = layout.horizon * max(layout.episodes, 1) if by_step else 1
        self.returns = Moments(self.times, _KEEP)

    def forward(self, inputs: Tensor, features: Tensor) -> Tensor:
        mean, deviation = self._moments(inputs.shape[1])
        return mean + deviation * self._standard(inputs, features)

    def totals_of(self, inputs: Tensor, targets: Tensor, mask: Tensor) -> Tensor:
        each = Moments.totals_of(targets, mask)
        places = self._places(mask.shape[1]).to(each.device)
        return each.new_zeros(3, self.times).index_add_(1, places, each)

    def fit(self, totals: Tensor) -> None:
        self.returns.add(totals)

    def rescaled(self, targets: Tensor) -> Tensor:
        mean, deviation = self._moments(targets.shape[1])
        return (targets - mean) / deviation

    def loss(self, inputs: Tensor, features: Tensor, targets: Tensor) -> Tensor:
        return (self._standard(inputs, features) - targets).square()

    def _standard(self, inputs: Tensor, features: Tensor) -> Tensor:
        values: Tensor = self.head(features).squeeze(-1)
        return values

    def _moments(self, length: int) -> tuple[Tensor, Tensor]:
        places = self._places(length)
        return self.returns.mean[places], self.returns.deviation[places]

    def _places(self, length: int) -> Tensor:
        return torch.arange(length, device=self.returns.mean.device).clamp(max=self.times - 1)


class NeuralBaseline(ValueHead):
    """A value function with a separate network. It rescales returns as `ValueHead` does.

    Args:
        features: The width of the policy's features, which it does not read.
        network: The class of its network, of which only the features are used.
        by_step: Whether each time step has separate moments of the returns.
    """

    def __init__(
        self,
        spec: Spec,
        features: int,
        network: Callable[[Spec], PolicyNetwork] = Mlp,
        by_step: bool = False,
    ) -> None:
        body = network(spec)
        super().__init__(spec, body.features, (), by_step)
        self.network, self.is_recurrent, self.reads_features = body, body.is_recurrent, False

    def _standard(self, inputs: Tensor, features: Tensor) -> Tensor:
        return super()._standard(inputs, self.network.encode(inputs))


def _expanded(inputs: Tensor) -> Tensor:
    """[B, T, 2D + 4]"""
    clipped = as_float64(inputs).clamp(-_CLIP, _CLIP)
    time = torch.arange(inputs.shape[1]).to(clipped)[:, None] / 100
    powers = time ** torch.tensor([1, 2, 3, 0], device=clipped.device)
    return torch.cat([clipped, clipped.square(), powers.expand(len(inputs), -1, -1)], dim=2)
