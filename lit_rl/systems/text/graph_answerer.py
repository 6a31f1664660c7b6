"""Our answerer: it reads the belief graph, the question and the last turn."""

import torch
from torch import Tensor, nn

from lit_rl.core.errors import require
from lit_rl.core.records import Array, Spec
from lit_rl.systems.text.answer_kind import AnswerKind
from lit_rl.systems.text.answerer import Answerer, Reading
from lit_rl.systems.text.command_generator import Situation
from lit_rl.systems.text.graph_encoder import CueReader, GraphEncoder, graph_summary
from lit_rl.systems.text.question_views import QuestionViews
from lit_rl.text.commands import INVENTORY, YES_NO
from lit_rl.text.specs import NameSpec, QuestionSpec, WordSpec


class GraphAnswerer(Answerer):
    """Answers with a node of the belief graph, or with one of the data's fixed answers.

    Which of those kinds a question wants is learned. In QAit the fixed answers are yes and no, and
    the player stands for the inventory.

    Args:
        width: The features of a node.
        rounds: How often every node is weighed against the whole graph.
        layers: The rounds of message passing before that. An answer that is two edges from the
            asked thing needs one.
    """

    requires = (QuestionSpec, NameSpec, WordSpec)

    def __init__(self, spec: Spec, width: int = 32, rounds: int = 1, layers: int = 0) -> None:
        super().__init__(spec)
        require(width > 0, f"width must be positive, not {width}")
        require(min(layers, rounds) >= 0, "layers and rounds cannot be negative")
        self.views, self.answers = QuestionViews(spec), QuestionSpec.of(spec).answers
        self.cues = CueReader(self.views.cue_count, width)
        self.encoder = GraphEncoder(self.views, width, layers, rounds)
        self.place = nn.Linear(width, 1)
        self.yes_no = nn.Sequential(
            nn.Linear(3 * width, width), nn.ReLU(), nn.Linear(width, len(self.answers or YES_NO))
        )
        self.kind = AnswerKind(spec)

    def encode(self, situation: Situation) -> Reading:
        question = situation.observation.goal
        player, *names = self.views.tokenised(situation.graph, question).numbers
        first = (*self.answers, player) if self.answers else (*YES_NO, INVENTORY)
        view = (*self.views.encode(situation, ()), self.kind.encode(question))
        return Reading([*first, *names], view)

    def forward(self, views: Array) -> Tensor:
        batch = self.views.collate(views).to(self.place.weight.device)
        cues = self.cues(batch)
        nodes = self.encoder(batch, cues)
        columns = torch.arange(len(nodes), device=nodes.device) - batch.players[batch.node_rows]
        scores = self.place(nodes).squeeze(1)
        places = scores.new_full((len(views), int(columns.max()) + 1), -torch.inf)
        places = places.index_put((batch.node_rows, columns), scores)
        fixed = self.yes_no(torch.cat([graph_summary(nodes, batch), cues], dim=1))
        return self.kind(views[:, -1], fixed, places)  # type: ignore[no-any-return]
