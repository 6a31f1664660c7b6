"""The places that a player has been in, and the commands that led from one to another."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from lit_rl.systems.general.lexicon import Lexicon, sentences_of


def places_told(lexicon: Lexicon, text: str) -> dict[str, str]:
    """For the opener of each sentence: the place that the text tells, if such sentences tell it."""
    found: dict[str, str] = {}
    for sentence in sentences_of(text):
        parsed = lexicon.parse(sentence, False)
        name = parsed.spans[0].name if parsed.spans else " ".join(parsed.form)
        found.setdefault(parsed.opener, name)
    return found


def first_steps(start: str, leads: Mapping[str, Mapping[str, str]]) -> dict[str, tuple[str, int]]:
    """For each node that `start` reaches: the first edge of a shortest path, and its length.

    >>> first_steps("a", {"a": {"up": "b"}, "b": {"on": "c", "down": "a"}})
    {'b': ('up', 1), 'c': ('up', 2)}
    """
    found, queue = {start: ("", 0)}, [start]
    for here in queue:
        first, distance = found[here]
        for edge, there in leads.get(here, {}).items():
            if there not in found:
                found[there] = first or edge, distance + 1
                queue.append(there)
    del found[start]
    return found


class PlaceMap:
    """Grows with each step. In a world without places, the player stays in one with no name.

    Attributes:
        leads: For each place, where each move from it leads.
        tried: For each place, how often each command was typed there.
        untried: For each place, the commands that were offered there and never typed there.
        visits: How often each place was entered.
    """

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.here = lexicon, ""
        self.leads: dict[str, dict[str, str]] = defaultdict(dict)
        self.tried: dict[str, Counter[str]] = defaultdict(Counter)
        self.untried: dict[str, list[str]] = {}
        self.visits = Counter[str]()

    def advance(self, command: str, text: str) -> None:
        here, opener = self.here, self.lexicon.place
        there = places_told(self.lexicon, text).get(opener, here) if opener else here
        self.tried[here][command] += 1
        if command in self.untried.get(here, ()):
            self.untried[here].remove(command)
        if there != here:
            self.here = there
            self.visits[there] += 1
            if here:
                self.leads[here][command] = there
                if back := self.lexicon.way_back(command):
                    self.leads[there].setdefault(back, here)

    def offer(self, commands: Iterable[str]) -> None:
        if self.here:
            tried, known = self.tried[self.here], self.leads[self.here]
            self.untried[self.here] = [c for c in commands if c not in tried and c not in known]

    def routes(self) -> dict[str, tuple[str, int]]:
        """For each other place that it knows a way to: the first move, and the distance."""
        return first_steps(self.here, self.leads)
