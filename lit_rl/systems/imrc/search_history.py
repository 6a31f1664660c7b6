"""What a search has shown so far, pieced together from its commands and their replies."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

from lit_rl.text.commands import FIND, NEXT, PREVIOUS
from lit_rl.text.prose import stem, words

_BACK = {NEXT: PREVIOUS, PREVIOUS: NEXT}


@lru_cache(maxsize=1 << 12)
def tokens_of(sentence: str) -> frozenset[str]:
    return frozenset(words(sentence).folded)


@lru_cache(maxsize=1 << 12)
def stems_of(sentence: str) -> frozenset[str]:
    return frozenset(map(stem, words(sentence).folded))


class History:
    """Sentences are numbered as they are first seen. Nothing tells their true places.

    Attributes:
        sentences: Their texts.
        memory: Those on show.
        here: The current one. If a move leaves a larger memory as it was, this is a guess.
        led: Where a command has led from a sentence, or must lead since its opposite led there.
        typed: How often each command was typed.
        fruitful: How often it showed a new sentence.
        spent: The commands whose latest use showed none.
    """

    def __init__(self, trail: Iterable[tuple[str, str]]) -> None:
        numbers: dict[str, int] = {}
        self.memory: list[int] = []
        self.here = 0
        self.led: dict[tuple[int, str], int] = {}
        self.typed: dict[str, int] = defaultdict(int)
        self.fruitful: dict[str, int] = defaultdict(int)
        self.spent: set[str] = set()
        for command, text in trail:
            known, origin = len(numbers), self.here
            memory = [numbers.setdefault(line, len(numbers)) for line in text.split("\n")]
            certain = memory != self.memory or len(memory) == 1
            self.here = memory[-1] if certain else self._guess(command, list(numbers))
            self.memory = memory
            self.led[origin, command] = self.here
            if command in _BACK and certain:
                self.led[self.here, _BACK[command]] = origin
            self.typed[command] += 1
            self.fruitful[command] += len(numbers) > known
            (self.spent.discard if len(numbers) > known else self.spent.add)(command)
        self.sentences = list(numbers)

    def walk(self, move: str) -> list[int]:
        """The sentences that `move` is known to pass, typed again and again."""
        passed, at = [self.here], self.led.get((self.here, move))
        while at is not None and at not in passed:
            passed.append(at)
            at = self.led.get((at, move))
        return passed[1:]

    def way_to(self, goal: int, commands: Sequence[str]) -> str | None:
        """The surest of the commands to lead to that sentence. Searches come the rarest first."""

        def holders(command: str) -> list[int]:
            word = command.removeprefix(f"{FIND} ")
            return [at for at, text in enumerate(self.sentences) if word in tokens_of(text)]

        known = (command for command in commands if self.led.get((self.here, command)) == goal)
        searches = [c for c in commands if c.startswith(FIND) and goal in holders(c)]
        walks = (move for move in commands if move in _BACK and goal in self.walk(move))
        return next(chain(known, sorted(searches, key=lambda c: len(holders(c))), walks), None)

    def may_show_more(self, command: str) -> bool:
        """Whether a move or a search can lead to a sentence that has not been seen."""
        is_spent = command in self.spent and command not in _BACK
        return not is_spent and (self.here, command) not in self.led

    def _guess(self, command: str, sentences: list[str]) -> int:
        """The move stayed within the memory."""
        if (self.here, command) in self.led:
            return self.led[self.here, command]
        at = self.memory.index(self.here) if self.here in self.memory else 0
        others = self.memory[at + 1 :] + self.memory[:at]
        verb, _, word = command.partition(" ")
        if verb == FIND:
            others = [other for other in others if word in tokens_of(sentences[other])]
        return [*others, self.here][-2 if verb == PREVIOUS and others else 0]
