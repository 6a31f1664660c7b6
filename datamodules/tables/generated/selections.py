"""The rows that a question is about, and the phrases that pick them out."""

import operator
from collections.abc import Callable, Sequence
from datetime import date
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

from .columns import Column, Flag, Label, Measure, Ordered, Time
from .invention import World
from .words import Chooser, either, plural

C = TypeVar("C", bound=Column)
Needs = frozenset[str | Column]
"""The functions and the columns of the program that is meant."""

_ORDINALS = {2: "[second|second|2nd]", 3: "[third|third|3rd]", 4: "[fourth|4th]"}
_BOUNDS = {
    "filter_greater": (operator.gt, "[more than|more than|over|over|above|greater than|>] {}"),
    "filter_less": (operator.lt, "[less than|fewer than|under|under|below|<] {}"),
    "filter_ge": (operator.ge, "at least {}|at least {}|{} or [more|higher|above]|no less than {}"),
    "filter_le": (operator.le, "[at most|no more than|up to] {}|{} or [less|fewer|lower|under]"),
    "filter_eq": (operator.eq, "[exactly|exactly|just|only||] {}"),
}
_WHEN = {
    "filter_greater": "[after|after|later than] {}",
    "filter_less": "[before|before|earlier than|prior to] {}",
    "filter_ge": "since {}|in {} or later|[on|in] or after {}|from {} onwards",
    "filter_le": "in {} or earlier|[on|in] or before {}|[by|up to] {}",
}


class Unsuitable(Exception):
    """The draw gave no good question."""


class Selection(NamedTuple):
    rows: list[int]
    needs: Needs
    predicate: str
    adjective: str = ""
    """It can stand before the noun instead."""


class Scene:
    """Draws the parts of one question.

    Args:
        is_answerable: If not, it may draw on the hidden columns and the hidden row.
    """

    def __init__(self, rng: Chooser, world: World, is_answerable: bool) -> None:
        self.rng, self.world, self.key = rng, world, world.key
        hides_row = not is_answerable and rng.chance(0.3)
        self._free = [c for c in world.shown if c is not world.key]
        self._free += world.hidden * (not is_answerable and not hides_row)
        self._hidden_row, self.names_hidden_row = hides_row, False
        others = ["person"] * world.is_people + ["one", "item"]
        self.thing = rng.choice([world.thing] * 12 + others + [rng.invented()])
        self.things = "people" if self.thing == "person" else plural(self.thing)

    def column(self, *kinds: type[C]) -> C:
        """One that the question has not used yet."""
        if not (found := [column for column in self._free if isinstance(column, kinds)]):
            raise Unsuitable
        self._free.remove(column := self.rng.choice(found))
        return column

    def ordered(self) -> Ordered:
        if isinstance(self.key, Time) and self.rng.chance(0.15):
            return self.key
        return self.column(Measure, Time)

    def conditions(self, *weights: float) -> list[Selection]:
        """As many as is drawn by `weights`, which start at none."""
        count = self.rng.choices(range(len(weights)), weights)[0]
        makers = [self.in_group, self._bounded, self._flagged, self._timed]
        return [make() for make in self.rng.choices(makers, [5, 4, 2.5, 2], k=count)]

    def rows(self, conditions: Sequence[Selection], least: int = 1) -> list[int]:
        rows = [row for row in self.world.rows if all(row in c.rows for c in conditions)]
        if len(rows) < least:
            raise Unsuitable
        return rows

    def described(self, conditions: Sequence[Selection], noun: str = "", before: str = "") -> str:
        """As in `red cars with over 5 seats`."""
        rng, noun, after = self.rng, noun or self.things, []
        for condition in conditions:
            if condition.adjective and rng.chance(0.5):
                is_label = any(isinstance(need, Label) for need in condition.needs)
                stands_alone = is_label and noun == self.things and rng.chance(0.3)
                adjective = rng.say(condition.adjective)
                noun = plural(adjective) if stands_alone else f"{adjective} {noun}"
            else:
                after.append(_modifier(rng.say(condition.predicate)))
        return f"{before} {noun} {' [and||] '.join(after)}"

    def named(self) -> Selection:
        """One row. Its predicate is a noun phrase."""
        rng, key, thing = self.rng, self.key, self.thing
        row = len(self.world.rows) if self._hidden_row else rng.choice(self.world.rows)
        self.names_hidden_row |= self._hidden_row
        self._hidden_row, name = False, key.named(rng, key.values[row])
        if isinstance(key, Time):
            phrase = f"the {thing} [on|on|of|from] {name}|the {name} {thing}"
        elif isinstance(key, Label) and key.role == "code":
            phrase = f"{self.world.thing} [||number] {name}" + f"|{name}" * (not name.isdigit())
        else:
            name = name.split()[0] if self._is_known_by_first_word(name) else name
            phrase = f"{name}|{name}|{name}" + f"|the {name} [{thing}|]" * (
                not self.world.is_people
            )
        return Selection([row], frozenset([key]), rng.say(phrase))

    def extreme(self, rows: Sequence[int], place: int = 1) -> Selection:
        column, is_up = self.ordered(), self.rng.chance(0.6)
        ranked = sorted((column.values[row] for row in rows), reverse=is_up)
        if len(ranked) <= place or len({*ranked[: place + 1]}) <= place:
            raise Unsuitable
        names = ("argmin", "argmax") if place == 1 else ("nth_lowest", "nth_highest")
        nth, adjective = _ORDINALS.get(place, ""), column.adjective(is_up, 1)
        return Selection(
            [row for row in rows if column.values[row] == ranked[place - 1]],
            frozenset([column, names[is_up]]),
            column.extreme(is_up, nth),
            adjective and f"{nth} {adjective}",
        )

    def in_group(self, column: Label | None = None, form: str = "") -> Selection:
        """Its form is `is`, `not` or `or`."""
        rng, column = self.rng, column or self.column(Label)
        form = form or rng.choices(["is", "not", "or"], [16, 3, 1])[0]
        values = rng.sample(sorted({*column.values[:-1]}), 1 + (form == "or"))
        rows = self._where(column, lambda value: (value in values) != (form == "not"))
        label = " or ".join(values)
        predicate = rng.say(column.predicate(label))
        if form != "not":
            adjective = f"{label} [{column.noun}||||]" * (column.role != "code")
            return Selection(rows, frozenset([column]), predicate, adjective)
        other = either(
            *[negated(predicate)] * 4,
            f"HAVE a {column.noun} other than {label}",
            f"BE [outside|other than|excluding|except|apart from] {label}",
        )
        return Selection(rows, frozenset([column]), other, f"non-{label}" * rng.chance(0.2))

    def _flagged(self) -> Selection:
        column, wanted = self.column(Flag), self.rng.chance(0.55)
        predicate, adjective = self.rng.say(column.verb), column.nouns[0]
        if not wanted:
            adjective = adjective and f"[un|non-]{adjective}"
            predicate = either(*[negated(predicate)] * 4, adjective and f"BE [still|] {adjective}")
        needs: Needs = frozenset([column, "filter_yes" if wanted else "filter_no"])
        return Selection(self._where(column, wanted.__eq__), needs, predicate, adjective)

    def _bounded(self) -> Selection:
        rng, column = self.rng, self.column(Measure)
        values = sorted(column.values[:-1])
        if rng.chance(0.06):
            is_up, mean = rng.chance(0.6), fmean(values)
            rows = self._where(column, lambda value: value > mean if is_up else value < mean)
            side = "above" if is_up else "below"
            predicate = either(
                f"{column.comparative(is_up)} than [the|] average",
                f"HAVE [a {column.noun} {side} [the|] average|{side} average {column.noun}]",
            )
            return Selection(rows, frozenset([column, f"{side}_average"]), predicate)
        if 0 in values and column.counted and rng.chance(0.3):
            predicate = f"HAVE [no|no|zero] {column.counted}|DO not have any {column.counted}"
            predicate += f"|HAVE never [had|{column.verb}] [any|] {column.counted}"
            return Selection(
                self._where(column, (0.0).__eq__), frozenset([column]), f"[{predicate}]"
            )
        if rng.chance(0.15):
            low, high = sorted(self._round(value) for value in rng.sample(values, 2))
            bound = _range(column.cell(low), column.named(rng, high), low == high)
            rows = self._where(column, lambda value: low <= value <= high)
            return Selection(rows, frozenset([column, "filter_between"]), column.bounded(bound))
        name = rng.choices([*_BOUNDS], [8, 6, 3, 2, 1.5])[0]
        (relation, wording), limit = _BOUNDS[name], rng.choice(values)
        if name != "filter_eq":
            limit = self._round(limit if rng.chance(0.9) else values[-1] * 1.3)
        amount = column.named(rng, limit)
        predicate = column.bounded(rng.say(wording).format(amount))
        if name in ("filter_greater", "filter_less") and rng.chance(0.5):
            adjective = column.adjective(name == "filter_greater", 0)
            predicate = f"BE {adjective} than {amount}" if adjective else predicate
        rows = self._where(column, lambda value: relation(value, limit))
        return Selection(rows, frozenset([column, name]), predicate)

    def _timed(self) -> Selection:
        rng, column = self.rng, self.key if isinstance(self.key, Time) else self.column(Time)
        first, last = sorted(rng.sample(column.values[:-1], 2))
        part: Callable[[Any], Any] = lambda value: value  # noqa: E731
        spoken = [column.named(rng, value) for value in (first, last)]
        name = rng.choices(["", "filter_between", *_WHEN], [7, 2, 4, 4, 1.5, 0.7])[0]
        if isinstance(first, date) and (not name or rng.chance(0.5)):
            if len({value.year for value in column.values}) > 2:
                part, spoken = operator.attrgetter("year"), [str(first.year), str(last.year)]
            else:
                part = operator.attrgetter("year", "month")
                spoken = [rng.say(f"{day:%B} [{day.year}|]") for day in (first, last)]
        if name == "filter_between":
            rows = self._where(column, lambda value: part(first) <= part(value) <= part(last))
            when = _range(spoken[0], spoken[1], part(first) == part(last))
        else:
            relation, end = _BOUNDS[name or "filter_eq"][0], rng.randrange(2)
            rows = self._where(column, lambda v: relation(part(v), part((first, last)[end])))
            when = rng.say(_WHEN.get(name, "[in|in|in|during] {}")).format(spoken[end])
        return Selection(rows, frozenset(filter(None, [column, name])), column.happened(when))

    def _where(self, column: Column, holds: Callable[[Any], bool]) -> list[int]:
        return [row for row in self.world.rows if holds(column.values[row])]

    def _round(self, value: float) -> float:
        return float(f"{value:.{self.rng.choice([1, 2, 2])}g}")

    def _is_known_by_first_word(self, name: str) -> bool:
        firsts = [value.split()[0] for value in self.key.values]
        return self.world.is_people and firsts.count(name.split()[0]) == 1 and self.rng.chance(0.3)


def negated(predicate: str) -> str:
    verb, _, rest = predicate.partition(" ")
    if verb == "BE" or rest.startswith("been"):
        return f"{verb}[ not| not|n't] {rest}"
    if verb == "HAVE":
        return f"[DO[ not|n't] have {rest}|HAVE no {rest.removeprefix('a ')}]"
    return f"DO[ not|n't] {predicate}"


def inverted(subject: str, predicate: str) -> str:
    """A question for yes or no."""
    verb, _, rest = predicate.partition(" ")
    if verb.startswith(("BE", "DO")) or rest.startswith(("been", "never")):
        return f"{verb} {subject} {rest}"
    return f"DO {subject} {predicate.replace('HAVE', 'have')}"


def _modifier(predicate: str) -> str:
    verb, _, rest = predicate.partition(" ")
    if rest.startswith("no ") and verb == "HAVE" and "than" not in rest:
        return f"[with {rest}|without [a|] {rest[3:]}]"
    short = {
        "BE": rest,
        "HAVE": f"with {rest}" * (not rest.startswith(("been", "not", "never"))),
    }.get(verb, "")
    return either(short, short, short, f"[that|that|which] {predicate}")


def _range(low: str, high: str, is_empty: bool) -> str:
    if is_empty:
        raise Unsuitable
    return f"[between {low} and {high}|between {low} and {high}|from {low} to {high}]"
