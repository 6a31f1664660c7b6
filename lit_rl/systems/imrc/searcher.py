"""Our command generator for documents."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from lit_rl.core.errors import require
from lit_rl.core.records import Array, Spec
from lit_rl.nn.packing import sum_by, unpack
from lit_rl.nn.rainbow import Rainbow
from lit_rl.systems.imrc.idf import DocumentSpec
from lit_rl.systems.imrc.search_features import ASKING, COLUMNS, SCALE, SearchViews, packed_tables
from lit_rl.systems.text.answerer import CONFIDENCE
from lit_rl.systems.text.command_generator import (
    Candidates,
    CommandGenerator,
    Encoded,
    Situation,
    Views,
)


class DocumentSearcher(CommandGenerator):
    """Rates every sentence seen so far, and values a command by where it is likely to lead.

    The ratings, with one more for all that is unread, make a belief about where the answer is. They
    are learned from the reward alone.

    It is told neither its place nor the document's length, and values `ctrl+f` for at most 24
    words. With a graph, sentences that share rare words inform each other's ratings.

    Args:
        width: Features of a sentence and of a command.
        rainbow: Dueling, noisy and categorical values.
        consults: The answerer rates each sentence that comes up, and that is one more cue. It may
            then only explore (for 15 steps), or go back to the best rated sentence and stop there.
            The answerer learns from an episode's last observation and its best rated other one.
    """

    requires = (DocumentSpec,)

    def __init__(
        self, spec: Spec, width: int = 48, rainbow: Rainbow = Rainbow(), consults: bool = False
    ) -> None:
        super().__init__(spec, rainbow)
        require(width > 0, f"width must be positive, not {width}")
        self._views = SearchViews(DocumentSpec.of(spec))
        self.asking = nn.Embedding(ASKING, width)
        nn.init.zeros_(self.asking.weight)
        self.match = nn.Sequential(_layer(COLUMNS["matches"] - 1, width), nn.Linear(width, width))
        self.cues = nn.Linear(COLUMNS["sentences"], 2 * width)
        self.link = nn.Linear(width, width, bias=False)
        self.rate = nn.Sequential(_layer(width, width), nn.Linear(width, 1))
        self.unread = nn.Sequential(_layer(COLUMNS["state"] - 2, width), nn.Linear(width, 1))
        self.state = _layer(COLUMNS["state"] - 2 + 4 + width, width)
        self.command = nn.Linear(COLUMNS["commands"] + 6, width)
        self.context = nn.Linear(width, width)
        self.value = nn.Sequential(
            nn.SiLU(), _layer(width, width), rainbow.linear(width, rainbow.atoms)
        )
        self.state_value = rainbow.state_head(width)
        self.help = frozenset([CONFIDENCE] * consults)
        self.confidence = nn.Linear(2, width + 1, bias=False) if consults else None
        if self.confidence:  # At first a sentence's rating is simply weighed by the confidence.
            nn.init.zeros_(self.confidence.weight)
            nn.init.constant_(self.confidence.weight[0, 1], 2.0)

    def encode(self, situation: Situation) -> Encoded:
        if not self.confidence:
            commands, view = self._views.encode(situation)
        else:
            shown = dict.fromkeys(line for _, text in situation.trail for line in text.split("\n"))
            logs = [situation.labels[CONFIDENCE].get(line, -math.inf) for line in shown]
            commands, view = self._views.encode(situation, best=logs.index(max(logs)))
            view += packed_tables([cue for p in logs for cue in (math.exp(p), min(-p / 4, 2))])
        return Encoded(Candidates(commands, by_template=True), view)

    def forward(self, batch: Views) -> Tensor:
        device, count = self.asking.weight.device, len(batch.views)
        tables = [
            unpack(column, n) for column, n in zip(batch.views.T, COLUMNS.values(), strict=False)
        ]
        state, sentences, matches, commands, reach, links = (
            torch.from_numpy(lines / np.float32(SCALE)).float().to(device) for lines, _, _ in tables
        )

        def index(numbers: Array) -> Tensor:
            return torch.from_numpy(numbers).to(device)

        def joined(table: int, column: int, to: int) -> Tensor:
            """The rows of the table `to` that a column names."""
            lines, owners, _ = tables[table]
            return index(lines[:, column] // SCALE + tables[to][2][owners])

        of_sentence, of_command = index(tables[1][1]), index(tables[3][1])
        asking, state = self.asking(index(tables[0][0][:, :2])).sum(dim=1), state[:, 2:]
        plain, by_kind = self.cues(sentences).chunk(2, dim=1)
        read = plain + by_kind * asking[of_sentence]
        read = read + sum_by(self.match(matches[:, 1:]), joined(2, 0, 1), len(read))
        heard = sum_by(read[joined(5, 1, 1)] * links[:, 2:], joined(5, 0, 1), len(read))
        read = read + self.link(heard) / 4
        penalty = torch.zeros((), device=device)
        if self.confidence:
            cues = torch.from_numpy(unpack(batch.views[:, -1], 2)[0] / np.float32(SCALE))
            consulted = self.confidence(cues.float().to(device))
            penalty, read = consulted[:, :1], read + consulted[:, 1:]

        ratings = (self.rate(read) - penalty).clamp(-20, 20)  # [all sentences, 1]
        unread = self.unread(state).clamp(-20, 20).exp()
        total = sum_by(ratings.exp(), of_sentence, count) + unread
        belief = ratings.exp() / total[of_sentence]
        shown = sentences[:, -3:-2]
        pooled = sum_by(belief * torch.cat([shown, belief, read], dim=1), of_sentence, count)
        overall = self.state(torch.cat([state, pooled, unread / total, total.log() / 5], dim=1))

        reached = torch.cat([belief, ratings.sigmoid()], dim=1)[joined(4, 1, 1)]
        expected = (reached[:, :, None] * reach[:, None, 2:]).flatten(1)
        expected = sum_by(expected, joined(4, 0, 3), len(commands))
        features, counts = (
            torch.cat([commands, expected], dim=1),
            of_command.bincount(minlength=count),
        )
        if batch.chosen is not None:
            taken = index(tables[3][2] + batch.chosen)
            features, of_command, counts = (
                features[taken],
                of_command[taken],
                torch.ones_like(counts),
            )
        scores = self.value(self.command(features) + self.context(overall)[of_command])
        if not self.rainbow.categorical:
            # Stopping is worth the belief in what is on show, and a known move that in its goal.
            scores = scores + features[:, COLUMNS["commands"], None]
        state_value = self.state_value(overall) if self.state_value else None
        return self.rainbow.listed(scores, counts, state_value)


def _layer(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.SiLU())
