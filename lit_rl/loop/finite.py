"""Stops training at a loss or a gradient that is not finite, with no wait for a GPU."""

from torch import Tensor

from lit_rl.core.errors import require_finite


class FiniteCheck:
    """A scalar on the CPU is checked at once. One on a device is checked at the next `settle`."""

    def __init__(self) -> None:
        self._unchecked: Tensor | float = 0.0
        """0, or NaN once any scalar was not finite."""

    def __call__(self, *scalars: Tensor) -> None:
        for scalar in scalars:
            if scalar.is_cpu:
                require_finite("the loss", scalar.item())
            else:
                self._unchecked = self._unchecked + 0 * scalar.detach().float()

    def settle(self) -> None:
        """Call it before the weights play or are saved, which waits for the device anyway."""
        unchecked, self._unchecked = self._unchecked, 0.0
        require_finite("the loss", float(unchecked))
