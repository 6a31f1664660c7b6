"""The general agent's graph updater, command generator and answerer."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from lit_rl.acting.reference import LIST
from lit_rl.core.errors import UserError, require
from lit_rl.core.records import Array, Episode, Spec
from lit_rl.core.turns import plain
from lit_rl.nn.rainbow import Rainbow
from lit_rl.systems.general.batches import Graphs
from lit_rl.systems.general.belief import Belief
from lit_rl.systems.general.induction import Transcript, Turn, induce
from lit_rl.systems.general.lexicon import Lexicon
from lit_rl.systems.general.network import MentionNetwork
from lit_rl.systems.general.proposals import Proposer
from lit_rl.systems.general.views import view_of
from lit_rl.systems.text.answerer import Answerer, Reading
from lit_rl.systems.text.command_generator import Candidates, CommandGenerator, Encoded, Situation
from lit_rl.systems.text.graph_updater import Beliefs, GraphUpdater, Labels, Texts
from lit_rl.text.commands import ANSWER, YES_NO
from lit_rl.text.specs import NameSpec, QuestionSpec
from lit_rl.text.triples import Triple


class MentionTriples(frozenset[Triple]):
    """The triples of one step, with the episode's whole `belief`, which later steps change."""

    belief: Belief

    def __reduce__(self) -> tuple[Any, ...]:
        return frozenset, ([*self],)


class MentionGraph(GraphUpdater):
    """Joins the sentences that were read through the things that they mention, and maps places.

    It needs no teacher and no schema. Which words are names, which sentence tells the place and
    which commands move, it counts in a sample of play before training begins.

    Args:
        sentences: The most sentences that it holds.
        sample: The episodes of that sample. Their steps count towards the run's cost.
        extras: Labels whose text it reads after each reply, such as look and inventory.
    """

    def __init__(
        self, spec: Spec, sentences: int = 80, sample: int = 200, extras: Sequence[str] = ()
    ) -> None:
        super().__init__(spec)
        require(min(sentences, sample) > 0, "sentences and sample must be positive")
        self.capacity, self.wanted_sample = sentences, sample
        self._extras, self.help = [*extras], frozenset(extras)
        self.lexicon, self.proposer = Lexicon(), Proposer([], {}, True)
        self.composes = False
        """Whether a generator needs the `proposer`."""

    def forward(self, beliefs: Beliefs, commands: Texts, texts: Texts, labels: Labels) -> Beliefs:
        graphs = []
        for row, (before, command, text) in enumerate(zip(beliefs, commands, texts, strict=True)):
            is_new = not isinstance(before, MentionTriples)
            belief = Belief(self.lexicon, self.capacity) if is_new else before.belief
            belief.read(command, "\n".join([text, *(labels[name][row] for name in self._extras)]))
            graphs.append(graph := MentionTriples(belief.triples()))
            graph.belief = belief
        return graphs

    def describe(self, belief: Any) -> str:
        """The sentences that it holds. A reply stands after its command."""
        return " ".join(
            f"({command}) {line}" if command else line for command, line in belief.belief.sentences
        )

    def study(self, episodes: Sequence[Episode]) -> None:
        """Learn the lexicon from episodes with transcripts."""
        sample = [*map(self._transcript, episodes)]
        self.lexicon, self.wanted_sample = induce(sample), 0
        if self.composes:
            self.proposer = Proposer.counted(self.lexicon, sample, self.capacity)

    def get_extra_state(self) -> dict[str, Any]:
        parts = {"lexicon": self.lexicon.plain(), "proposer": self.proposer.plain()}
        return {} if self.wanted_sample else parts

    def set_extra_state(self, state: dict[str, Any]) -> None:
        if state and state != self.get_extra_state():
            self.lexicon, self.proposer = (
                Lexicon.of(state["lexicon"]),
                Proposer(**state["proposer"]),
            )
            self.wanted_sample = 0

    def _transcript(self, episode: Episode) -> Transcript:
        turns, commands = [], ["", *episode.actions]
        for step, (command, seen) in enumerate(zip(commands, episode.observations, strict=True)):
            text = "\n".join([plain(seen), *(episode.labels[name][step] for name in self._extras)])
            listed = (
                episode.labels[LIST][step]
                if LIST in episode.labels
                else commands[step + 1 : step + 2]
            )
            turns.append(Turn(command, text, listed if step < episode.length else ()))
        return Transcript(episode.observations[0].goal, turns)


class MentionScorer(CommandGenerator):
    """Scores commands by passing messages over a `MentionGraph`. It knows no world's words.

    Args:
        width: The features of a node or a sentence.
        hops: How many sentences a chain of reasoning can pass through.
        listed: Choose among the admissible commands. Otherwise it composes its candidates from
            the templates that it met in training and the nodes of its graph.
        candidates: The most that it composes.
        name_dropout: The largest share of names that a step of imitation hides.
        rainbow: Dueling, noisy and categorical values. A policy's critic is the dueling head.
    """

    def __init__(
        self,
        spec: Spec,
        width: int = 32,
        hops: int = 2,
        listed: bool = True,
        candidates: int = 120,
        name_dropout: float = 0.3,
        rainbow: Rainbow = Rainbow(dueling=True),
    ) -> None:
        super().__init__(spec, rainbow)
        require(min(width, hops, candidates) > 0, "width, hops and candidates must be positive")
        require(0 <= name_dropout <= 1, f"name_dropout must be from 0 to 1, not {name_dropout}")
        self.help, self._most = frozenset([LIST] * listed), candidates
        self.network = MentionNetwork(width, hops, name_dropout)
        self.head = rainbow.linear(2 * width, rainbow.atoms)
        self.state_head = rainbow.state_head(2 * width)

    def connect(self, updater: GraphUpdater) -> None:
        if not isinstance(updater, MentionGraph):
            raise UserError(f"MentionScorer reads a MentionGraph, not {type(updater).__name__}")
        updater.composes |= not self.help
        self._updater = (updater,)  # In a tuple, so that it is not saved twice.

    def encode(self, situation: Situation) -> Encoded:
        belief = belief_of(situation)
        commands = situation.labels[LIST] if self.help else self._composed(belief)
        return Encoded(Candidates(commands, by_template=True), view_of(belief, commands))

    def collate(self, views: Array, chosen: Array | None = None) -> Graphs:
        return Graphs.of(views, chosen)

    def forward(self, graphs: Graphs) -> Tensor:
        candidates, state = self.network(graphs)
        value = self.state_head(state) if self.state_head else None
        values = self.rainbow.listed(self.head(candidates), graphs.counts, value)
        if graphs.chosen is None:
            return values
        return values[range(len(values)), graphs.chosen, None]

    def _composed(self, belief: Belief) -> list[str]:
        (updater,) = self._updater
        require(
            bool(updater.proposer.templates or updater.wanted_sample),
            "this agent was trained on the admissible list, and has no templates to compose from",
        )
        return updater.proposer(belief, self._most)


class MentionAnswerer(Answerer):
    """Answers with a node of a `MentionGraph`, or with one of the data's fixed answers.

    Args:
        width: The features of a node or a sentence.
        hops: How many sentences a chain of reasoning can pass through.
        options: The most nodes that it weighs, which are those mentioned last.
        name_dropout: The largest share of names that an example hides.
    """

    requires = (QuestionSpec, NameSpec)

    def __init__(
        self,
        spec: Spec,
        width: int = 32,
        hops: int = 2,
        options: int = 100,
        name_dropout: float = 0.3,
    ) -> None:
        super().__init__(spec)
        require(min(width, hops, options) > 0, "width, hops and options must be positive")
        self._fixed, self._most = QuestionSpec.of(spec).answers or YES_NO, options
        self.network, self.head = MentionNetwork(width, hops, name_dropout), nn.Linear(2 * width, 1)

    def connect(self, generator: CommandGenerator) -> None:
        require(isinstance(generator, MentionScorer), "MentionAnswerer needs a MentionScorer")

    def encode(self, situation: Situation) -> Reading:
        belief = belief_of(situation)
        mentions = (
            m for sentence in reversed(belief.sentences.values()) for m in sentence.mentions
        )
        names = [*dict.fromkeys(mention.node.spelling.lower() for mention in mentions)]
        options = [*dict.fromkeys([*self._fixed, *names[: self._most]])]
        return Reading(options, view_of(belief, [f"{ANSWER} {option}" for option in options]))

    def forward(self, views: Array) -> Tensor:
        graphs = Graphs.of(views).to(self.head.weight.device)
        scores = self.head(self.network(graphs)[0])
        return Rainbow().listed(scores, graphs.counts, None).log_softmax(dim=1)


def belief_of(situation: Situation) -> Belief:
    """With the goal, which an updater is not shown."""
    assert isinstance(situation.graph, MentionTriples)
    situation.graph.belief.set_goal(situation.observation.goal)
    return situation.graph.belief
