"""A small relational network that scores admissible commands against the belief graph."""

import torch
from torch import Tensor, nn

from lit_rl.core.errors import require
from lit_rl.core.records import Array, Spec
from lit_rl.modules.command_generator import CommandGenerator, Encoded, Situation
from lit_rl.modules.graph_views import ADJOINS, MAX_COUNT, NODE_MARKS, GraphBatch, GraphViews
from lit_rl.text.commands import MAX_ARGUMENTS, CommandFilter


class GraphScorer(CommandGenerator):
    """Scores a command by its template and by the graph nodes that its arguments name.

    Args:
        width: Features of a node. Commands have twice as many.
        layers: Rounds of messages between nodes, after each has read its own edges.
        ignore_commands: A regular expression for admissible commands that are never considered.
    """

    help = frozenset({"admissible_commands"})

    def __init__(
        self, spec: Spec, width: int = 32, layers: int = 0, ignore_commands: str | None = None
    ) -> None:
        super().__init__(spec)
        require(width > 0 and layers >= 0, "width must be positive, and layers not negative")
        self.filter = CommandFilter(ignore_commands)
        self.views = GraphViews(spec)
        self.encoder = GraphEncoder(self.views.names.size, width, layers)
        hidden = 2 * width
        self.template = nn.Embedding(self.views.templates.size, hidden)
        self.tries = nn.Embedding((MAX_COUNT + 1) ** 2, hidden)
        nn.init.normal_(self.tries.weight, std=0.1)
        self.gate = nn.Embedding(self.views.templates.size, width)
        self.arguments = nn.Linear(4 * width, hidden)
        self.state = nn.Linear(2 * width, hidden + 1)
        self.head = nn.Sequential(
            nn.ReLU(), nn.Linear(hidden, width), nn.ReLU(), nn.Linear(width, 1)
        )

    def encode(self, situation: Situation) -> Encoded:
        commands = self.filter(situation.labels["admissible_commands"]) or ["look"]
        return Encoded(commands, self.views.encode(situation, commands))

    def collate(self, views: Array, chosen: Array | None = None) -> GraphBatch:
        return self.views.collate(views, chosen)

    def forward(self, batch: GraphBatch) -> Tensor:
        nodes = self.encoder(batch)  # [N, D]
        size, width = len(batch.players), nodes.shape[1]
        pooled = nodes.new_zeros(size, width).scatter_reduce(
            0, batch.node_rows[:, None].expand_as(nodes), nodes, "amax", include_self=False
        )
        state = self.state(torch.cat([pooled, nodes.index_select(0, batch.players)], dim=1))
        state = state.index_select(0, batch.command_rows)  # [all C, 1 + 2D]

        templates, tried, tried_here = batch.commands.unbind(dim=1)
        slots, pointed = batch.pointers.unbind(dim=1)
        arguments = _sum_into(len(templates) * MAX_ARGUMENTS, slots, nodes.index_select(0, pointed))
        first, second = arguments.view(-1, MAX_ARGUMENTS, width).unbind(dim=1)
        # Products let it learn quickly what must match: a food with the stove, or with "dice".
        pairs = [first, second, first * second, first * self.gate(templates)]
        features = self.arguments(torch.cat(pairs, dim=1)) + state[:, 1:]
        features += self.template(templates) + self.tries(tried * (MAX_COUNT + 1) + tried_here)
        values: Tensor = self.head(features).squeeze(1) + state[:, 0]

        table = values.new_full((size, int(batch.command_places.max()) + 1), -torch.inf)
        return table.index_put((batch.command_rows, batch.command_places), values)


class GraphEncoder(nn.Module):
    """A node starts as its name and its labelled edges, then hears from its neighbours."""

    def __init__(self, names: int, width: int, layers: int) -> None:
        super().__init__()
        self.names = names
        self.name = nn.Embedding(names, width)
        self.mark = nn.Embedding(NODE_MARKS, width)
        self.edge = nn.Embedding((2 * ADJOINS + 1) * names, width)
        self.norm = nn.LayerNorm(width)
        self.mixes = nn.ModuleList(nn.Linear(3 * width, width) for _ in range(layers))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(layers))

    def forward(self, batch: GraphBatch) -> Tensor:
        """[N, D]"""
        names, marks = batch.nodes.unbind(dim=1)
        subjects, objects, relations = batch.edges.unbind(dim=1)
        # Every edge is heard at both ends [2E]. Kinds above ADJOINS are relations in reverse.
        listeners, speakers = torch.cat([subjects, objects]), torch.cat([objects, subjects])
        kinds = torch.cat([relations, 2 * ADJOINS - relations])

        edges = self.edge(kinds * self.names + names[speakers])
        own = self.name(names) + self.mark(marks)
        nodes: Tensor = self.norm(own.index_add_(0, listeners, edges))
        for mix, norm in zip(self.mixes, self.norms, strict=True):
            inboxes = 2 * listeners + (kinds > ADJOINS)
            heard = _sum_into(2 * len(nodes), inboxes, nodes.index_select(0, speakers))
            mixed = mix(torch.cat([nodes, heard.view(len(nodes), -1)], dim=1))
            nodes = norm(nodes + torch.relu(mixed))
        return nodes


def _sum_into(size: int, places: Tensor, values: Tensor) -> Tensor:
    """[size, D] sums of `values` [M, D] by `places` [M]."""
    return values.new_zeros(size, values.shape[1]).index_add_(0, places, values)
