"""LSTM-DQN (Narasimhan et al., 2015), as in the First TextWorld Problems starting kit."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn

from lit_rl.core.errors import require
from lit_rl.core.records import Array, Spec
from lit_rl.modules.command_generator import Choices, CommandGenerator, Encoded, Situation, Views
from lit_rl.modules.layers.attention import Padded
from lit_rl.modules.layers.lexicon import MAX_TOKENS, Lexicon
from lit_rl.modules.layers.packing import (
    PADDING,
    distinct,
    join_sequences,
    length_groups,
    padded,
    split_sequences,
    ungroup,
)
from lit_rl.modules.layers.recurrent import lstm_states
from lit_rl.text.graph_commands import END
from lit_rl.text.tokens import tokenise

_SLOTS = 5
_ALONE = ("look", "inventory")

Masks = tuple[tuple[str, ...], ...]
"""The words that each slot may take: verb, adjective, noun, second adjective, second noun."""


class Slots(Choices):
    def __init__(self, masks: Masks, prepositions: dict[str, str], empty: float) -> None:
        self.masks, self._prepositions, self._empty = masks, prepositions, empty

    def command(self, choice: Sequence[int]) -> str:
        verb, *words = (mask[at] for mask, at in zip(self.masks, choice, strict=True))
        if verb in _ALONE:
            return verb
        second = [self._prepositions[verb], *words[2:]] if verb in self._prepositions else [END]
        spoken = [verb, *words[:2], *(second if second[-1] != END else ())]
        return " ".join(word for word in spoken if word != END)

    def draw(self, rng: np.random.Generator) -> tuple[list[int], str]:
        choice = [
            0 if mask[0] == END and rng.random() < self._empty else int(rng.integers(len(mask)))
            for mask in self.masks
        ]
        return choice, self.command(choice)

    def ranked(self, values: Array) -> list[tuple[str, float]]:
        """The best words, with each verb in turn."""
        _, *rest = values.argmax(axis=1)
        choices = [
            (verb, *rest) for verb in np.argsort(-values[0], kind="stable")[: len(self.masks[0])]
        ]
        return [(self.command(c), float(values[range(_SLOTS), c].mean())) for c in choices]


class WordSlots(CommandGenerator):
    """Picks a verb and two objects, each an adjective and a noun, from the game's own words.

    Args:
        embedding: Features of a word.
        width: Of the LSTM.
        hidden: Of the layer that the five heads share.
        empty: In a random command, the extra chance that a slot which may be empty is left so.
        leak: As for `GataScorer`.
    """

    help = frozenset({"word_masks", "description", "inventory", "recipe"})

    def __init__(
        self,
        spec: Spec,
        embedding: int = 64,
        width: int = 192,
        hidden: int = 128,
        empty: float = 0.0,
        leak: float = 0.0,
    ) -> None:
        super().__init__(spec)
        require(min(embedding, width, hidden) > 0, "every size must be positive")
        require(0 <= empty <= 1, f"empty must be from 0 to 1, not {empty}")
        self.lexicon, self.empty = Lexicon(spec), empty
        forms = [template.split() for template in spec["templates"]]
        self.verbs = tuple(dict.fromkeys(form[0] for form in forms))
        self.prepositions = {form[0]: form[2] for form in forms if len(form) == 4}
        self.word = nn.Embedding(self.lexicon.words.size, embedding)
        self.lstm = nn.LSTM(embedding, width, batch_first=True)
        self.shared, self.activation = nn.Linear(width, hidden), nn.LeakyReLU(leak)
        self.heads = nn.Parameter(torch.randn(_SLOTS, self.lexicon.words.size, hidden) * 0.01)

    def encode(self, situation: Situation) -> Encoded:
        labels, reply = situation.labels, situation.observation.text
        feedback = reply.split("-=")[0] if situation.command else ""  # The room is a part itself.
        parts = [labels[name] for name in ("description", "inventory", "recipe")]
        tokens = [
            token
            for part in (*parts, feedback, situation.command)
            for token in tokenise(part)[:MAX_TOKENS] or ("nothing",)
        ]
        masks = _masks(self.verbs, tuple(labels["word_masks"]))
        view = self.lexicon.ids(tokens), join_sequences(map(self.lexicon.ids, masks))
        return Encoded(Slots(masks, self.prepositions, self.empty), view)

    def forward(self, batch: Views) -> Tensor:
        """[B, 5, C]. Only the words under the masks are computed."""
        texts, places = distinct(batch.views[:, 0])
        groups = length_groups(texts)
        means = ungroup([self._read([texts[at] for at in group]) for group in groups], groups)
        states = self.activation(self.shared(means))[places]

        masks = [mask for joined in batch.views[:, 1] for mask in split_sequences(joined)]
        words = padded(masks, states.device).view(len(states), _SLOTS, -1)
        if batch.chosen is not None:
            words = words.gather(2, torch.from_numpy(batch.chosen).to(words.device)[:, :, None])
        used, columns = torch.unique(words.clamp(min=0), return_inverse=True)
        values = torch.einsum("bd,svd->bsv", states, self.heads[:, used]).gather(2, columns)
        return values.masked_fill(words == PADDING, -torch.inf)

    def _read(self, texts: Sequence[bytes]) -> Tensor:
        ids = padded(texts, self.heads.device)
        return Padded(lstm_states(self.lstm, self.word(ids.clamp(min=0))), ids != PADDING).mean()


@lru_cache(maxsize=1 << 10)
def _masks(verbs: tuple[str, ...], names: tuple[str, ...]) -> Masks:
    split = [name.lower().split() for name in names if name.strip()]
    nouns = tuple(sorted({words[-1] for words in split}))
    adjectives = (END, *sorted({word for words in split for word in words[:-1]}))
    return verbs, adjectives, nouns, adjectives, (END, *nouns)
