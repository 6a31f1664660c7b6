"""Questions for rows, and for their cells."""

from collections.abc import Sequence

from .asked import LIST, Asked, cells, needs_of
from .columns import Column, Label, Measure, Time
from .selections import Scene, Selection, Unsuitable
from .words import either

_NUMBERS = {2: "[2|two]", 3: "[3|three]", 4: "[4|four]", 5: "[5|five]"}


def lookup(s: Scene) -> Asked:
    if s.rng.chance(0.12):
        conditions = [s.in_group(form="is"), *s.conditions(1, 1)]
        if len(rows := s.rows(conditions)) > 1:
            raise Unsuitable
        subject = Selection(rows, needs_of(conditions), f"the {s.described(conditions, s.thing)}")
    else:
        subject = s.named()
    column = s.column(Measure, Label, Time)
    grammar = column.questions(subject.predicate)
    return Asked(grammar, cells(column, subject.rows), needs_of([subject], column, "hop"))


def extreme(s: Scene, place: int = 1) -> Asked:
    conditions = s.conditions(6, 3.5, 0.5 * (place == 1))
    best = s.extreme(s.rows(conditions), place)
    if s.rng.chance(0.22):
        column: Column = s.column(Measure, Label, Time)
        grammar = column.questions(_superlative(s, conditions, best))
    elif s.rng.chance(0.25):
        column, start = s.key, "when BE" if isinstance(s.key, Time) else "[what BE|which BE|name|]"
        start = "who BE" if s.world.is_people else start
        grammar = f"{start} {_superlative(s, conditions, best)}"
    elif conditions and s.rng.chance(0.3):
        column, start = _which(s, [], False)
        grammar = f"{start} {best.predicate} [among|of|out of] the {s.described(conditions)}"
    else:
        column, start = _which(s, conditions, False)
        grammar = f"{start} {best.predicate}"
    return Asked(grammar, cells(column, best.rows), needs_of([*conditions, best], column, "hop"))


def nth(s: Scene) -> Asked:
    return extreme(s, s.rng.choice([2, 2, 2, 3, 3, 4]))


def top(s: Scene) -> Asked:
    conditions, count, is_up = (
        s.conditions(5, 1),
        s.rng.choice([2, 3, 3, 3, 4, 5]),
        s.rng.chance(0.7),
    )
    column, number = s.ordered(), _NUMBERS[count]
    rows = sorted(s.rows(conditions, count + 1), key=column.values.__getitem__, reverse=is_up)
    if column.values[rows[count - 1]] == column.values[rows[count]]:
        raise Unsuitable
    scope, adjective = s.described(conditions), column.adjective(is_up, 1)
    start, end = f"[what BE|which BE|{LIST}|]", "top" if is_up else "bottom"
    most = Selection([], frozenset(), column.extreme(is_up))
    grammar = "+" + either(
        f"{start} the {end} {number} {scope} [by|by|in terms of|for] {column.noun}"
        * isinstance(column, Measure),
        *[adjective and f"{start} the [top||] {number} {adjective} {scope}"] * 2,
        f"which {number} {scope} {most.predicate}",
        f"{start} the {s.described([*conditions, most], before=number)}",
    )
    return Asked(grammar, cells(s.key, rows[:count]), needs_of(conditions, column, s.key, end))


def listing(s: Scene) -> Asked:
    *earlier, last = conditions = s.conditions(0, 6, 4)
    rows = s.rows(conditions)
    if len(rows) > 8 or len(rows) == len(s.world.rows):
        raise Unsuitable
    if s.rng.chance(0.25) and not isinstance(s.key, Time):
        column, grammar = s.key, f"+[{LIST}|what BE|] [the|all|all the] {s.described(conditions)}"
    elif earlier and s.rng.chance(0.4):
        column, start = _which(s, [], True)
        grammar = f"{start} {earlier[0].predicate} [and|and|but] {last.predicate}"
    else:
        column, start = _which(s, earlier, len(rows) > 1 or s.rng.chance(0.5))
        grammar = f"{start} {last.predicate}"
    return Asked(grammar, cells(column, rows), needs_of(conditions, column, "hop"))


def _which(s: Scene, conditions: Sequence[Selection], is_plural: bool) -> tuple[Column, str]:
    """The column that is asked for, and the start of the question."""
    rng, noun, mark = s.rng, s.things if is_plural else s.thing, "+" * is_plural
    if rng.chance(0.45 if isinstance(s.key, Time) else 0.08):
        group = s.column(Label)
        scope = s.described(conditions, group.plural if is_plural else group.noun)
        who = "who" * (group.role == "agent" and not conditions)
        return group, mark + either(f"[which|what] {scope}", who)
    if isinstance(s.key, Time):
        days = "[dates|days]" if is_plural else "[date|day]"
        if not conditions:
            return s.key, f"{mark}[[on|] [which|what] {days}|which {noun}]"
        scope = s.described(conditions, noun)
        return s.key, f"{mark}[[on|] [which|what] {days}|when] [BE|DO] [the|a] {scope}"
    starts = [f"[which|which|what] {s.described(conditions, noun)}"] * 4
    if s.world.is_people and (who := s.described(conditions, "who").strip()).startswith("who"):
        starts += [who] * 3
    if conditions:
        starts.append(f"[among|of|out of] the {s.described(conditions)}, which [one|]")
    return s.key, mark + either(*starts)


def _superlative(s: Scene, conditions: Sequence[Selection], best: Selection) -> str:
    """A noun phrase."""
    if best.adjective and s.rng.chance(0.7):
        return f"the {s.described(conditions, s.thing, best.adjective)}"
    return f"the {s.described([*conditions, best._replace(adjective='')], s.thing)}"
