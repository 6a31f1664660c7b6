"""A Hugging Face language model as a function from a prompt to a reply."""

from bisect import bisect_left
from collections.abc import Sequence
from copy import deepcopy
from inspect import signature
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from lit_rl.core.arguments import Recorded
from lit_rl.core.errors import require
from lit_rl.nn.hub import SAFELY, loading, max_positions

_MOST_REMEMBERED = 1 << 12
"""Replies are kept, since small models go in circles."""


class HubModel(Recorded):
    """A causal or encoder-decoder Hugging Face model, as a function from a prompt to a reply.

    It decodes greedily, and a chat model gets the prompt as one user message. A prompt that is too
    long loses text from its start, but keeps its special tokens and a short first paragraph.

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
        require(
            reply > 0 and (context is None or context > 0), "context and reply must be positive"
        )
        require(batch_size > 0, f"batch_size must be positive, not {batch_size}")
        with loading(f"the language model {name}") as transformers:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            self._is_causal = not config.is_encoder_decoder
            kind = "AutoModelForCausalLM" if self._is_causal else "AutoModelForSeq2SeqLM"
            dtype = torch.float32 if torch.device(device).type == "cpu" else "auto"
            model, report = getattr(transformers, kind).from_pretrained(
                name, torch_dtype=dtype, output_loading_info=True, **SAFELY
            )
            self._model = model.to(device)
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
        require(not report["missing_keys"], f"{name} was not trained to generate text")
        positions, shared = max_positions(config), reply * self._is_causal
        require(reply < positions, f"reply must be less than the {positions} positions of {name}")
        context = context or self._tokenizer.model_max_length - shared
        self._context, self._reply = min(context, positions - shared), reply
        require(
            len(self._encode("")) < self._context,
            f"a context of {self._context} tokens leaves {name} no room for a prompt",
        )
        self._batch_size, self._remembered = batch_size, dict[str, str]()

    def __call__(self, prompt: str) -> str:
        return self.replies([prompt])[0]

    def replies(self, prompts: Sequence[str]) -> list[str]:
        """Those of a similar length are generated together."""
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered.clear()
        new = {p: self._ids(p) for p in dict.fromkeys(prompts) if p not in self._remembered}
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
        gap = " " * (self._is_causal and not self._tokenizer.chat_template)
        spelt = self._tokenizer([gap + text for text in commands], add_special_tokens=False)
        ids, _ = self._padded([self._ids(prompt)])
        read = (
            self._model(ids, use_cache=True) if self._is_causal else self._model.get_encoder()(ids)
        )
        means: list[float] = []
        for start in range(0, len(commands), self._batch_size):
            batch = spelt.input_ids[start : start + self._batch_size]
            targets, mask = self._padded([each[: self._reply] for each in batch], at_start=False)
            log_probs = self._logits(read, targets).float().log_softmax(dim=2)
            chosen = log_probs.gather(2, targets[..., None])[..., 0]
            means += ((chosen * mask).sum(dim=1) / mask.sum(dim=1)).nan_to_num(-torch.inf).tolist()
        return means

    def _logits(self, read: Any, targets: Tensor) -> Tensor:
        """[C, L, V] for `targets` [C, L], after a prompt that was `read` once for all."""
        count = len(targets)
        if not self._is_causal:
            states = read.last_hidden_state.expand(count, -1, -1)
            return self._model(encoder_outputs=(states,), labels=targets).logits  # type: ignore[no-any-return]
        past = deepcopy(read.past_key_values)
        past.batch_repeat_interleave(count)
        is_renamed = "cache" in signature(self._model.forward).parameters
        later = self._model(targets, **{"cache" if is_renamed else "past_key_values": past}).logits
        return torch.cat([read.logits[:, -1:].expand(count, -1, -1), later[:, :-1]], dim=1)

    def _generate(self, batch: Sequence[list[int]]) -> list[str]:
        ids, mask = self._padded(batch, at_start=self._is_causal)
        made = self._model.generate(
            ids,
            attention_mask=mask,
            do_sample=False,
            num_beams=1,
            max_new_tokens=self._reply,
        )
        new = made[:, ids.shape[1] if self._is_causal else 0 :]
        return [*self._tokenizer.batch_decode(new, skip_special_tokens=True)]

    def _padded(self, batch: Sequence[list[int]], at_start: bool = True) -> tuple[Tensor, Tensor]:
        """[B, L] ids, and their mask."""
        rows = [torch.tensor(ids, dtype=torch.long, device=self._model.device) for ids in batch]
        ids = pad_sequence(rows, True, -1, "left" if at_start else "right")
        return ids.clamp(min=0), (ids >= 0).long()

    def _ids(self, prompt: str) -> list[int]:
        return self._encode(self._truncated(prompt))

    def _encode(self, text: str) -> list[int]:
        """With the special tokens, or in the chat template, which has its own."""
        tokenizer, is_chat = self._tokenizer, bool(self._tokenizer.chat_template)
        if is_chat:
            message = [{"role": "user", "content": text}]
            text = tokenizer.apply_chat_template(
                message, tokenize=False, add_generation_prompt=True
            )
        return list(tokenizer(text, add_special_tokens=not is_chat).input_ids)

    def _truncated(self, prompt: str) -> str:
        """The first paragraph stays if it takes at most half the room. The end fills the rest."""

        def fits(text: str) -> bool:
            return len(self._encode(text)) <= self._context

        if fits(prompt):
            return prompt
        first, gap, rest = prompt.partition("\n\n")
        head = first + gap
        if 2 * len(self._encode(head)) > self._context + len(self._encode("")):
            head, rest = "", prompt
        cut = bisect_left(range(len(rest)), True, key=lambda start: fits(head + rest[start:]))
        return head + rest[cut:]
