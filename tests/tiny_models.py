"""Untrained language models with a word-level tokenizer, and a world that they can learn."""

import random

import pytest
import torch

COLOURS = "red", "green", "blue"
WORDS = [*"<pad> </s> [UNK] <user> <assistant> the lamp is press button now wait".split(), *COLOURS]
CHAT = "<user> {{ messages[0]['content'] }} </s> <assistant>"


class Lamps:
    """Twice, press the button of the lamp's colour. Texts differ in length, so they get padded."""

    def reset(self, seed=None):
        self.rng, self.left = random.Random(seed), 2
        return self.shown()

    def step(self, command):
        self.left -= 1
        reward = float(command == self.right) / 2
        text, info = self.shown()
        return text, reward, not self.left, False, info

    def shown(self):
        colour = self.rng.choice(COLOURS)
        self.right = f"press {colour} button"
        listed = [*(f"press {each} button" for each in COLOURS), "wait", "wait now"]
        text = "now " * self.rng.randrange(9) + f"the lamp is {colour}"
        return text, {"admissible_commands": listed, "expert_command": self.right}


def word_tokenizer(words=WORDS):
    transformers, tokenizers = map(pytest.importorskip, ("transformers", "tokenizers"))
    numbers = {word: number for number, word in enumerate(words)}
    backend = tokenizers.Tokenizer(tokenizers.models.WordLevel(numbers, "[UNK]"))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "[UNK]"}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **special)


def saved_model(kind, folder, seed=0):
    """Each has dropout, and a penalty on repeats, neither of which a policy may use.

    Only `byt5` can spell any text.
    """
    transformers = pytest.importorskip("transformers")
    tokenizer = transformers.ByT5Tokenizer() if kind == "byt5" else word_tokenizer()
    torch.manual_seed(seed)
    shared = {"vocab_size": len(tokenizer), "eos_token_id": 1, "pad_token_id": 0}
    if kind.endswith("t5"):
        sizes = {"d_model": 32, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 2}
        config = transformers.T5Config(**sizes, **shared, decoder_start_token_id=0)
        model = transformers.T5ForConditionalGeneration(config)
    else:
        sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
        sizes |= {"initializer_range": 0.2, "max_position_embeddings": 128, "bos_token_id": 1}
        llama = {"intermediate_size": 32, "attention_dropout": 0.1} if kind == "llama" else {}
        config = transformers.AutoConfig.for_model(kind, **sizes, **shared, **llama)
        model = transformers.AutoModelForCausalLM.from_config(config)
        tokenizer.chat_template = CHAT if llama else None
    model.generation_config.repetition_penalty = 3.0
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
