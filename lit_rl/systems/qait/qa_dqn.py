"""The command generator of QA-DQN (Yuan et al., 2019)."""

from collections.abc import Sequence
from functools import lru_cache

from torch import Tensor, nn

from lit_rl.core.records import Spec
from lit_rl.nn.packing import in_length_groups, join_sequences
from lit_rl.nn.rainbow import Rainbow
from lit_rl.systems.text.command_generator import Encoded, Situation, Views
from lit_rl.systems.text.question_encoder import QuestionEncoder, QuestionSizes
from lit_rl.systems.text.slots import Masks, VerbGenerator, VerbSlots, name_words
from lit_rl.systems.text.word_heads import WordHeads
from lit_rl.text.commands import ALONE
from lit_rl.text.specs import NameSpec, QuestionSpec, WordSpec


class _ThreeWords(VerbSlots):
    @staticmethod
    def used(verb: str) -> Sequence[bool]:
        return True, verb not in (*ALONE, "go"), verb not in ALONE


class QuestionSlots(VerbGenerator):
    """Picks a verb, a modifier and a noun, from the words of the things at hand.

    It embeds words and their letters, and attends to the question. Unlike in the original, a slot
    that a verb ignores has no share in the value, so verbs are compared by their whole commands.
    A dueling mean is over the words under the masks, and pooling leaves out padding.

    Args:
        sizes: Of the encoder, which a `PointerAnswerer` shares.
        rainbow: Dueling, noisy and categorical values.
        leak: As for `GataScorer`.
    """

    requires = (QuestionSpec, NameSpec, WordSpec)
    help = QuestionEncoder.help | {"word_masks"}

    def __init__(
        self,
        spec: Spec,
        sizes: QuestionSizes = QuestionSizes(),
        rainbow: Rainbow = Rainbow(),
        leak: float = 0.0,
    ) -> None:
        super().__init__(spec, rainbow)
        self.verbs = tuple(QuestionSpec.of(spec).verbs)
        self.weigh_slots([_ThreeWords.used(verb) for verb in self.verbs])
        self.encoder = QuestionEncoder(spec, sizes)
        self.shared = nn.Sequential(rainbow.linear(sizes.width, sizes.width), nn.LeakyReLU(leak))
        words = self.encoder.lexicon.words.size
        self.heads = WordHeads(3, words, sizes.width, rainbow, bias=sizes.as_published)

    def encode(self, situation: Situation) -> Encoded:
        masks = _masks(self.verbs, tuple(situation.labels["word_masks"]))
        ids = join_sequences(map(self.encoder.lexicon.ids, masks))
        return Encoded(_ThreeWords(masks), (*self.encoder.encode(situation), ids))

    def forward(self, batch: Views) -> Tensor:
        views = batch.views
        pooled = in_length_groups(views[:, 0], lambda rows: self.encoder(views[rows]).max())
        return self.heads(self.shared(pooled), views[:, 2], batch.chosen)  # type: ignore[no-any-return]


@lru_cache(maxsize=1 << 12)
def _masks(verbs: tuple[str, ...], names: tuple[str, ...]) -> Masks:
    return verbs, *name_words(names)
