"""What an agent takes from the checkpoint of an earlier run."""

import warnings
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from lit_rl.core.errors import UserError
from lit_rl.loop.checkpoint_file import KEY, Checkpoint


def run_cost(checkpoint: Checkpoint) -> dict[str, Any]:
    """The cost of the whole run, since choosing its best weights took all of it."""
    return dict(checkpoint[KEY].get("run_progress") or checkpoint[KEY]["progress"])


def weights_of(checkpoint: Checkpoint, submodule: str) -> dict[str, Tensor]:
    prefix, every = f"{submodule}.", checkpoint["state_dict"].items()
    return {name.removeprefix(prefix): w for name, w in every if name.startswith(prefix)}


def with_new_parts(
    module: nn.Module, weights: Mapping[str, Tensor], source: object
) -> dict[str, Tensor]:
    """The weights, and the module's own for the parts that it has gained, which a warning names."""
    present = module.state_dict()
    if not weights.keys() < present.keys():
        return dict(weights)
    new = (key for key, value in present.items() if key not in weights and torch.is_tensor(value))
    if parts := ", ".join(dict.fromkeys(".".join(key.split(".")[:2]) for key in new)):
        warnings.warn(f"{source}: lacks {parts}, which will start untrained", stacklevel=2)
    return {**present, **weights}


def load_weights(
    module: nn.Module, weights: Mapping[str, Tensor], source: object, strict: bool = True
) -> None:
    try:
        module.load_state_dict(weights, strict)
    except RuntimeError as error:
        kind, first = type(module).__name__, str(error).splitlines()[1].strip()[:160]
        raise UserError(f"{source}: its weights do not fit this {kind}: {first}") from error
