"""The answerer of QA-DQN (Yuan et al., 2019). It reads the last observation, and nothing else."""

import torch
from torch import Tensor, nn

from lit_rl.core.errors import UserError
from lit_rl.core.records import Array, Spec
from lit_rl.nn.packing import distinct, pack, padded
from lit_rl.systems.qait.qa_dqn import QuestionSlots
from lit_rl.systems.text.answer_kind import AnswerKind
from lit_rl.systems.text.answerer import Answerer, Reading
from lit_rl.systems.text.command_generator import CommandGenerator, Situation
from lit_rl.systems.text.question_encoder import QuestionEncoder, QuestionSizes
from lit_rl.text.commands import YES_NO
from lit_rl.text.mentions import find_mentions
from lit_rl.text.specs import NameSpec, QuestionSpec, WordSpec


class _DuelingPointer(nn.Module):
    """The original's score of a token: a value stream and a centred advantage stream, joined."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.streams, self.out = nn.Linear(2 * width, 1 + width), nn.Linear(width, 1)

    def forward(self, states: Tensor) -> Tensor:
        """[B, L, 2D] -> [B, L, 1]"""
        value, advantages = self.streams(states).relu().tensor_split([1], dim=2)
        return self.out(value + advantages - advantages.mean(dim=2, keepdim=True))  # type: ignore[no-any-return]


class PointerAnswerer(Answerer):
    """Points into the observation. For a name, it sums the pointer over the places of each word,
    and a known name counts as one word. For yes or no, it pools the text by the pointer. Which of
    the two a question wants is learned.

    Args:
        sizes: Of an encoder of its own. With none, it shares that of a `QuestionSlots`.
    """

    requires = (QuestionSpec, NameSpec, WordSpec)
    help = QuestionEncoder.help

    def __init__(self, spec: Spec, sizes: QuestionSizes | None = None) -> None:
        super().__init__(spec)
        self._spec, self._names = spec, WordSpec.of(spec).nodes or ()
        self.own_encoder = QuestionEncoder(spec, sizes) if sizes else None

    def connect(self, generator: CommandGenerator) -> None:
        encoder = self.own_encoder
        if encoder is None:
            if not isinstance(generator, QuestionSlots):
                raise UserError(
                    f"{type(generator).__name__} has no encoder to share with PointerAnswerer: "
                    "give --model.answerer.sizes"
                )
            encoder = generator.encoder
        self._encoder = [encoder]  # In a list, so that checkpoints hold a shared one once.
        width = encoder.width
        self.pointer = _DuelingPointer(width) if encoder.as_published else nn.Linear(2 * width, 1)
        self.yes_no = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 2))
        self.kind = AnswerKind(self._spec)

    def encode(self, situation: Situation) -> Reading:
        (encoder,) = self._encoder
        tokens = encoder.observation(situation)
        words = list(tokens)
        for name, start, end in find_mentions(tokens, self._names):
            words[start:end] = [name] * (end - start)
        options, places = distinct(words)
        question = self.kind.encode(situation.observation.goal)
        return Reading([*YES_NO, *options], (*encoder.encode(situation), pack(places), question))

    def forward(self, views: Array) -> Tensor:
        (encoder,) = self._encoder
        first = encoder(views)
        second = encoder.blocks(first).states
        scores = self.pointer(torch.cat([first.states, second], dim=2)).squeeze(2)
        pointer = scores.masked_fill(~first.mask, -torch.inf).log_softmax(dim=1)  # [B, L]
        yes_no = self.yes_no((pointer.exp()[:, :, None] * second).sum(dim=1))

        # Summed as logarithms, so that the true word has a gradient however unlikely it seems.
        options = padded(views[:, 2].tolist(), scores.device)
        matches = (
            options[:, None] == torch.arange(int(options.max()) + 1, device=scores.device)[:, None]
        )
        lowest = torch.finfo(pointer.dtype).min
        places = torch.where(matches, pointer[:, None], lowest).logsumexp(dim=2)  # [B, O]
        places = places.masked_fill(~matches.any(dim=2), -torch.inf)
        return self.kind(views[:, 3], yes_no, places)  # type: ignore[no-any-return]
