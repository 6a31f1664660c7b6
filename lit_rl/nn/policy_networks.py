"""From inputs to the logits or means of actions."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor, nn

from lit_rl.core.errors import require
from lit_rl.core.layout import Layout
from lit_rl.core.records import Spec
from lit_rl.nn.recurrent import gru_states

Activation = Literal["tanh", "relu"]
_FEW_INPUTS = 2**13


class Outputs(NamedTuple):
    actions: Tensor
    """[B, T, A] logits or means."""
    features: Tensor
    """[B, T, F] for a value head to read."""


class PolicyNetwork(nn.Module):
    """A subclass gives `forward` and `features`; a recurrent one, also `memory` and `step`."""

    features: int
    is_recurrent = False
    """Its updates take whole episodes or trials, and not shuffled steps."""

    def forward(self, inputs: Tensor) -> Outputs:
        """Read `inputs` [B, T, D] from an empty memory. No step may depend on later ones."""
        raise NotImplementedError

    def encode(self, inputs: Tensor) -> Tensor:
        """Return the features [B, T, F] alone, for a value function."""
        outputs: Outputs = self(inputs)
        return outputs.features

    def memory(self, count: int) -> Any:
        """Return an empty memory for that many rows."""

    def step(self, inputs: Tensor, memory: Any, rows: Tensor) -> Tensor:
        """Return outputs [R, A] for the `inputs` [R, D] of `rows` [R], and update `memory`."""
        outputs: Outputs = self(inputs[:, None])
        return outputs.actions[:, 0]


class Mlp(PolicyNetwork):
    """A multi-layer perceptron, which has no memory.

    Args:
        hidden: The width of each layer.
        activation: The nonlinearity after each layer.
    """

    def __init__(
        self, spec: Spec, hidden: Sequence[int] = (64, 64), activation: Activation = "tanh"
    ) -> None:
        super().__init__()
        layout = Layout.of(spec)
        self.body = layers(layout.width, hidden, activation)
        self.features = [layout.width, *hidden][-1]
        self.head = linear(self.features, layout.actions, gain=0.01)

    def forward(self, inputs: Tensor) -> Outputs:
        features = self._features(inputs.flatten(0, -2))  # Or each layer would reshape twice.
        actions, rows = self.head(features), inputs.shape[:-1]
        return Outputs(actions.view(*rows, -1), features.view(*rows, -1))

    def encode(self, inputs: Tensor) -> Tensor:
        return self._features(inputs.flatten(0, -2)).view(*inputs.shape[:-1], -1)

    def step(self, inputs: Tensor, memory: Any, rows: Tensor) -> Tensor:
        return self.head.forward(self._features(inputs))

    def _features(self, states: Tensor) -> Tensor:
        for layer in self.body:  # At these sizes, `Module.__call__` costs as much as a layer.
            states = layer.forward(states)
        return states


class Gru(PolicyNetwork):
    """A GRU whose state lasts a whole trial, as in RL² (https://arxiv.org/abs/1611.02779).

    Args:
        width: The width of the hidden state.
        hidden: The widths of layers between the state and the actions.
        keep_bias: The initial bias of the update gate. A high one makes the state fade slowly.
    """

    is_recurrent = True

    def __init__(
        self, spec: Spec, width: int = 64, hidden: Sequence[int] = (), keep_bias: float = 2.0
    ) -> None:
        super().__init__()
        require(width > 0, f"width must be positive, not {width}")
        layout = Layout.of(spec)
        self.features, self.gru = width, nn.GRU(layout.width, width, batch_first=True)
        initialise_gru(*self._weights(), keep_bias)
        last = linear([width, *hidden][-1], layout.actions, gain=0.01)
        self.head = nn.Sequential(*layers(width, hidden, "relu"), last)

    def forward(self, inputs: Tensor) -> Outputs:
        states = gru_states(self.gru, inputs)
        return Outputs(self.head(states), states)

    def memory(self, count: int) -> Tensor:
        return next(self.parameters()).new_zeros(count, self.features)

    def step(self, inputs: Tensor, memory: Any, rows: Tensor) -> Tensor:
        states = torch.gru_cell(inputs, memory.index_select(0, rows), *self._weights())
        memory.index_copy_(0, rows, states.type_as(memory))
        actions: Tensor = self.head(states)
        return actions

    def _weights(self) -> tuple[Any, Any, Any, Any]:
        gru = self.gru
        return gru.weight_ih_l0, gru.weight_hh_l0, gru.bias_ih_l0, gru.bias_hh_l0


class NarrowLinear(nn.Linear):
    """For a few outputs and many rows, the transposed product is thrice as fast on the CPU."""

    def forward(self, inputs: Tensor) -> Tensor:
        if inputs.numel() <= _FEW_INPUTS:
            return super().forward(inputs)
        flat = inputs.reshape(-1, self.in_features)
        outputs = torch.addmm(self.bias[:, None], self.weight, flat.T).T
        return outputs.reshape(*inputs.shape[:-1], self.out_features).contiguous()


def linear(inputs: int, outputs: int, gain: float = math.sqrt(2)) -> nn.Linear:
    """With orthogonal weights and no bias at the start."""
    layer = (NarrowLinear if 1 < outputs < 8 else nn.Linear)(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


def layers(inputs: int, hidden: Sequence[int], activation: Activation) -> nn.Sequential:
    require(min(hidden, default=1) > 0, f"hidden widths must be positive, not {list(hidden)}")
    nonlinearity = nn.Tanh if activation == "tanh" else nn.ReLU
    pairs = ((linear(*sizes), nonlinearity()) for sizes in pairwise([inputs, *hidden]))
    return nn.Sequential(*(part for pair in pairs for part in pair))


@torch.no_grad()
def initialise_gru(
    of_inputs: Tensor, of_state: Tensor, input_bias: Tensor, state_bias: Tensor, keep_bias: float
) -> None:
    """Torch's own input weights are too small for one-hot inputs to move the gates."""
    nn.init.normal_(of_inputs, std=0.5)
    for gate in of_state.chunk(3):
        nn.init.orthogonal_(gate, 0.5)
    input_bias.zero_().chunk(3)[1].fill_(keep_bias)
    state_bias.zero_()
