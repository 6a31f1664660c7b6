"""Running an LSTM under any precision."""

import torch
from torch import Tensor, nn


def lstm_states(lstm: nn.LSTM, inputs: Tensor) -> Tensor:
    """[B, L, D]. Outside of autocast, since many CPUs have no half-precision LSTM kernel."""
    with torch.autocast(inputs.device.type, enabled=False):
        states: Tensor = lstm(inputs)[0]
    return states
