"""A value for every word in every slot of a command."""

import torch
from torch import Tensor, nn

from lit_rl.core.records import Array
from lit_rl.nn.packing import PADDING, padded, split_sequences
from lit_rl.nn.rainbow import Noise, Rainbow


class WordHeads(nn.Module):
    """Only the words under the masks are computed, and only they enter a dueling mean."""

    def __init__(
        self, slots: int, words: int, inputs: int, rainbow: Rainbow, bias: bool = False
    ) -> None:
        super().__init__()
        shape = words, slots, rainbow.atoms, inputs
        self.weight = nn.Parameter(torch.randn(shape) * 0.01)
        self.bias = nn.Parameter(torch.zeros(shape[:3])) if bias else None
        self.noise = Noise(*shape) if rainbow.noisy else None
        self.rainbow, self.state = rainbow, rainbow.state_head(inputs)

    def forward(self, states: Tensor, masks: Array, chosen: Array | None) -> Tensor:
        """[B, S, C] or [B, S, C, A], as `Rainbow.outputs`.

        Args:
            states: [B, D]
            masks: [B] each the joined word ids of all slots.
            chosen: [B, S] the only places in those to compute, so that C = 1.
        """
        _, slots, atoms, _ = self.weight.shape
        each = [mask for joined in masks for mask in split_sequences(joined)]
        words = padded(each, states.device).view(len(states), slots, -1)
        if chosen is not None:
            words = words.gather(2, torch.from_numpy(chosen).to(words.device)[:, :, None])
        used, columns = torch.unique(words.clamp(min=0), return_inverse=True)
        scores = torch.einsum("bd,vsad->bvsa", states, self.weight[used])
        if self.bias is not None:
            scores = scores + self.bias[used]
        if self.noise is not None:
            scores = scores + self.noise(states, used)
        scores = scores.transpose(1, 2).gather(2, columns[..., None].expand(-1, -1, -1, atoms))
        state_values = self.state(states) if self.state else None
        return self.rainbow.outputs(scores, words != PADDING, state_values)
