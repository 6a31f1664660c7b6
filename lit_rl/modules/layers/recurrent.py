"""Running an LSTM under any precision."""

import torch
from torch import Tensor, nn


def lstm_states(lstm: nn.LSTM, inputs: Tensor) -> Tensor:
    """[B, L, D]. Outside of autocast, since many CPUs have no half-precision LSTM kernel."""
    with torch.autocast(inputs.device.type, enabled=False):
        states: Tensor = lstm(inputs.type_as(next(lstm.parameters())))[0]
    return states


def both_ways(onward: nn.LSTM, back: nn.LSTM, inputs: Tensor, mask: Tensor) -> Tensor:
    """[B, L, 2D] of `inputs` [B, L, E], whose rows are padded at their ends, as `mask` [B, L] is.

    Each row is reversed within its own length, since packed sequences leave the CPU's fast path.
    """
    rows, length = mask.shape
    places = (mask.sum(dim=1, keepdim=True) - 1 - torch.arange(length, device=mask.device)) % length
    places = (places + length * torch.arange(rows, device=mask.device)[:, None]).flatten()

    def reverse(values: Tensor) -> Tensor:
        return values.flatten(0, 1).index_select(0, places).view(rows, length, -1)

    backwards = reverse(lstm_states(back, reverse(inputs)))
    return torch.cat([lstm_states(onward, inputs), backwards], dim=2)
