"""A Hugging Face language model as a function from a prompt to a reply."""

from functools import lru_cache

import torch

from lit_rl.core.errors import require
from lit_rl.modules.layers.hub import SAFELY, loading


class HubModel:
    """Decodes greedily. An encoder-decoder or a causal model; a chat model gets one user message.

    Args:
        name: On the hub, or a folder. It needs safetensors, and no code of its own is run.
        context: Tokens of a prompt. A longer one loses its start.
        reply: The most tokens of a reply.
        device: Such as cpu or cuda.
    """

    def __init__(
        self,
        name: str = "google/flan-t5-small",
        context: int = 480,
        reply: int = 12,
        device: str = "cpu",
    ) -> None:
        require(min(context, reply) > 0, "context and reply must be positive")
        self._context, self._reply = context, reply
        with loading(f"the language model {name}") as transformers:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            self._is_causal = not config.is_encoder_decoder
            kind = "AutoModelForCausalLM" if self._is_causal else "AutoModelForSeq2SeqLM"
            self._model = getattr(transformers, kind).from_pretrained(name, **SAFELY).to(device)
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False, truncation_side="left"
            )
        self._remembered = lru_cache(maxsize=1 << 12)(self._generate)  # Small models go in circles.

    def __call__(self, prompt: str) -> str:
        return self._remembered(prompt)

    def _generate(self, prompt: str) -> str:
        tokenizer, is_chat = self._tokenizer, bool(self._tokenizer.chat_template)
        if is_chat:
            message = [{"role": "user", "content": prompt}]
            prompt = tokenizer.apply_chat_template(
                message, tokenize=False, add_generation_prompt=True
            )
        limits = {
            "truncation": True,
            "max_length": self._context,
            "add_special_tokens": not is_chat,
        }
        ids = tokenizer(prompt, return_tensors="pt", **limits).input_ids.to(self._model.device)
        made = self._model.generate(
            ids, attention_mask=torch.ones_like(ids), do_sample=False, max_new_tokens=self._reply
        )
        new = made[0, ids.shape[1] if self._is_causal else 0 :]
        return str(tokenizer.decode(new, skip_special_tokens=True))
