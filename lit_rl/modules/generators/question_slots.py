"""The command generator of QA-DQN (Yuan et al., 2019)."""

from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor, nn

from lit_rl.core.errors import require
from lit_rl.core.records import Array, Spec
from lit_rl.modules.command_generator import CommandGenerator, Encoded, Situation, Views
from lit_rl.modules.generators.slots import Masks, Slots, name_words
from lit_rl.modules.layers.packing import in_length_groups, join_sequences
from lit_rl.modules.layers.question_encoder import QuestionEncoder, QuestionSizes
from lit_rl.modules.layers.rainbow import Rainbow
from lit_rl.modules.layers.word_heads import WordHeads
from lit_rl.text.commands import ALONE
from lit_rl.text.graph_commands import END


class _ThreeWords(Slots):
    def command(self, choice: Sequence[int]) -> str:
        words = self.words(choice)
        spoken = zip(words, _used(words[0]), strict=True)
        return " ".join(word for word, used in spoken if used and word != END)

    def value(self, choice: Sequence[int], values: Array) -> float:
        return float(values[range(3), choice].mean(where=_used(self.masks[0][choice[0]])))


class QuestionSlots(CommandGenerator):
    """Picks a verb, a modifier and a noun, from the words of the things at hand.

    Args:
        sizes: Of the encoder, which a `PointerAnswerer` shares.
        rainbow: Dueling, noisy and categorical values.
        leak: As for `GataScorer`.
    """

    help = QuestionEncoder.help | {"word_masks"}
    _slot_weights: Tensor

    def __init__(
        self,
        spec: Spec,
        sizes: QuestionSizes = QuestionSizes(),
        rainbow: Rainbow = Rainbow(),
        leak: float = 0.0,
    ) -> None:
        super().__init__(spec, rainbow)
        require("verbs" in spec, "this agent answers questions, and these games ask none")
        self.verbs, self.encoder = tuple(spec["verbs"]), QuestionEncoder(spec, sizes)
        self.shared = nn.Sequential(rainbow.linear(sizes.width, sizes.width), nn.LeakyReLU(leak))
        self.heads = WordHeads(3, self.encoder.lexicon.words.size, sizes.width, rainbow)
        used = torch.tensor([_used(verb) for verb in self.verbs])
        self.register_buffer("_slot_weights", used / used.sum(1, keepdim=True), persistent=False)

    def encode(self, situation: Situation) -> Encoded:
        masks = _masks(self.verbs, tuple(situation.labels["word_masks"]))
        ids = join_sequences(map(self.encoder.lexicon.ids, masks))
        return Encoded(_ThreeWords(masks), (*self.encoder.encode(situation), ids))

    def forward(self, batch: Views) -> Tensor:
        views = batch.views
        pooled = in_length_groups(views[:, 0], lambda rows: self.encoder(views[rows]).max())
        return self.heads(self.shared(pooled), views[:, 2], batch.chosen)  # type: ignore[no-any-return]

    def best(self, values: Tensor) -> Tensor:
        """Verbs use different slots, so they are compared by their whole commands."""
        top, choice = values.max(dim=2)
        weights = self._slot_weights  # [verbs, S]
        commands = values[:, 0, : len(weights)] * weights[:, 0] + top[:, 1:] @ weights[:, 1:].T
        return torch.cat([commands.argmax(dim=1, keepdim=True), choice[:, 1:]], dim=1)

    def slot_weights(self, choice: Tensor) -> Tensor:
        return self._slot_weights[choice[:, 0]]


def _used(verb: str) -> tuple[bool, bool, bool]:
    return True, verb not in (*ALONE, "go"), verb not in ALONE


@lru_cache(maxsize=1 << 12)
def _masks(verbs: tuple[str, ...], names: tuple[str, ...]) -> Masks:
    return verbs, *name_words(names)
