"""Commands without the admissible list: templates that were met, filled with the belief's nodes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from lit_rl.core.records import Array
from lit_rl.systems.general.belief import GOAL_STEP, Belief, Node
from lit_rl.systems.general.induction import Transcript
from lit_rl.systems.general.lexicon import Lexicon, Span, split_name, tokens_of

_Template = tuple[str, ...]
_LEAST = 0.001
"""A node is put in a slot only if it is at least this likely to be admissible there."""
_DOUBT = 0.3
"""A sample may never show a name in a slot that it fits, so it keeps this share of the mean."""


class Proposer:
    """Rates each node in each slot of a template, by counts of when such a node was admissible.

    A node is known by how and when it was last mentioned, and by its words.

    Args:
        templates: The pieces of text around each one's slots.
        rates: For each description of a node, how often it was admissible in each slot. The empty
            one stands for all nodes.
        is_lower: Whether names are typed in lower case, however the text spells them.
    """

    def __init__(
        self,
        templates: Sequence[Sequence[str]],
        rates: Mapping[str, Sequence[float]],
        is_lower: bool,
    ) -> None:
        self.templates, self.is_lower = templates, is_lower
        self.rates = {key: np.array(values) for key, values in rates.items()}

    def plain(self) -> dict[str, Any]:
        rates = {key: values.tolist() for key, values in self.rates.items()}
        return {
            "templates": [*map(list, self.templates)],
            "rates": rates,
            "is_lower": self.is_lower,
        }

    @classmethod
    def counted(cls, lexicon: Lexicon, sample: Sequence[Transcript], capacity: int) -> "Proposer":
        texts = {text for play in sample for text in (play.goal, *(t.text for t in play.turns))}
        written = {word for text in texts for word in tokens_of(text)}
        hits = defaultdict[str, Counter[tuple[_Template, int]]](Counter)
        chances, templates, is_lower = Counter[str](), set[_Template](), True
        for belief, listed in _replayed(lexicon, sample, capacity):
            nodes = {node.name: _descriptions(belief, node) for node in _arguments(belief)}
            chances.update(key for keys in nodes.values() for key in keys)
            filled = set()
            for command in listed:
                spans = [  # A name that no text has is part of the template.
                    span
                    for span in lexicon.parse(command, True).spans
                    if span.is_argument and written.intersection(span.name.split())
                ]
                if all(span.name in nodes for span in spans):
                    templates.add(template := _pieces(command, spans))
                    names = "".join(command[span.start : span.end] for span in spans)
                    is_lower &= names == names.lower()
                    filled |= {(template, slot, span.name) for slot, span in enumerate(spans)}
            for template, slot, name in filled:
                for key in nodes[name]:
                    hits[key][template, slot] += 1

        ordered = sorted(templates)
        slots = [(template, slot) for template in ordered for slot in range(len(template) - 1)]
        counts = {key: np.array([hits[key][slot] for slot in slots]) for key in {"", *chances}}
        overall = counts[""] / max(chances[""], 1)
        rates = {key: (counts[key] + overall) / (chances[key] + 1) for key in sorted(chances)}
        return cls(ordered, {key: rate.round(5).tolist() for key, rate in rates.items()}, is_lower)

    def __call__(self, belief: Belief, most: int) -> list[str]:
        """The likeliest, in sorted order."""
        nodes = _arguments(belief) if self.rates else []
        names = [node.spelling.lower() if self.is_lower else node.spelling for node in nodes]
        fillers: list[list[tuple[float, str]]] = []  # For each slot, the likeliest first.
        for column in np.array([self._rates(belief, node) for node in nodes]).T:
            best = np.argsort(-column, kind="stable")[: min(most, int((column >= _LEAST).sum()))]
            fillers.append([(column[at], names[at]) for at in best.tolist()])
        rated, slot = [], 0
        for pieces in self.templates:
            count = len(pieces) - 1
            choices, slot = fillers[slot : slot + count], slot + count
            widest = round((4 * most) ** (1 / max(count, 1)))
            for picks in product(*(c[:widest] for c in choices)) if len(choices) == count else ():
                if len({name for _, name in picks}) == count:
                    # A slot's rate already says how often the whole template is admissible, so a
                    # product would count that twice. The weakest slot decides.
                    rated.append(
                        (sorted((-rate for rate, _ in picks), reverse=True), pieces, picks)
                    )
        commands = {_filled(pieces, picks) for _, pieces, picks in sorted(rated)[:most]}
        return sorted(commands) or [""]

    def _rates(self, belief: Belief, node: Node) -> Array:
        """For each slot. The two descriptions count as independent evidence."""
        overall, mention, words = (
            self.rates.get(key, self.rates[""]) for key in _descriptions(belief, node)
        )
        words = words + _DOUBT * overall
        return np.minimum(mention * words / np.maximum(overall, 1e-5), np.maximum(mention, words))  # type: ignore[no-any-return]


def _arguments(belief: Belief) -> list[Node]:
    return [node for node in belief.nodes.values() if node.is_argument and node.mentions]


def _descriptions(belief: Belief, node: Node) -> tuple[str, str, str]:
    last = max(node.mentions, key=lambda mention: mention.sentence.step)
    step = last.sentence.step
    age = "goal" if step == GOAL_STEP else min(belief.step - step, 2)
    words, number = split_name(node.name)
    return "", f"{age} {min(last.index, 1)} {last.parsed.opener}", f"{words} {number is None}"


def _replayed(
    lexicon: Lexicon, sample: Sequence[Transcript], capacity: int
) -> Iterator[tuple[Belief, Sequence[str]]]:
    """The belief at each step that has admissible commands, with those."""
    for play in sample:
        belief = Belief(lexicon, capacity)
        for turn in play.turns:
            belief.read(turn.command, turn.text)
            belief.set_goal(play.goal)
            if turn.listed:
                yield belief, turn.listed


def _pieces(command: str, spans: Sequence[Span]) -> _Template:
    cuts = [0, *(at for span in spans for at in (span.start, span.end)), len(command)]
    return tuple(command[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True))


def _filled(pieces: Sequence[str], picks: Sequence[tuple[float, str]]) -> str:
    names = [name for _, name in picks]
    return "".join(piece + name for piece, name in zip(pieces, [*names, ""], strict=True))
