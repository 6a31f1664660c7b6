"""A Hugging Face language model as a function from a prompt to a reply."""

from collections.abc import Sequence
from copy import deepcopy
from inspect import signature
from typing import Any

import torch
from torch import Tensor

from lit_rl.core.arguments import Recorded
from lit_rl.core.errors import require
from lit_rl.systems.language_models.pretrained import Pretrained

_MOST_REMEMBERED = 1 << 12
"""Replies are kept, since small models go in circles."""


class HubModel(Recorded, Pretrained):
    """A causal or encoder-decoder Hugging Face model, as a function from a prompt to a reply.

    It decodes greedily, and a chat model gets the prompt as one user message. A prompt that is too
    long loses text from its start, but keeps its special tokens and a short first paragraph.
    Transcripts keep the uncut prompt.

    Args:
        name: The model's name on the hub, or a folder. It needs safetensors; no remote code is run.
        context: The most tokens of a prompt, within what the model's positions leave beside the
            reply. The default is as many as the model was made for.
        reply: The most tokens of a reply.
        device: A torch device. The CPU computes in float32, and others in the stored dtype.
        batch_size: The prompts, or the scored commands, that go through the model together.
    """

    def __init__(
        self,
        name: str = "google/flan-t5-small",
        context: int | None = None,
        reply: int = 12,
        device: str = "cpu",
        batch_size: int = 8,
    ) -> None:
        require(batch_size > 0, f"batch_size must be positive, not {batch_size}")
        super().__init__(name, context, reply, device)
        self._batch_size, self._remembered = batch_size, dict[str, str]()

    def __call__(self, prompt: str) -> str:
        return self.replies([prompt])[0]

    def replies(self, prompts: Sequence[str]) -> list[str]:
        """Those of a similar length are generated together."""
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered.clear()
        new = {p: self.ids(p) for p in dict.fromkeys(prompts) if p not in self._remembered}
        waiting = sorted(new, key=lambda prompt: len(new[prompt]))
        for start in range(0, len(waiting), self._batch_size):
            batch = waiting[start : start + self._batch_size]
            self._remembered.update(
                zip(batch, self._generate([new[p] for p in batch]), strict=True)
            )
        return [self._remembered[prompt] for prompt in prompts]

    @torch.no_grad()
    def log_likelihoods(self, prompt: str, commands: Sequence[str]) -> list[float]:
        """Of each command as the reply: the mean over its first `reply` tokens."""
        spelt = self.spelt(commands)
        ids, _ = self.padded([self.ids(prompt)])
        read = self.model(ids, use_cache=True) if self.is_causal else self.model.get_encoder()(ids)
        means: list[float] = []
        for start in range(0, len(commands), self._batch_size):
            batch = spelt[start : start + self._batch_size]
            targets, mask = self.padded([each[: self.reply] for each in batch], at_start=False)
            log_probs = self._logits(read, targets).float().log_softmax(dim=2)
            chosen = log_probs.gather(2, targets[..., None])[..., 0]
            means += ((chosen * mask).sum(dim=1) / mask.sum(dim=1)).nan_to_num(-torch.inf).tolist()
        return means

    def _logits(self, read: Any, targets: Tensor) -> Tensor:
        """[C, L, V] for `targets` [C, L], after a prompt that was `read` once for all."""
        count = len(targets)
        if not self.is_causal:
            states = read.last_hidden_state.expand(count, -1, -1)
            return self.model(encoder_outputs=(states,), labels=targets).logits  # type: ignore[no-any-return]
        past = deepcopy(read.past_key_values)
        past.batch_repeat_interleave(count)
        is_renamed = "cache" in signature(self.model.forward).parameters
        later = self.model(targets, **{"cache" if is_renamed else "past_key_values": past}).logits
        return torch.cat([read.logits[:, -1:].expand(count, -1, -1), later[:, :-1]], dim=1)

    def _generate(self, batch: Sequence[list[int]]) -> list[str]:
        ids, mask = self.padded(batch, at_start=self.is_causal)
        made = self.model.generate(
            ids,
            attention_mask=mask,
            do_sample=False,
            num_beams=1,
            max_new_tokens=self.reply,
        )
        new = made[:, ids.shape[1] if self.is_causal else 0 :]
        return [*self.tokenizer.batch_decode(new, skip_special_tokens=True)]
