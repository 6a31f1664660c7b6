"""The two self-supervised tasks that train a continuous updater.

Each is given the nodes of the new graph, the encoded command, the true replies [B], and for each
the joined replies of its episode. It returns a loss [B] and an accuracy [B].
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lit_rl.nn.attention import Padded
from lit_rl.nn.packing import (
    PADDING,
    distinct,
    in_length_groups,
    pack,
    padded,
    split_sequences,
)
from lit_rl.nn.transformer import Decoder
from lit_rl.systems.gata.encoder import GataEncoder, GataSizes
from lit_rl.text.graph_commands import END, SEPARATOR
from lit_rl.text.vocabulary import Vocabulary

_FROM_SAME_EPISODE = 0.7


class Generation(nn.Module):
    """Write the reply again. The loss is a sum over its words, so that long replies count for more.

    The accuracy is that of each word, given the true words before it.
    """

    def __init__(self, sizes: GataSizes, words: Vocabulary) -> None:
        super().__init__()
        self.start, self.end = pack([words[SEPARATOR]]), pack([words[END]])
        self.decoder = Decoder(sizes.width, sizes.as_published)
        self.vocabulary = nn.Linear(sizes.width, words.size)

    def forward(
        self,
        encoder: GataEncoder,
        nodes: Padded,
        typed: Padded,
        texts: Sequence[bytes],
        replies: Sequence[bytes],
        rng: np.random.Generator,
    ) -> tuple[Tensor, Tensor]:
        command, graph = encoder.both_ways(typed, nodes)

        def decode(group: list[int]) -> Tensor:
            ids = padded([self.start + texts[row] + self.end for row in group], encoder.device)
            earlier, target = encoder.embedding(ids[:, :-1]), ids[:, 1:]
            states, _ = self.decoder(earlier, command.rows(group), graph.rows(group))
            real = target != PADDING
            logits, rows = self.vocabulary(states[real]), real.nonzero()[:, 0]
            losses = functional.cross_entropy(logits, target[real], reduction="none")
            right = (logits.argmax(dim=1) == target[real]) / real.sum(dim=1)[rows]
            both = torch.stack([losses, right], dim=1)
            return both.new_zeros(len(group), 2).index_add(0, rows, both)

        loss, accuracy = in_length_groups(texts, decode).unbind(dim=1)
        return loss, accuracy.detach()


class Contrast(nn.Module):
    """Say that the true reply fits the graph, and that another does not. Chance is one half."""

    def __init__(self, sizes: GataSizes, words: Vocabulary) -> None:
        super().__init__()
        self.bilinear = nn.Linear(2 * sizes.width, sizes.width)
        self.bias = nn.Parameter(torch.zeros(()))

    def forward(
        self,
        encoder: GataEncoder,
        nodes: Padded,
        typed: Padded,
        texts: Sequence[bytes],
        replies: Sequence[bytes],
        rng: np.random.Generator,
    ) -> tuple[Tensor, Tensor]:
        others = [
            _another(text, reply, texts, rng) for text, reply in zip(texts, replies, strict=True)
        ]
        once, places = distinct([*texts, *others])
        means = in_length_groups(once, lambda g: encoder.texts([once[at] for at in g]).mean())
        sides = torch.cat([side.mean() for side in encoder.both_ways(typed, nodes)], dim=1)
        pairs = means[places].view(2, len(texts), -1) * self.bilinear(sides)
        true, false = pairs.sum(dim=2) * pairs.shape[2] ** -0.5 + self.bias
        loss = functional.softplus(-true) + functional.softplus(false)
        return loss / 2, ((true > 0).float() + (false <= 0).float()) / 2


def _another(
    text: bytes, replies: bytes, batch: Sequence[bytes], rng: np.random.Generator
) -> bytes:
    pools = [split_sequences(replies), batch][:: 1 if rng.random() < _FROM_SAME_EPISODE else -1]
    for pool in pools:
        if others := [other for other in pool if other != text]:
            return others[int(rng.random() * len(others))]
    return b""
