"""Commands without the admissible list: templates that were met, filled with the belief's nodes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from lit_rl.core.records import Array
from lit_rl.systems.general.belief import GOAL_STEP, Belief, Node
from lit_rl.systems.general.induction import Transcript
from lit_rl.systems.general.lexicon import Lexicon, split_name, tokens_of

_LEAST = 0.002
"""A command is proposed only if it is at least this likely to be admissible."""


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
        hits, chances = defaultdict(Counter[tuple[tuple[str, ...], int]]), Counter[str]()
        templates, is_lower = dict[tuple[str, ...], None](), True
        texts = {text for play in sample for text in (play.goal, *(t.text for t in play.turns))}
        written = {word for text in texts for word in tokens_of(text)}
        for play in sample:
            belief = Belief(lexicon, capacity)
            for turn in play.turns:
                belief.read(turn.command, turn.text)
                belief.set_goal(play.goal)
                nodes = {node.name: _descriptions(belief, node) for node in _arguments(belief)}
                chances.update(key for keys in nodes.values() for key in keys if turn.listed)
                filled = set()
                for command in turn.listed:
                    spans = [s for s in lexicon.parse(command, True).spans if s.is_argument]
                    spans = [
                        s for s in spans if {*s.name.split()} & written
                    ]  # Others are part of a template.
                    if any(span.name not in nodes for span in spans):
                        continue
                    cuts = [0, *(at for span in spans for at in (span.start, span.end)), None]
                    template = tuple(
                        command[a:b] for a, b in zip(cuts[::2], cuts[1::2], strict=True)
                    )
                    templates[template] = None
                    is_lower &= all(
                        command[s.start : s.end] == command[s.start : s.end].lower() for s in spans
                    )
                    filled |= {(template, slot, span.name) for slot, span in enumerate(spans)}
                for template, slot, name in filled:
                    for key in nodes[name]:
                        hits[key][template, slot] += 1
        ordered = sorted(templates)
        slots = [(template, slot) for template in ordered for slot in range(len(template) - 1)]
        overall = np.array([hits[""][slot] for slot in slots]) / max(chances[""], 1)
        rates = {
            key: ((np.array([hits[key][slot] for slot in slots]) + overall) / (count + 1))
            .round(5)
            .tolist()
            for key, count in sorted(chances.items())
        }
        return cls(ordered, rates, is_lower)

    def __call__(self, belief: Belief, most: int) -> list[str]:
        """The likeliest, in sorted order."""
        nodes = _arguments(belief) if self.rates else []
        table = np.array([self._rates(belief, node) for node in nodes])
        names = [node.spelling.lower() if self.is_lower else node.spelling for node in nodes]
        fillers: list[list[tuple[float, str]]] = []
        for column in table.T if nodes else ():
            best = np.argsort(-column, kind="stable")[: min(most, int((column >= _LEAST).sum()))]
            fillers.append([(column[at], names[at]) for at in best.tolist()])
        rated, slot = [], 0
        for pieces in self.templates:
            choices, slot = fillers[slot : slot + len(pieces) - 1], slot + len(pieces) - 1
            if len(choices) == len(pieces) - 1:
                widest = round((4 * most) ** (1 / max(len(choices), 1)))
                for picks in product(*(choice[:widest] for choice in choices)):
                    rate = 1.0
                    for pick in picks:
                        rate *= pick[0]
                    if rate >= _LEAST and len({name for _, name in picks}) == len(picks):
                        rated.append((-rate, pieces, picks))
        rated.sort()
        return sorted(
            {
                pieces[0]
                + "".join(name + piece for (_, name), piece in zip(picks, pieces[1:], strict=True))
                for _, pieces, picks in rated[:most]
            }
        ) or [""]

    def _rates(self, belief: Belief, node: Node) -> Array:
        """For each slot. The two descriptions count as independent evidence."""
        overall, mention, words = (
            self.rates.get(key, self.rates[""]) for key in _descriptions(belief, node)
        )
        return np.minimum(mention * words / np.maximum(overall, 1e-5), np.maximum(mention, words))  # type: ignore[no-any-return]


def _arguments(belief: Belief) -> list[Node]:
    return [node for node in belief.nodes.values() if node.is_argument and node.mentions]


def _descriptions(belief: Belief, node: Node) -> tuple[str, str, str]:
    last = max(node.mentions, key=lambda mention: mention.sentence.step)
    step = last.sentence.step
    age = "goal" if step == GOAL_STEP else min(belief.step - step, 2)
    words, number = split_name(node.name)
    return "", f"{age} {min(last.index, 1)} {last.parsed.opener}", f"{words} {number is None}"
