"""GATA's continuous updater: a recurrent vector that unfolds into a real-valued graph."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

from lit_rl.core.errors import require
from lit_rl.core.records import Array, Columns, Spec, object_array
from lit_rl.nn.attention import Padded
from lit_rl.nn.packing import in_length_groups, join_sequences
from lit_rl.systems.gata.encoder import GataEncoder, GataSizes
from lit_rl.systems.gata.objectives import Contrast, Generation
from lit_rl.systems.text.graph_updater import Beliefs, Labels, LearnedUpdater, Lesson, Texts
from lit_rl.systems.text.lexicon import FIRST_COMMAND, MAX_TOKENS
from lit_rl.text.specs import WordSpec
from lit_rl.text.tokens import tokenise


class ContinuousUpdater(LearnedUpdater):
    """It is shown no graph. It learns to keep what tells the reply that it has just read.

    A GRU keeps a vector, which unfolds into the graph (10 x 99 x 99 in the paper). Replay stores
    the vector. Watch `node_spread`: with larger initial weights and a learning rate of 0.004, the
    graph encoder's sigmoids saturate, and the updater does as well with any step's graph.

    Args:
        objective: From the new graph and the command, write the reply again (GATA-OG), or tell it
            from another (GATA-COC).
        sizes: Of the encoders.
        truncation: The steps that a gradient flows back through.
    """

    requires = (WordSpec,)
    initial = b""

    def __init__(
        self,
        spec: Spec,
        objective: Literal["generation", "contrast"] = "generation",
        sizes: GataSizes = GataSizes(),
        truncation: int = 5,
    ) -> None:
        super().__init__(spec)
        require(truncation > 0, f"truncation must be positive, not {truncation}")
        self.sizes, self.truncation, width = sizes, truncation, sizes.width
        self.encoder = GataEncoder(spec, sizes, "continuous")
        self.news, self.memory = nn.Linear(4 * width, width), nn.GRUCell(width, width)
        cells = len(self.schema.relations) * sizes.slots**2
        self.unfold = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, cells))
        kind = Generation if objective == "generation" else Contrast
        self.objective = kind(sizes, self.encoder.lexicon.words)

    def forward(self, beliefs: Beliefs, commands: Texts, texts: Texts, labels: Labels) -> Beliefs:
        replies, typed = zip(*map(self._ids, texts, commands), strict=True)
        nodes = self.encoder.weighted_graphs(self.graphs(beliefs))
        vectors = self._advance(self._vectors(beliefs), nodes, self.encoder.texts(typed), replies)
        return [vector.tobytes() for vector in vectors.detach().float().cpu().numpy()]

    def graphs(self, beliefs: Sequence[bytes]) -> Tensor:
        """[B, relations, N, N] from -1 to 1; zeros before the game begins."""
        adjacency = self._unfolded(self._vectors(beliefs))
        if all(beliefs):
            return adjacency
        return adjacency * adjacency.new_tensor(list(map(bool, beliefs)))[:, None, None, None]

    def encode(self, lesson: Lesson, rng: np.random.Generator) -> tuple[bytes, ...]:
        return *self._ids(lesson.text, lesson.command), lesson.before

    def items(self, views: Array) -> Columns:
        """Windows [W, parts], each with all the replies of its episode to draw others from."""
        filler = np.full((-len(views) % self.truncation, 3), b"", object)
        windows = np.concatenate([views, filler]).reshape(-1, self.truncation, 3)
        replies = join_sequences(dict.fromkeys(views[:, 0]))
        return {"window": windows, "replies": object_array([replies] * len(windows))}

    def loss(self, items: Columns) -> Tensor:
        """The mean over a window, which starts from the belief that was held when it was played."""
        windows, replies = items["window"], items["replies"]
        rng = np.random.default_rng(int(torch.randint(2**62, ())))
        vectors, rows = self._vectors(windows[:, 0, 2]), np.arange(len(windows))
        nodes = self.encoder.weighted_graphs(self.graphs(windows[:, 0, 2].tolist()))
        losses = vectors.new_zeros(len(windows))
        for step in range(self.truncation):
            going = np.flatnonzero(windows[rows, step, 0].astype(bool)).tolist()
            if not going:
                break
            rows, vectors, nodes = rows[going], vectors[going], nodes.rows(going)
            texts, commands, _ = windows[rows, step].T.tolist()
            typed = self.encoder.texts(commands)
            vectors = self._advance(vectors, nodes, typed, texts)
            nodes = self.encoder.weighted_graphs(self._unfolded(vectors))
            step_losses, _ = self.objective(self.encoder, nodes, typed, texts, replies[rows], rng)
            losses = losses.index_add(
                0, torch.from_numpy(rows).to(step_losses.device), step_losses.to(losses)
            )
        return losses / losses.new_tensor(windows[:, :, 0].astype(bool).sum(axis=1))

    def accuracies(
        self, views: Array, beliefs: Sequence[bytes], rng: np.random.Generator
    ) -> dict[str, float]:
        """On one episode, with the belief after each step; and blind, with another step's.

        `node_spread` is how far the encoded nodes vary over its steps: 0 after a collapse.
        """
        texts, commands, _ = views.T.tolist()
        replies = [join_sequences(dict.fromkeys(texts))] * len(texts)
        nodes, typed = (
            self.encoder.weighted_graphs(self.graphs(beliefs)),
            self.encoder.texts(commands),
        )
        shuffled = nodes.rows(rng.permutation(len(texts)).tolist())
        return {"node_spread": float(nodes.states.std(dim=0, correction=0).mean())} | {
            name: float(self.objective(self.encoder, graph, typed, texts, replies, rng)[1].mean())
            for name, graph in (("accuracy", nodes), ("shuffled_accuracy", shuffled))
        }

    def _advance(
        self, vectors: Tensor, nodes: Padded, typed: Padded, texts: Sequence[bytes]
    ) -> Tensor:
        """[B, D] from the old vectors, their graphs, the commands and the replies."""

        def pooled(graph: Padded, words: Padded) -> Tensor:
            return torch.cat([side.mean() for side in self.encoder.both_ways(graph, words)], dim=1)

        read = in_length_groups(
            texts, lambda g: pooled(nodes.rows(g), self.encoder.texts([texts[row] for row in g]))
        )
        news = self.news(torch.cat([read, pooled(nodes, typed)], dim=1))
        return self.memory(torch.tanh(news), vectors)  # type: ignore[no-any-return]

    def _unfolded(self, vectors: Tensor) -> Tensor:
        slots = self.sizes.slots
        return torch.tanh(self.unfold(vectors)).view(len(vectors), -1, slots, slots)

    def _vectors(self, beliefs: Sequence[bytes] | Array) -> Tensor:
        joined = bytearray().join(belief or bytes(4 * self.sizes.width) for belief in beliefs)
        vectors = torch.frombuffer(joined, dtype=torch.float32).view(len(beliefs), -1)
        return vectors.to(self.news.weight)

    def _ids(self, text: str, command: str) -> tuple[bytes, bytes]:
        ids = self.encoder.lexicon.ids
        return ids(tokenise(text)[:MAX_TOKENS]), ids(tokenise(command or FIRST_COMMAND))
