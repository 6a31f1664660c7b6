"""Which weights of a pretrained model learn, and so are stored."""

import copy
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from torch import nn

from lit_rl.core.errors import require, require_extra


class Tuned(nn.Module):
    """Its parameters are the model's LoRA adapter, or else all of the model's.

    The model is no submodule: it stays out of checkpoints, and its dropout stays off, which would
    make the policy that learns another than the one that played.

    Args:
        revision: The model's commit on the hub. A folder has none.
        rank: Of the adapter, or 0 for none.
        keeps_base: Without an adapter, keep a frozen copy for `base`.
    """

    def __init__(self, model: Any, name: str, revision: str, rank: int, keeps_base: bool) -> None:
        super().__init__()
        self._name, self._revision, self._checksum = name, revision, _checksum_of(model)
        frozen = copy.deepcopy(model).requires_grad_(False) if keeps_base and not rank else None
        if rank:
            require_extra("pretrained", "LoRA", "peft")
            import peft

            config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
            with warnings.catch_warnings(action="ignore"):  # That it adapts to GPT-2's layers.
                peft.inject_adapter_in_model(config, model)
        self._models = model.eval(), frozen
        self._rank = rank
        learned = ((key, w) for key, w in model.named_parameters() if w.requires_grad)
        self.weights = nn.ParameterDict({key.replace(".", "/"): w for key, w in learned})

    @property
    def model(self) -> Any:
        """On the device of the weights that learn."""
        return self._placed(self._models[0])

    @contextmanager
    def base(self) -> Iterator[Any]:
        """Gives the model as it was before it learned."""
        if frozen := self._models[1]:
            yield self._placed(frozen)
            return
        adapted = [layer for layer in self.model.modules() if hasattr(layer, "lora_A")]
        for layer in adapted:
            layer.enable_adapters(False)
        try:
            yield self.model
        finally:
            for layer in adapted:
                layer.enable_adapters(True)

    def _placed(self, model: Any) -> Any:
        device = next(self.parameters()).device
        return model if model.get_input_embeddings().weight.device == device else model.to(device)

    def get_extra_state(self) -> dict[str, str]:
        name = self._name.rpartition("/")[2]
        return {"name": name, "revision": self._revision, "checksum": self._checksum}

    def set_extra_state(self, state: dict[str, str]) -> None:
        pinned = f", with --model.command_generator.revision {state['revision']}"
        require(
            state["checksum"] == self._checksum or not self._rank,
            f"this adapter belongs to {state['name']}, and {self._name} now has other weights: "
            f"name that model{pinned * bool(state['revision'])}",
        )


def _checksum_of(model: Any) -> str:
    checksum = 0
    for _, weights in sorted(model.named_parameters()):
        checksum = zlib.crc32(weights.detach().contiguous().numpy(), checksum)
    return f"{checksum:08x}"
