"""A Hugging Face language model with its tokenizer, and prompts cut to fit it."""

import warnings
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from lit_rl.core.errors import require
from lit_rl.nn.hub import SAFELY, loading, max_positions

_SPECIAL_TOKENS = [f"{kind}_token_id" for kind in ("bos", "eos", "pad", "decoder_start")]


class Pretrained:
    """The arguments are those of `HubModel`."""

    def __init__(
        self, name: str, context: int | None, reply: int, device: str, revision: str | None = None
    ) -> None:
        require(
            reply > 0 and (context is None or context > 0), "context and reply must be positive"
        )
        with loading(f"the language model {name}") as transformers:
            config = transformers.AutoConfig.from_pretrained(
                name, revision=revision, trust_remote_code=False
            )
            self.is_causal = not config.is_encoder_decoder
            kind = "AutoModelForCausalLM" if self.is_causal else "AutoModelForSeq2SeqLM"
            dtype = torch.float32 if torch.device(device).type == "cpu" else "auto"
            model, report = getattr(transformers, kind).from_pretrained(
                name, revision=revision, torch_dtype=dtype, output_loading_info=True, **SAFELY
            )
            self.model = model.to(device)
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, revision=revision, trust_remote_code=False
            )
            stored = Path(transformers.utils.cached_file(name, "config.json", revision=revision))
        self.revision = "" if Path(name).is_dir() else stored.parent.name
        """The commit on the hub, which names its folder in the cache."""
        # The model's own settings, such as a penalty on repeats, would change what it writes.
        settings = self.model.generation_config
        self.model.generation_config = type(settings)(
            **{key: getattr(settings, key) for key in _SPECIAL_TOKENS}
        )
        require(not report["missing_keys"], f"{name} was not trained to generate text")
        positions, shared = max_positions(config), reply * self.is_causal
        require(reply < positions, f"reply must be less than the {positions} positions of {name}")
        context = context or self.tokenizer.model_max_length - shared
        self._context, self.reply = min(context, positions - shared), reply
        require(
            len(self._encode("")) < self._context,
            f"a context of {self._context} tokens leaves {name} no room for a prompt",
        )
        self._cut_warning = (
            f"a prompt is longer than the {self._context} tokens of {name}'s context, and loses "
            "text after its first paragraph: raise context, or lower history or shots"
        )

    @cached_property
    def end(self) -> Any:
        """The token that ends a reply, if any. In some chat templates, another ends a text."""
        tokenizer, closing = self.tokenizer, []
        if tokenizer.chat_template:
            chat = [{"role": role, "content": ""} for role in ("user", "assistant")]
            text = tokenizer.apply_chat_template(chat, tokenize=False)
            closing = tokenizer(text, add_special_tokens=False).input_ids[len(self._encode("")) :]
        ends = np.atleast_1d(self.model.generation_config.eos_token_id)
        return next((token for token in closing if token in ends), tokenizer.eos_token_id)

    def spelt(self, replies: Sequence[str]) -> list[list[int]]:
        """The tokens of each as the answer to a prompt, with no special ones."""
        gap = " " * (self.is_causal and not self.tokenizer.chat_template)
        texts = [gap + reply for reply in replies]
        return [*self.tokenizer(texts, add_special_tokens=False).input_ids]

    def padded(self, batch: Sequence[list[int]], at_start: bool = True) -> tuple[Tensor, Tensor]:
        """[B, L] ids, and their mask."""
        rows = [torch.tensor(ids, dtype=torch.long, device=self.model.device) for ids in batch]
        ids = pad_sequence(rows, True, -1, "left" if at_start else "right")
        return ids.clamp(min=0), (ids >= 0).long()

    def ids(self, prompt: str) -> list[int]:
        return self._encode(self._truncated(prompt))

    def _encode(self, text: str) -> list[int]:
        """With the special tokens, or in the chat template, which has its own."""
        tokenizer, is_chat = self.tokenizer, bool(self.tokenizer.chat_template)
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
        if self._cut_warning:
            warnings.warn(self._cut_warning, stacklevel=1)
            self._cut_warning = ""
        first, gap, rest = prompt.partition("\n\n")
        head = first + gap
        if 2 * len(self._encode(head)) > self._context + len(self._encode("")):
            head, rest = "", prompt
        cut = bisect_left(range(len(rest)), True, key=lambda start: fits(head + rest[start:]))
        return head + rest[cut:]
