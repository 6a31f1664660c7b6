"""Platt scaling: from an answer's share of the softmax to the probability that it is right."""

import torch
from torch import Tensor, nn

_LEAST_EPISODES, _NEWTON_STEPS, _PRIOR = 200, 30, 1.0


class PlattScaling(nn.Module):
    """A line in log-odds (Platt, 1999). It starts as the identity, and no gradient moves it."""

    line: Tensor
    """[2] the slope and the intercept."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("line", torch.tensor([1.0, 0.0]))

    def forward(self, shares: Tensor) -> Tensor:
        """[N] probabilities of [N], on the CPU."""
        return (_inputs(shares) @ self.line.cpu().double()).sigmoid()

    def fit(self, shares: Tensor, are_right: Tensor) -> None:
        """Of [N] held-out answers. Too few leave the line as it is."""
        if len(shares) < _LEAST_EPISODES:
            return
        inputs, line = _inputs(shares), torch.zeros(2, dtype=torch.float64)
        for _ in range(_NEWTON_STEPS):
            fitted = (inputs @ line).sigmoid()
            gradient = inputs.T @ (fitted - are_right.double()) + _PRIOR * line
            hessian = inputs.T * fitted * (1 - fitted) @ inputs + _PRIOR * torch.eye(2)
            line -= torch.linalg.solve(hessian, gradient)
        self.line.copy_(line)


def _inputs(shares: Tensor) -> Tensor:
    """[N, 2] log-odds and ones."""
    log_odds = shares.double().logit(eps=1e-5)
    return torch.stack([log_odds, torch.ones_like(log_odds)], dim=1)
