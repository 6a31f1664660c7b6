"""Our answerer for documents: a small reader that is trained from scratch."""

import zlib
from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, logsigmoid, pad

from lit_rl.core.errors import require
from lit_rl.core.records import Array, Spec
from lit_rl.nn.attention import Padded, masked_softmax
from lit_rl.nn.packing import in_length_groups, pack, padded
from lit_rl.nn.recurrent import both_ways
from lit_rl.systems.imrc.idf import DocumentSpec
from lit_rl.systems.imrc.span_scores import span_log_probabilities, tokens_left
from lit_rl.systems.imrc.spans import LONGEST, Spans, SpansOrNone
from lit_rl.systems.imrc.verifier import Verifier
from lit_rl.systems.text.answerer import Answerer, Reading
from lit_rl.systems.text.command_generator import Situation
from lit_rl.text.prose import stem, words
from lit_rl.text.vocabulary import UNKNOWN, Vocabulary

_ENDINGS, _SHAPES, _IDF_BINS, _MATCHES = 1024, 10, 8, 3
_WORD, _TRAITS, _STEM, _LEFT, _COLUMNS = 0, slice(1, 4), 4, 5, 6
"""A token's columns: its id; its ending, shape and kind of match; its stem; the tokens left."""
_MAX_QUESTION = 60


class SpanReader(Answerer):
    """Reads question and memory with LSTMs, aligns them twice, and scores every span.

    A token is its word, its last letters, its shape, and whether the other text has it too. Those
    last three are all that a rare word has, and they are enough to match names.

    A span has at most 20 tokens, within one sentence. It learns from final memories that hold a
    true answer.

    Args:
        width: Features of a token.
        vocabulary: How many of the commonest words have an embedding.
        dropout: Of features, and of whole words' embeddings.
        declines: Also learn how likely it is that the memory holds no answer, and offer that.
    """

    requires = (DocumentSpec,)

    def __init__(
        self,
        spec: Spec,
        width: int = 96,
        vocabulary: int = 8000,
        dropout: float = 0.15,
        declines: bool = False,
    ) -> None:
        super().__init__(spec)
        require(width > 0 and width % 2 == 0, f"a reader's width must be even, not {width}")
        require(vocabulary >= 0 and 0 <= dropout < 1, "vocabulary or dropout is out of range")
        documents = DocumentSpec.of(spec)
        self._idf, self._ids = documents.idf(), Vocabulary(documents.words[:vocabulary])
        self._dropout = dropout
        self.word = nn.Embedding(self._ids.size, width)
        self.traits = nn.Embedding(_ENDINGS + _SHAPES + _IDF_BINS * _MATCHES, width)
        for table in (self.word, self.traits):
            nn.init.normal_(table.weight, std=0.2)
        self.question = _BothWays(width)
        self.focus = nn.Linear(width, 1)
        self.alignments = nn.ModuleList(_Alignment(width) for _ in range(2))
        self.layers = nn.ModuleList(_BothWays(width) for _ in range(2))
        self.summary = nn.Linear(width, width)
        self.ends = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 2))
        self.lengths = nn.Linear(width, LONGEST)
        self.verifier = Verifier(documents, width) if declines else None

    def encode(self, situation: Situation) -> Reading:
        text, question = situation.observation.text, situation.observation.goal
        stems: dict[str, int] = {}
        asked = self._tokens(question, text, stems, [1] * _MAX_QUESTION)
        view = self._tokens(text, question, stems, tokens_left(text)), asked
        if self.verifier:
            return Reading(SpansOrNone(text), (*view, *self.verifier.encode(situation)))
        return Reading(Spans(text), view)

    def forward(self, views: Array) -> Tensor:
        sizes = [text[::_COLUMNS] for text in views[:, 0]]  # As long as one column would be.
        widest = max(map(len, sizes)) // 2 * LONGEST + bool(self.verifier)

        def read(rows: list[int]) -> Tensor:
            log_p = self._read(views[rows])
            return pad(log_p, (0, widest - log_p.shape[1]), value=-torch.inf)

        return in_length_groups(sizes, read)

    def _read(self, views: Array) -> Tensor:
        device = self.word.weight.device
        text, asked = (
            padded(column, device).view(len(views), -1, _COLUMNS)
            for column in views[:, :2].T.tolist()
        )
        same = text[:, :, None, _STEM] == asked[:, None, :, _STEM]  # [B, L, Q]
        question = self.question(self._embed(asked))
        focus = masked_softmax(self.focus(question.states).transpose(1, 2), question.mask[:, None])
        summary = focus @ question.states  # [B, 1, D]
        states, mask = self._embed(text)
        states = states + self.summary(summary)
        for align, layer in zip(self.alignments, self.layers, strict=True):
            states = states + align(states, question, same)
            states = layer(Padded(self._drop(states), mask)).states
        first, last = self.ends(self._drop(states)).unbind(dim=2)
        log_p = span_log_probabilities(first, last, text[:, :, _LEFT], self.lengths(summary))
        if not self.verifier:
            return log_p
        holds = self.verifier(
            views[:, 2:], Padded(states, mask), question, summary[:, 0], same, log_p
        )
        return torch.cat([logsigmoid(-holds), logsigmoid(holds) + log_p], dim=1)

    def _embed(self, tokens: Tensor) -> Padded:
        ids, mask = tokens.clamp(min=0), tokens[:, :, _WORD] >= 0
        known = ids[:, :, _WORD]
        if self.training:
            known = known.masked_fill(
                torch.rand(mask.shape, device=mask.device) < self._dropout / 2, UNKNOWN
            )
        return Padded(
            self._drop(self.word(known) + self.traits(ids[:, :, _TRAITS]).sum(dim=2)), mask
        )

    def _drop(self, states: Tensor) -> Tensor:
        """The same features all along a text, which takes far fewer random numbers."""
        return states * dropout(torch.ones_like(states[:, :1]), self._dropout, self.training)

    def _tokens(self, text: str, other: str, stems: dict[str, int], left: list[int]) -> bytes:
        others = set(words(other).folded)
        other_stems = set(map(stem, others))
        values: list[int] = []
        for token, start, to_left in zip(*words(text)[:2], left, strict=False):
            match = (token in others) + (stem(token) in other_stems)
            idf_bin = min(int(self._idf[token] * _IDF_BINS), _IDF_BINS - 1)
            values += (
                self._ids[token],
                _ending(token),
                _ENDINGS + _shape(token, text[start : start + 2], start == 0),
                _ENDINGS + _SHAPES + match * _IDF_BINS + idf_bin,
                stems.setdefault(stem(token), len(stems)),
                to_left,
            )
        return pack(values)


class _BothWays(nn.Module):
    """A residual LSTM in each direction."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.onward, self.back = (nn.LSTM(width, width // 2, batch_first=True) for _ in range(2))
        self.norm = nn.LayerNorm(width)

    def forward(self, inputs: Padded) -> Padded:
        states, mask = inputs
        both = both_ways(self.onward, self.back, states, mask)
        return Padded(self.norm(states + 2 * both), mask)


class _Alignment(nn.Module):
    """What each token reads in the question. A word with the same stem draws its attention."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.key, self.value = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.same = nn.Parameter(torch.tensor(3.0))

    def forward(self, states: Tensor, question: Padded, same: Tensor) -> Tensor:
        """[B, L, D] for `states` [B, L, D] and `same` [B, L, Q]."""
        scores = states @ self.key(question.states).transpose(1, 2) * states.shape[2] ** -0.5
        weights = masked_softmax(scores + self.same * same, question.mask[:, None])
        shift, scale = (weights @ self.value(question.states)).chunk(2, dim=2)
        return shift + scale * states  # type: ignore[no-any-return]


@lru_cache(maxsize=1 << 16)
def _ending(token: str) -> int:
    return zlib.crc32(token[-3:].encode(errors="replace")) % _ENDINGS


def _shape(token: str, beginning: str, opens: bool) -> int:
    if token.isdigit():
        return {1: 0, 2: 1, 4: 2}.get(len(token), 3)
    if token[0].isdigit():
        return 4
    if beginning[0].isupper():
        return 5 if beginning[1:].isupper() else 6 if opens else 7
    return 8 if token[0].isalpha() else 9
