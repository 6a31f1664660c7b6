"""GATA's discrete updater, which writes add and delete commands word by word."""

from collections.abc import Collection, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from lit_rl.core.errors import require
from lit_rl.core.records import Columns, Spec
from lit_rl.nn.attention import Padded
from lit_rl.nn.packing import in_length_groups, length_groups, pack, padded
from lit_rl.nn.transformer import Decoder
from lit_rl.systems.gata.encoder import GataEncoder, GataSizes
from lit_rl.systems.text.graph_updater import Beliefs, Labels, LearnedUpdater, Lesson, Texts
from lit_rl.text import graph_commands
from lit_rl.text.graph_commands import END, SEPARATOR, Edit, command_words
from lit_rl.text.mentions import find_mentions, hidden_words
from lit_rl.text.specs import WordSpec
from lit_rl.text.tokens import tokenise
from lit_rl.text.triples import nodes_of
from lit_rl.text.vocabulary import UNKNOWN

_NEW_WORDS = 32
"""This many of a text's unknown words get numbers beyond the vocabulary, to be copied by."""


class CommandUpdater(LearnedUpdater):
    """A gate mixes the vocabulary's softmax with copying from the text, unknown words included.

    Args:
        sizes: Of the encoders and the decoder.
        max_words: Where greedy decoding stops.
        smoothing: The share of each target that is spread over the vocabulary.
        hide_names: The probability that a name in an example is replaced by an unknown one.
    """

    requires = (WordSpec,)

    def __init__(
        self,
        spec: Spec,
        sizes: GataSizes = GataSizes(),
        max_words: int = 200,
        smoothing: float = 0.1,
        hide_names: float = 0.0,
    ) -> None:
        super().__init__(spec)
        require(max_words > 0, f"max_words must be positive, not {max_words}")
        require(0 <= smoothing < 1 and 0 <= hide_names <= 1, "smoothing and hide_names are shares")
        self.max_words, self.smoothing, self.hide_names = max_words, smoothing, hide_names
        self.encoder = GataEncoder(spec, sizes, "discrete")
        self.decoder = Decoder(sizes.width, sizes.as_published)
        self.lexicon = self.encoder.lexicon
        self.vocabulary = nn.Linear(sizes.width, self.lexicon.words.size)
        self.gate = nn.Linear(sizes.width, 1)

    def forward(self, beliefs: Beliefs, commands: Texts, texts: Texts, labels: Labels) -> Beliefs:
        sources = [self._source(*turn) for turn in zip(commands, texts, strict=True)]
        tables = [self.lexicon.graph(graph) for graph in beliefs]
        graphs = list(beliefs)
        for group in length_groups([ids for ids, _ in sources]):
            inputs = zip(*((sources[row][0], *tables[row]) for row in group), strict=True)
            for row, written in zip(group, self._write(*inputs), strict=True):
                spellings = ["", *self.lexicon.words, *sources[row][1]]
                known = [*self.lexicon.nodes, *nodes_of(graphs[row])]
                words = [spellings[number] for number in written]
                edits, skipped = graph_commands.parse(words, known, self.schema)
                graphs[row] = graph_commands.apply(graphs[row], edits)
                self.skipped += skipped
        return graphs

    def encode(self, lesson: Lesson, rng: np.random.Generator) -> tuple[bytes, ...]:
        names = nodes_of(lesson.after).difference(command_words(self.schema))
        mentions = find_mentions(self.lexicon.turn(lesson.command, lesson.text), names)
        places = hidden_words(mentions, self.hide_names, rng)
        hidden = {tokenise(name)[at] for name in places for at in places[name]}
        source, new = self._source(lesson.command, lesson.text, hidden)
        relations, number = self.schema.relations, self.schema.number
        edits = graph_commands.difference(lesson.before, lesson.after)
        words = graph_commands.spell(
            [Edit(verb, (*triple[:2], relations[number(triple[2])])) for verb, triple in edits]
        )
        target = [new.get(word) or self.lexicon.words[word] for word in words[: self.max_words]]
        return source, *self.lexicon.graph(lesson.before, hidden), pack(target)

    def loss(self, items: Columns) -> Tensor:
        """The cross-entropy, summed over the words of the commands."""
        views = items["view"]
        lengths = views[:, 0] + views[:, 3]
        return in_length_groups(lengths, lambda group: self._loss(*views[group].T.tolist()))

    def _loss(
        self, sources: list[bytes], nodes: list[bytes], edges: list[bytes], targets: list[bytes]
    ) -> Tensor:
        text, graph, source = self._memories(sources, nodes, edges)
        target = padded(targets, self.encoder.device)
        real, start = target >= 0, torch.full_like(target[:, :1], self.lexicon.words[SEPARATOR])
        earlier = self.encoder.embedding(torch.cat([start, target[:, :-1]], dim=1))
        states, weights = self.decoder(earlier, text, graph)
        rows = real.nonzero()[:, 0]
        log_chances = (self._chances(states[real], weights[real], source[rows]) + 1e-12).log()
        right = log_chances.gather(1, target[real][:, None]).squeeze(1)
        spread = log_chances[:, : self.lexicon.words.size].mean(dim=1)
        losses = -(1 - self.smoothing) * right - self.smoothing * spread
        return losses.new_zeros(len(target)).index_add(0, rows, losses)

    def _write(
        self, sources: Sequence[bytes], nodes: Sequence[bytes], edges: Sequence[bytes]
    ) -> list[list[int]]:
        """Greedy decoding. Rows drop out as they end."""
        text, graph, source = self._memories(sources, nodes, edges)
        words = self.lexicon.words
        rows = list(range(len(source)))
        written: list[list[int]] = [[] for _ in rows]
        earlier = torch.full_like(source[:, :1], words[SEPARATOR])
        while rows and earlier.shape[1] <= self.max_words:
            states, weights = self.decoder(self.encoder.embedding(earlier), text, graph, True)
            best = self._chances(states[:, 0], weights[:, 0], source).argmax(dim=1)
            earlier = torch.cat([earlier, best[:, None]], dim=1)
            for row, word in zip(rows, best.tolist(), strict=True):
                written[row].append(word)
            going = [at for at, row in enumerate(rows) if written[row][-1] != words[END]]
            if len(going) < len(rows):
                rows, earlier, source = [rows[at] for at in going], earlier[going], source[going]
                text, graph = text.rows(going), graph.rows(going)
        return written

    def _memories(
        self, sources: Sequence[bytes], nodes: Sequence[bytes], edges: Sequence[bytes]
    ) -> tuple[Padded, Padded, Tensor]:
        """The text and the graph, each in the light of the other, and the text's ids [B, L]."""
        encoder = self.encoder
        text, graph = encoder.both_ways(encoder.texts(sources), encoder.graphs(nodes, edges))
        return text, graph, padded(sources, encoder.device).clamp(min=0)

    def _chances(self, states: Tensor, weights: Tensor, source: Tensor) -> Tensor:
        """[T, words + new words] from `states` [T, D] and their `weights` on `source` [T, L]."""
        gate = torch.sigmoid(self.gate(states)).float()
        generated = gate * self.vocabulary(states).float().softmax(dim=1)
        probs = nn.functional.pad(generated, (0, _NEW_WORDS))
        return probs.scatter_add(1, source, (1 - gate) * weights.float())

    def _source(
        self, command: str, text: str, hidden: Collection[str] = ()
    ) -> tuple[bytes, dict[str, int]]:
        """The text's ids, and the numbers that its unknown words were given."""
        words, tokens = self.lexicon.words, self.lexicon.turn(command, text)
        unknown = dict.fromkeys(t for t in tokens if t in hidden or words[t] == UNKNOWN)
        new = dict(zip(unknown, range(words.size, words.size + _NEW_WORDS), strict=False))
        return pack(new.get(token) or words[token] for token in tokens), new
