"""A network with the distribution of its actions."""

import math

import torch
from torch import Tensor, nn
from torch.distributions import Categorical, Distribution, Independent, Normal

from lit_rl.core.errors import require
from lit_rl.core.layout import Layout
from lit_rl.modules.policies.moments import Moments
from lit_rl.modules.policies.networks import PolicyNetwork


class Policy(nn.Module):
    """Categorical, or Gaussian with a learned deviation that does not depend on the input."""

    def __init__(
        self, layout: Layout, network: PolicyNetwork, deviation: float, normalise: bool
    ) -> None:
        super().__init__()
        require(0 < deviation < math.inf, f"deviation must be positive, not {deviation}")
        self.network = network
        start = torch.full([layout.actions], math.log(deviation))
        self.log_deviation = nn.Parameter(start) if layout.continuous else None
        self.moments = Moments(layout.width) if normalise and not layout.one_hot else None

    def normalised(self, inputs: Tensor) -> Tensor:
        return inputs if self.moments is None else self.moments(inputs)

    def distribution(self, outputs: Tensor) -> Distribution:
        """Of the network's `outputs` [..., A]."""
        if self.log_deviation is None:
            return Categorical(logits=outputs.float(), validate_args=False)
        each = Normal(outputs.float(), self.log_deviation.exp(), validate_args=False)
        return Independent(each, 1, validate_args=False)
