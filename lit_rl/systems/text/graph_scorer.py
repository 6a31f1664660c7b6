"""A small relational network that scores admissible commands against the belief graph."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from lit_rl.core.errors import require
from lit_rl.core.records import Array, Spec
from lit_rl.core.specs import TypedSpec
from lit_rl.nn.rainbow import Rainbow
from lit_rl.systems.text.command_generator import (
    Candidates,
    CommandGenerator,
    Encoded,
    Situation,
)
from lit_rl.systems.text.graph_encoder import CueReader, GraphEncoder, graph_summary
from lit_rl.systems.text.graph_views import (
    MAX_COUNT,
    GraphBatch,
    GraphViews,
)
from lit_rl.text.commands import MAX_ARGUMENTS, CommandFilter, split_command
from lit_rl.text.specs import GraphSchema, NameSpec, WordSpec
from lit_rl.text.triples import OPPOSITE


class GraphScorer(CommandGenerator):
    """Scores each admissible command by its template and by the nodes that its arguments name.

    Args:
        width: The features of a node. Commands have twice as many.
        layers: The rounds of message passing, after each node has read its labelled edges.
        rounds: How often every node is then weighed against the whole graph, so that a far-off
            stove can matter because of what is in hand.
        ignore_commands: A regular expression for admissible commands that are never considered.
        add_commands: Commands that are considered even where they are not listed, as older games
            do not list `inventory`.
        rainbow: The options for dueling, noisy and distributional Q-values.
        read_goal: Tell every node the words of the goal, such as its verb. Otherwise a node only
            knows whether the goal names it.
        at_hand: Consider only commands about directions, and about things that the graph puts in
            the room or in hand. The list alone would let it act on what it has never seen.
    """

    requires: tuple[type[TypedSpec], ...] = (NameSpec,)
    help = frozenset({"admissible_commands"})

    def __init__(
        self,
        spec: Spec,
        width: int = 32,
        layers: int = 0,
        rounds: int = 0,
        ignore_commands: str | None = None,
        add_commands: Sequence[str] = (),
        rainbow: Rainbow = Rainbow(),
        read_goal: bool = False,
        at_hand: bool = False,
    ) -> None:
        super().__init__(spec, rainbow)
        require(width > 0, f"width must be positive, not {width}")
        require(min(layers, rounds) >= 0, "layers and rounds cannot be negative")
        self.filter, self.add_commands = CommandFilter(ignore_commands), add_commands
        self._at_hand = at_hand
        self.views = self.make_views(spec, read_goal)
        self.encoder = GraphEncoder(self.views, width, layers, rounds)
        hidden = 2 * width
        self.template = nn.Embedding(self.views.templates.size, hidden)
        self.tries = nn.Embedding((MAX_COUNT + 1) ** 2, hidden)
        nn.init.normal_(self.tries.weight, std=0.1)
        self.gate = nn.Embedding(self.views.templates.size, width)
        self.arguments = nn.Linear(4 * width, hidden)
        self.state = nn.Linear(2 * width, hidden + rainbow.atoms)
        self.head = nn.Sequential(
            nn.ReLU(),
            rainbow.linear(hidden, width),
            nn.ReLU(),
            rainbow.linear(width, rainbow.atoms),
        )
        self.cues = CueReader(self.views.cue_count, width) if self.views.words else None

    def make_views(self, spec: Spec, read_goal: bool) -> GraphViews:
        """Make what tokenises its situations."""
        words = WordSpec.of(spec).plain_words() if read_goal else ()
        return GraphViews(NameSpec.of(spec), GraphSchema.of(spec), words)

    def encode(self, situation: Situation) -> Encoded:
        listed = self.filter(situation.labels["admissible_commands"])
        if self._at_hand:
            places = self.views.tokenised(situation.graph, situation.observation.goal).house.places
            near = {*OPPOSITE, *(name for name, place in places.items() if place.distance <= 0)}
            listed = [command for command in listed if near.issuperset(split_command(command)[1])]
        commands = [*listed, *(c for c in self.add_commands if c not in listed)] or ["look"]
        return Encoded(
            Candidates(commands, by_template=True), self.views.encode(situation, commands)
        )

    def collate(self, views: Array, chosen: Array | None = None) -> GraphBatch:
        return self.views.collate(views, chosen)

    def forward(self, batch: GraphBatch) -> Tensor:
        return self.score(self.encoder(batch, self.cues(batch) if self.cues else None), batch)

    def score(self, nodes: Tensor, batch: GraphBatch) -> Tensor:
        """Return the commands' Q-values, for encoded `nodes` [N, D]."""
        size, width, atoms = len(batch.players), nodes.shape[1], self.rainbow.atoms
        states = self.state(graph_summary(nodes, batch))
        state = states.index_select(0, batch.command_rows)  # [all C, A + 2D]

        templates, tried, tried_here = batch.commands.unbind(dim=1)
        slots, pointed = batch.pointers.unbind(dim=1)
        every_slot = torch.arange(len(templates) * MAX_ARGUMENTS, device=slots.device)
        starts = torch.searchsorted(slots.contiguous(), every_slot)
        arguments = embedding_bag(pointed, nodes, starts, mode="max")
        first, second = arguments.view(-1, MAX_ARGUMENTS, width).unbind(dim=1)
        # Products let it learn quickly what must match: a food with the stove, or with "dice".
        pairs = [first, second, first * second, first * self.gate(templates)]
        features = self.arguments(torch.cat(pairs, dim=1)) + state[:, atoms:]
        features += self.template(templates) + self.tries(tried * (MAX_COUNT + 1) + tried_here)
        scores = self.head(features) + state[:, :atoms]

        counts = torch.bincount(batch.command_rows, minlength=size)
        return self.rainbow.listed(scores, counts, states[:, :atoms])
