"""Whether the memory answers the question at all.

Verifying after reading follows Hu et al. (2019): https://arxiv.org/abs/1808.05759
"""

import numpy as np
import torch
from torch import Tensor, nn

from lit_rl.core.records import Array
from lit_rl.nn.attention import Padded, masked_softmax
from lit_rl.nn.packing import sum_by, unpack
from lit_rl.systems.imrc.idf import DocumentSpec
from lit_rl.systems.imrc.search_features import (
    SCALE,
    SearchViews,
    packed_tables,
    read_question,
    read_sentence,
)
from lit_rl.systems.imrc.search_history import History
from lit_rl.systems.text.command_generator import Situation
from lit_rl.text.commands import FIND, PREVIOUS
from lit_rl.text.prose import words

_CUES, _WORDS = 21, 18
"""The columns of its two tables: one row on the search, and one for each word of the question."""


class Verifier(nn.Module):
    """Weighs each content word of the question by whether the sentence has it, whether another
    sentence had it or a search for it failed, and what the reader made of it."""

    def __init__(self, spec: DocumentSpec, width: int) -> None:
        super().__init__()
        self._views = SearchViews(spec)
        self.key = nn.Linear(width, width)
        self.word = _mlp(_WORDS - 1 + 3 * width, width, width)
        self.judge = _mlp(_CUES + 5 * width + 1, width, 1)
        # Features alone, which cannot learn a training question by heart.
        self.plain_word, self.plain_judge = (
            _mlp(_WORDS - 1, width, width),
            _mlp(_CUES + width, width, 1),
        )

    def encode(self, situation: Situation) -> tuple[bytes, ...]:
        (text, question), history = situation.observation[:2], History(situation.trail)
        asked, tokens = read_question(self._views, question), words(question).folded
        cues, matches = read_sentence(self._views, question, text)
        others = {
            number: read_sentence(self._views, question, sentence)
            for number, sentence in enumerate(history.sentences)
            if number not in history.memory
        }
        before = others.get(history.led.get((history.here, PREVIOUS), -1))
        rows: list[float] = []
        unseen = absent = 0.0
        for word, features in asked.words.items():
            share, count = features[0] / asked.total, sum(word in m for _, m in others.values())
            is_unseen, is_sought = not (count or word in matches), f"{FIND} {word}" in history.typed
            unseen, absent = unseen + share * is_unseen, absent + share * is_unseen * is_sought
            rows += (tokens.index(word) / SCALE, *features, share)
            rows += (1, *matches[word][6:10]) if word in matches else (0,) * 5
            rows += (count > 0, count > 1, is_unseen, is_unseen and is_sought)
            rows.append(before is not None and word in before[1])
        rival = max((other[0] for other, _ in others.values()), default=0)
        size = asked.total / 4, len(asked.words) / 8, len(others) / 8, len(situation.trail) / 10
        return packed_tables((*cues, rival, unseen, absent, before is not None, *size), rows)

    def forward(
        self,
        views: Array,
        text: Padded,
        question: Padded,
        summary: Tensor,
        same: Tensor,
        log_p: Tensor,
    ) -> Tensor:
        """[B, 1] the logit that the text holds an answer.

        Args:
            views: [B, 2] as `encode` gives them.
            text: [B, L, D] as the reader has read it, like `question` [B, Q, D].
            summary: [B, D] of the question.
            same: [B, L, Q] whether two tokens share a stem.
            log_p: [B, L * LONGEST] of the spans.
        """
        device, (states, mask), count = log_p.device, text, len(views)
        (cues, _, _), (table, rows, _) = map(unpack, views.T, (_CUES, _WORDS))
        search, features = (
            torch.from_numpy(t / np.float32(SCALE)).float().to(device) for t in (cues, table[:, 1:])
        )
        places = np.minimum(table[:, 0], question.mask.shape[1] - 1)
        owners, at = (torch.from_numpy(index).to(device) for index in (rows, places))

        scores = question.states @ self.key(states).transpose(1, 2) * states.shape[2] ** -0.5
        found = masked_softmax(scores + 4 * same.transpose(1, 2), mask[:, None]) @ states
        word, match = question.states[owners, at], found[owners, at]
        weighed = self.word(torch.cat([features, word, match, word * match], dim=1))
        weighed, plain = (
            sum_by(h, owners, count) / 3 for h in (weighed, self.plain_word(features))
        )

        starts = log_p.detach().view(count, mask.shape[1], -1).exp().sum(dim=2, keepdim=True)
        answer = (starts * states).sum(dim=1)
        whole = states.masked_fill(~mask[..., None], -9).amax(dim=1)
        best = log_p.detach().amax(dim=1, keepdim=True)
        read = torch.cat([search, weighed, answer, whole, summary, answer * summary, best], dim=1)
        return self.judge(read) + self.plain_judge(torch.cat([search, plain], dim=1))  # type: ignore[no-any-return]


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))
