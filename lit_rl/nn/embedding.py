"""Word vectors, learned or given."""

import numpy as np
import torch
from torch import Tensor, nn

from lit_rl.nn.attention import Padded
from lit_rl.text.vocabulary import UNKNOWN


class WordEmbedding(nn.Module):
    """The spec's frozen vectors through a learned projection; without any, a learned table.

    At first, a word's features have about the standard deviation `spread`.
    """

    vectors: Tensor | None

    def __init__(
        self, words: dict[str, int], known: dict[str, list[float]], width: int, spread: float = 1.0
    ) -> None:
        super().__init__()
        self.aids = frozenset({"pretrained_model"} if known else ())
        vectors = None
        if known:
            given = np.array(list(known.values()), np.float32)
            shape = len(words) + 1, given.shape[1]  # A word that the file lacks gets a random row.
            table = np.random.default_rng(0).normal(0, given.std(), shape).astype(np.float32)
            for word in words.keys() & known.keys():
                table[words[word]] = known[word]
            vectors = torch.from_numpy(table)
        self.register_buffer("vectors", vectors, persistent=False)
        rows = len(words) + 1 if vectors is None else vectors.shape[1]
        scale = 1.0 if vectors is None else 1 / max(float(vectors.norm(dim=1).mean()), 1e-6)
        self.weight = nn.Parameter(torch.randn(rows, width) * scale * spread)

    def forward(self, ids: Tensor) -> Padded:
        """`ids` [B, L] may be padded. One beyond the vocabulary is an unknown word."""
        size = len(self.weight if self.vectors is None else self.vectors)
        rows = ids.masked_fill((ids < 0) | (ids >= size), UNKNOWN)
        if self.vectors is None:
            return Padded(nn.functional.embedding(rows, self.weight), ids >= 0)
        used, places = torch.unique(rows, return_inverse=True)
        return Padded(nn.functional.embedding(places, self.vectors[used] @ self.weight), ids >= 0)
