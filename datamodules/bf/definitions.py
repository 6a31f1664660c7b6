"""What each built-in task asks: how an input is drawn, and what its output must be."""

from collections.abc import Callable
from itertools import chain, groupby, takewhile
from math import isqrt
from typing import NamedTuple

import numpy as np

Items = list[int]


class Draw:
    """The random parts of one input. `size` is drawn from the task's range of lengths."""

    def __init__(self, rng: np.random.Generator, lengths: tuple[int, int], limit: int) -> None:
        self._rng, self._lengths, self.limit = rng, lengths, limit

    def between(self, low: int, high: int) -> int:
        return low + int(self._rng.random() * (high - low + 1))

    def size(self) -> int:
        return self.between(*self._lengths)

    def items(self, count: int | None = None, low: int = 1) -> Items:
        """From 1 upwards, since a program takes 0 for the end."""
        count = self.size() if count is None else count
        return [self.between(min(low, self.limit - 1), self.limit - 1) for _ in range(count)]

    def shuffled(self, items: Items) -> Items:
        return [items[place] for place in self._rng.permutation(len(items))]


class Definition(NamedTuple):
    about: str
    solve: Callable[[Items, int], Items]
    """From an input and the base to the target."""
    draw: Callable[[Draw], Items] = Draw.items
    lengths: tuple[int, int] | None = (1, 6)
    """None if its inputs have no length to vary."""
    base: int = 256
    cases: int = 16
    limit: int = 0
    """If given, values stay below it as well as below the base."""


def _text(x: Items) -> Items:
    return list(takewhile(bool, x))


def _runs(x: Items) -> list[Items]:
    """Split at each 0."""
    ends = [place for place, value in enumerate(x) if not value]
    return [x[start + 1 : end] for start, end in zip([-1, *ends], ends, strict=False)]


def _on_text(solve: Callable[[Items], Items]) -> Callable[[Items, int], Items]:
    return lambda x, _: solve(_text(x))


def _ended(draw: Callable[[Draw], Items]) -> Callable[[Draw], Items]:
    return lambda d: [*draw(d), 0]


def _with_one_mark(d: Draw) -> Items:
    return d.shuffled([1, *d.items(d.size() - 1, low=2)])


def _with_marks(d: Draw, mark: int = 1) -> Items:
    size = d.size()
    marks = d.between(0, size)
    return d.shuffled([mark] * marks + d.items(size - marks))


def _riffle(x: Items) -> Items:
    return [*chain(*zip(x[::-1], x, strict=True))][: len(x)] + [0] * (len(x) % 2)


def _numbered_runs(d: Draw) -> Items:
    runs = [[*d.items(d.between(0, 3)), 0] for _ in range(d.size())]
    return [d.between(1, len(runs)), *chain(*runs)]


def _slice_of(d: Draw) -> Items:
    x = d.items()
    start = d.between(0, len(x) - 1)
    return [start, d.between(0, len(x) - start), *x, 0]


def _repeats(d: Draw) -> Items:
    values = d.shuffled(list(range(1, d.limit)))[: d.size()]
    return [*chain(*([value] * d.between(1, 4) for value in values)), 0]


def _two_with_a_prefix(d: Draw) -> Items:
    shared = d.items()
    return [*shared, *d.items(d.between(1, 3)), 0, *shared, *d.items(d.between(1, 3)), 0]


def _prefix(x: Items, _: int) -> Items:
    pairs = zip(*_runs(x), strict=False)
    return [*(a for a, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)), 0]


def _perhaps_one_two(d: Draw) -> Items:
    """Half hold the pair, and many of the others a part of it."""
    x = [d.between(1, 2) if d.between(0, 3) == 0 else value for value in d.items()]
    if len(x) > 1 and d.between(0, 1):
        start = d.between(0, len(x) - 2)
        x[start : start + 2] = 1, 2
    return [*x, 0]


def _target_and_items(d: Draw) -> Items:
    target = d.between(1, min(5, d.limit - 1))
    return [target, *_with_marks(d, target), 0]


def _index_and_items(d: Draw) -> Items:
    x = d.items()
    return [d.between(0, len(x) - 1), *x, 0]


def _fibonacci(x: Items, base: int) -> Items:
    a, b = 0, 1
    for _ in range(x[0]):
        a, b = b, (a + b) % base
    return [a, b]


def _in_threes(x: Items) -> Items:
    return [*chain(*([27, *x[start : start + 3]] for start in range(0, len(x), 3)))][1:]


def _quoted(d: Draw) -> Items:
    before, inside, after = ([d.between(97, 122) for _ in range(d.size())] for _ in range(3))
    return [*before, 34, *inside, 34, *after]


def _route(d: Draw) -> Items:
    """Half are closed."""
    moves = [d.between(1, 4) for _ in range(d.size())]
    if d.between(0, 1):
        out = moves[: len(moves) // 2]
        moves = d.shuffled([*out, *((move + 1) % 4 + 1 for move in out)])
    return [*moves, 0]


def _factors(d: Draw) -> Items:
    """Their product is below the base."""
    small = d.between(1, isqrt(d.limit - 1))
    return d.shuffled([small, d.between(small, (d.limit - 1) // small)])


def _logic(x: Items, _: int) -> Items:
    a, b, c = x
    return [int((a and not c) or (not b and not c) or (not a and b and c))]


_REVERSE = Definition("Reverse the input, then write 0.", _on_text(lambda x: [*x[::-1], 0]))
_REMOVE = Definition(
    "Write the input without its 1, then 0.",
    _on_text(lambda x: [*x[: x.index(1)], *x[x.index(1) + 1 :], 0]),
    _with_one_mark,
)

PAPER = {
    "reverse": _REVERSE,
    "remove-char": _REMOVE,
    "count-char": Definition(
        "Count the 1s.", _on_text(lambda x: [x.count(1)]), _with_marks, (2, 6), base=27
    ),
    "add": Definition(
        "Add two values, then write 0.",
        lambda x, base: [sum(x) % base, 0],
        lambda d: [value * bool(d.between(0, 7)) for value in d.items(2)],
        None,
        cases=9,
    ),
    "bool-logic": Definition(
        "Of x, y, z: (x and not z) or (not y and not z) or (not x and y and z).",
        _logic,
        lambda d: [d.between(0, 1) for _ in range(3)],
        None,
        base=2,
        cases=8,
    ),
    "print-hello": Definition(
        "Write HELLO, with A as 1.", lambda *_: [8, 5, 12, 12, 15], lambda _: [], None, 27, 1
    ),
    "echo-twice": Definition("Write the input and 0, twice.", _on_text(lambda x: [*x, 0] * 2)),
    "echo-thrice": Definition(
        "Write the input and 0, three times.", _on_text(lambda x: [*x, 0] * 3)
    ),
    "copy-reverse": Definition(
        "Write the input, its reverse and the input, each with a 0.",
        _on_text(lambda x: [*x, 0, *x[::-1], 0, *x, 0]),
    ),
    "zero-cascade": Definition(
        "Write the k-th item with k - 1 zeros after it.",
        _on_text(lambda x: [*chain(*([value] + [0] * k for k, value in enumerate(x)))]),
    ),
    "cascade": Definition(
        "Write the k-th item k times, then 0.",
        _on_text(lambda x: [*chain(*([value] * k for k, value in enumerate(x, 1))), 0]),
        limit=20,
    ),
    "shift-left": Definition(
        "Move the first item to the end, then write 0.", _on_text(lambda x: [*x[1:], *x[:1], 0])
    ),
    "shift-right": Definition(
        "Move the last item to the front, then write 0.", _on_text(lambda x: [*x[-1:], *x[:-1], 0])
    ),
    "riffle": Definition(
        "Write the last item, the first, the last but one and so on; 0 after an odd number.",
        _on_text(_riffle),
        lengths=(1, 8),
        limit=20,
    ),
    "unriffle": Definition(
        "Write the items at odd indices, those at even ones reversed, then 0.",
        _on_text(lambda x: [*x[1::2], *x[::2][::-1], 0]),
        lengths=(1, 8),
        limit=20,
    ),
    "middle-char": Definition(
        "Write the middle item, or 0 if there is none.",
        _on_text(lambda x: [x[len(x) // 2] if len(x) % 2 else 0]),
        lengths=(1, 10),
    ),
    "remove-last": Definition(
        "Write all but the last item, then 0.", _on_text(lambda x: [*x[:-1], 0]), limit=20
    ),
    "remove-last-two": Definition(
        "Write all but the last two items, then 0.", _on_text(lambda x: [*x[:-2], 0]), limit=10
    ),
    "echo-alternating": Definition(
        "Write the items at even indices, those at odd ones, then 0.",
        _on_text(lambda x: [*x[::2], *x[1::2], 0]),
        lengths=(1, 8),
        limit=20,
    ),
    "echo-half": Definition(
        "Write the first half, then 0.",
        _on_text(lambda x: [*x[: len(x) // 2], 0]),
        lengths=(1, 9),
        limit=20,
    ),
    "length": Definition("Count the items.", _on_text(lambda x: [len(x)]), lengths=(1, 14)),
    "echo-second-seq": Definition(
        "Of two lists that end in 0, write the second.",
        lambda x, _: [*_runs(x)[1], 0],
        lambda d: [*d.items(), 0, *d.items(), 0],
        (1, 5),
    ),
    "echo-nth-seq": Definition(
        "Given n and lists that end in 0, write the n-th.",
        lambda x, _: [*_runs(x[1:])[x[0] - 1], 0],
        _numbered_runs,
    ),
    "substring": Definition(
        "Given i, n and a list, write n items from index i.",
        lambda x, _: x[2:][x[0] : x[0] + x[1]],
        _slice_of,
        (2, 15),
    ),
    "divide-2": Definition(
        "Halve a value, rounding down.", lambda x, _: [x[0] // 2], lambda d: d.items(1), None
    ),
    "dedup": Definition(
        "Merge adjacent repeats, then write 0.",
        _on_text(lambda x: [*(value for value, _ in groupby(x)), 0]),
        _repeats,
        (1, 4),
        limit=7,
    ),
}

TUNING = {
    "reverse-tune": _REVERSE._replace(draw=_ended(Draw.items), lengths=(1, 5), cases=5, limit=16),
    "remove-char-tune": _REMOVE._replace(
        draw=_ended(_with_one_mark), lengths=(1, 5), base=27, cases=8
    ),
}

EXTRA = {
    "print": Definition("Write 1 to 5.", lambda *_: [1, 2, 3, 4, 5], lambda _: [], None, cases=1),
    "echo": Definition(
        "Write the input, with its 0.", lambda x, _: x, _ended(Draw.items), (1, 5), 27, 25
    ),
    "prefix": Definition(
        "Write how two lists that end in 0 both begin, then 0.",
        _prefix,
        _two_with_a_prefix,
        (1, 5),
        base=27,
        cases=5,
    ),
    "find": Definition(
        "Write 1 if a 2 directly follows a 1, or else 0.",
        lambda x, _: [int(any(x[at : at + 2] == [1, 2] for at in range(len(x))))],
        _perhaps_one_two,
        (3, 5),
        base=27,
        cases=12,
    ),
    "sort3": Definition(
        "Sort three values.", lambda x, _: sorted(x), lambda d: d.items(3, low=0), None, 27, 150
    ),
    "remove-target-char": Definition(
        "Given a value and a list, write the list without that value.",
        lambda x, _: [value for value in x[1:] if value != x[0]],
        _target_and_items,
        (2, 6),
    ),
    "list-index": Definition(
        "Given i and a list, write the item at index i.",
        lambda x, _: [x[1 + x[0]]],
        _index_and_items,
        (1, 15),
    ),
    "fib": Definition(
        "Given n, write the n-th Fibonacci number and the next.",
        _fibonacci,
        lambda d: [d.size()],
        (0, 20),
        cases=14,
    ),
    "count-down": Definition(
        "Count from n down to 1, with a 0 after each.",
        lambda x, _: [*chain(*((n, 0) for n in range(x[0], 0, -1)))],
        lambda d: [d.size()],
        (1, 20),
        cases=6,
    ),
    "split": Definition(
        "Write 27 between groups of three.",
        _on_text(_in_threes),
        Draw.items,
        (3, 9),
        cases=5,
        limit=27,
    ),
    "trim-left": Definition(
        "Drop all that comes before the first quote mark, 34.",
        lambda x, _: x[x.index(34) :],
        _quoted,
        (1, 8),
        cases=5,
    ),
    "circle-route": Definition(
        "Write 1 if the moves (up 1, right 2, down 3, left 4) end where they began, or else 0.",
        lambda x, _: [int(x.count(1) == x.count(3) and x.count(2) == x.count(4))],
        _route,
        (0, 32),
        cases=109,
    ),
    "multiply": Definition(
        "Multiply two values.", lambda x, base: [x[0] * x[1] % base], _factors, None, cases=100
    ),
    "divmod": Definition(
        "Divide two values: the quotient, then the remainder.",
        lambda x, _: list(divmod(x[0], x[1])),
        lambda d: d.items(2),
        None,
        cases=100,
    ),
}

DEFINITIONS = PAPER | TUNING | EXTRA
