"""A question's true answer, and the enumerated programs that give it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import isclose

from lit_rl.text.answers import TOLERANCE, Item, distinct_items, items_match, read_item

from .everyday_functions import BEST_GROUPS, EACH_GROUP, VERDICTS
from .functions import LISTED_ROWS
from .language import BUILTINS, TOKEN
from .quantities import canonical, plain_number, spell
from .search import Chain, Enumerator, Operation
from .views import View


class Goal:
    """No answer matches an empty one.

    Args:
        canonical_texts: The official forms of `texts`. By default they are found by rule.
        is_ordered: WikiSQL's matching: equal lists, whatever their case and numbers' spelling.
    """

    def __init__(
        self,
        texts: Sequence[str],
        canonical_texts: Sequence[str] | None = None,
        is_ordered: bool = False,
    ) -> None:
        self.texts, self.is_ordered = tuple(texts), is_ordered
        self._canonical = canonical_texts

    @property
    def items(self) -> list[Item]:
        return _items(self.texts, self._canonical and tuple(self._canonical))

    def matches(self, answer: Sequence[str]) -> bool:
        if not answer or not self.texts:
            return False
        if self.is_ordered:
            return len(answer) == len(self.texts) and all(map(_are_equal, answer, self.texts))
        return items_match(distinct_items(answer), self.items)


def rewarded(search: Enumerator, goal: Goal) -> Iterator[tuple[Operation, ...]]:
    """Shortest first."""
    items, views = goal.items, search.problem.table.views
    number = items[0].number if len(items) == 1 else None
    holding = {
        token: view.where(flags)
        for token, view in enumerate(views, search.problem.first_view)
        if any(flags := _holding(view, items))
    }

    def is_right(chain: Chain, step: Operation) -> bool:
        if step.function == TOKEN["hop"]:
            present = chain.rows & search.problem.view(step.column).present
            if present & ~holding[step.column]:
                return False
        elif BUILTINS[step.function] in LISTED_ROWS:
            if not chain.rows & holding[step.column]:
                return False
        elif step.function == TOKEN["count"] and chain.rows.bit_count() != number:
            return False
        if not (arguments := search.arguments(chain, step)):
            return False
        result = search.run(step, arguments)
        is_number = result.kind == "num" and isinstance(result.items[0], float)
        if is_number and abs(result.items[0] - number) > 2 * TOLERANCE:
            return False
        return goal.matches(result.texts)

    def may_be_right(step: Operation) -> bool:
        name = BUILTINS[step.function]
        if name in LISTED_ROWS or name in BEST_GROUPS:
            return step.column in holding
        if name in VERDICTS:
            return [item.text for item in items] in (["yes"], ["no"])
        return len(items) > 1 if name in EACH_GROUP else number is not None

    endings, differences = (
        [*filter(may_be_right, s)] for s in (search.endings, search.differences)
    )
    by_rows: dict[int, list[Operation]] = {}
    for chain in search.chains if endings else ():
        if chain.rows not in by_rows:
            by_rows[chain.rows] = [step for step in endings if is_right(chain, step)]
        yield from ((*chain.steps, step) for step in by_rows[chain.rows])
    for chain in search.pairs if differences else ():
        yield from ((*chain.steps, step) for step in differences if is_right(chain, step))


def _holding(view: View, items: Sequence[Item]) -> list[bool]:
    """Whether each distinct value matches some item."""
    texts, numbers = {item.text for item in items}, {item.number for item in items} - {None}
    dates = {item.date for item in items} - {None}
    return [c.text in texts or c.number in numbers or c.date in dates for c in _cell_items(view)]


@lru_cache(maxsize=1 << 15)
def _cell_items(view: View) -> list[Item]:
    return [read_item(spell(value)) for value in view.distinct]


@lru_cache(maxsize=1 << 12)
def _items(texts: tuple[str, ...], canonical_texts: tuple[str, ...] | None) -> list[Item]:
    return distinct_items(texts, canonical_texts or [*map(canonical, texts)])


def _are_equal(first: str, second: str) -> bool:
    if first.strip().lower() == second.strip().lower():
        return True
    one, other = plain_number(first), plain_number(second)
    return one is not None and other is not None and isclose(one, other, abs_tol=TOLERANCE)
