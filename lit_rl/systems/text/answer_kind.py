"""Whether a question wants a name, or one of the fixed answers such as yes and no."""

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from lit_rl.core.records import Array, Spec
from lit_rl.nn.packing import pack, sum_by, unpack
from lit_rl.text.specs import WordSpec
from lit_rl.text.tokens import tokenise
from lit_rl.text.vocabulary import Vocabulary


class AnswerKind(nn.Module):
    """Logistic regression on the question's words. It learns from the answers alone."""

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.words = Vocabulary(WordSpec.of(spec).words)
        self.weight = nn.Parameter(torch.zeros(self.words.size + 1, 1))
        """For each word, and then the bias."""

    def encode(self, question: str) -> bytes:
        return pack([*map(self.words.__getitem__, tokenise(question)), self.words.size])

    def forward(self, questions: Array, fixed: Tensor, names: Tensor) -> Tensor:
        """[B, F + O] log-probabilities, for scores of the `fixed` [B, F] and the `names` [B, O]."""
        ids, rows = (torch.from_numpy(part).to(fixed.device) for part in unpack(questions, 1)[:2])
        is_name = sum_by(self.weight[ids[:, 0]], rows, len(fixed))
        kinds = (fixed, -is_name), (names, is_name)
        return torch.cat([scores.log_softmax(dim=1) + logsigmoid(p) for scores, p in kinds], dim=1)
