"""What an agent believed and weighed at each step of a game, for the terminal and for a page."""

from typing import NamedTuple

from lit_rl.acting.transcripts import plain
from lit_rl.core.records import Episode
from lit_rl.text.graph_commands import difference
from lit_rl.text.triples import Graph, Triple

_WIDTH = 100


class Turn(NamedTuple):
    command: str
    """Empty for the opening."""
    text: str
    score: float
    added: list[Triple]
    deleted: list[Triple]
    values: list[tuple[str, float]]
    """Of the best commands to type next. Empty at the end, and for an agent that has none."""
    answers: list[tuple[str, float]]
    """The likeliest answers with their probabilities, if it is about to answer."""


def turns(episode: Episode) -> list[Turn]:
    blank: Graph = frozenset()
    graphs = [blank, *episode.notes.get("graph", [blank] * (episode.length + 1))]
    nothing: list[list[tuple[str, float]]] = [[]] * episode.length
    values, answers = (episode.notes.get(name, nothing) for name in ("values", "answers"))
    values, answers = [*values, []], [*answers, []]
    scores = [0.0, *episode.rewards["score"].cumsum().tolist()]
    made = []
    for step, command in enumerate(["", *map(str, episode.actions)]):
        edits = difference(graphs[step], graphs[step + 1])
        added, deleted = ([t for verb, t in edits if verb == kind] for kind in ("add", "delete"))
        text = str(plain(episode.observations[step]))
        made.append(Turn(command, text, scores[step], added, deleted, values[step], answers[step]))
    return made


def describe(turn: Turn) -> str:
    """Indented lines of the belief's changes and the best commands."""
    parts = {
        "learns": [_fact(triple) for triple in turn.added],
        "drops": [_fact(triple) for triple in turn.deleted],
        "weighs": [f"{command} {value:.2f}" for command, value in turn.values],
        "thinks": [f"{answer} {chance:.0%}" for answer, chance in turn.answers],
    }
    lines = []
    for label, items in parts.items():
        own: list[str] = []
        for item in items:
            if own and len(own[-1]) + len(item) + 2 <= _WIDTH:
                own[-1] += f"; {item}"
            else:
                own.append(f"  | {'' if own else label:6}  {item}")
        lines += own
    return "\n".join(lines)


def _fact(triple: Triple) -> str:
    subject, object_, relation = triple
    return f"{subject} {relation.replace('_', ' ')} {object_}"
