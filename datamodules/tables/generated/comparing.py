"""Questions that compare two rows or groups, and those for yes or no."""

import re
from math import fsum
from typing import Any

from .asked import IN_ALL, WHAT, Asked, cells, needs_of, numeral
from .columns import Column, Label, Measure, Time
from .selections import Scene, Selection, Unsuitable, inverted
from .words import either


def choice(s: Scene) -> Asked:
    are_groups, is_up = s.rng.chance(0.2), s.rng.chance(0.65)
    key, first, second = _two(s, are_groups)
    a, b = first.predicate, second.predicate
    needs: list[str | Column] = [key]
    if are_groups and s.rng.chance(0.5):
        sizes, more = [len(first.rows), len(second.rows)], "more" if is_up else "fewer"
        predicate, name = f"HAVE {more} {s.things}", "mode" if is_up else "rarest"
        other = f"+BE there {more} [{a} or {b} {s.things}|{s.things} [in|from] {a} or {b}]"
    else:
        column = s.column(Measure) if are_groups else s.ordered()
        sizes, needs = _sizes(column, first, second), [key, column]
        predicate = s.rng.say(either(*[column.comparative(is_up)] * 5, column.extreme(is_up)))
        predicate += f" [{IN_ALL}|]" * are_groups
        name = (("argmin", "argmax"), ("lowest_sum", "highest_sum"))[are_groups][is_up]
        other = inverted(f"{a} or {b}", predicate)
    if sizes[0] == sizes[1]:
        raise Unsuitable
    which = f"[which|which|which {key.noun}|which one|{'who' if s.world.is_people else 'what'}]"
    grammar = either(
        *[f"{which} {predicate}[,|:] {a} or {b}"] * 3,
        f"[between|of|out of] {a} and {b}, {which} {predicate}",
        other,
    )
    winner = first if (sizes[0] > sizes[1]) == is_up else second
    return Asked(grammar, cells(key, winner.rows), frozenset([*needs, name]))


def difference(s: Scene) -> Asked:
    rng, are_groups = s.rng, s.rng.chance(0.25)
    if rng.chance(0.12):
        column = s.column(Measure)
        ends = f"{column.adjective(True, 1)} and [the|] {column.adjective(False, 1)}"
        grammar = either(
            f"{WHAT} the [difference|gap] between the highest and [the|] lowest {column.noun}",
            f"{WHAT} the [range|spread] of {column.noun}",
            f"{WHAT} the {column.noun} difference between the {ends} {s.thing}"
            * all(column.adjective(end, 1) for end in (True, False)),
        )
        values = column.values[:-1]
        return Asked(grammar, numeral(max(values) - min(values)), frozenset([column, "diff"]))
    key, first, second = _two(s, are_groups)
    a, b = first.predicate, second.predicate
    if are_groups and rng.chance(0.5):
        gap = len(first.rows) - len(second.rows)
        more = f"how many {'more' if gap > 0 else 'fewer'} {s.things}"
        grammar = f"{more} [DO {a} have than|BE [there|] [in|from|for] {a} than] {b}"
        return Asked(grammar, numeral(abs(gap)) * bool(gap), frozenset([key, "diff_count"]))
    if not are_groups and rng.chance(0.12):
        time = s.column(Time)
        if not isinstance(time.values[0], int):
            raise Unsuitable
        one, other = _sizes(time, first, second)
        grammar = either(
            f"how many years {time.adjective(one > other, 0)} BE {a} than {b}",
            f"how many years {'after' if one > other else 'before'} {b} BE {a} {time.verb}",
            f"how many years [apart BE|BE there between] {a} and {b} [{time.verb}|]",
        )
        return Asked(grammar, numeral(abs(one - other)), frozenset([key, time, "diff"]))
    column = s.column(Measure)
    one, other = _sizes(column, first, second)
    more, adjective = "more" if one > other else "[less|fewer]", column.adjective(one > other, 0)
    verb, than = column.verb, f"[than|than|compared to] {b}"
    grammar = either(
        f"{WHAT} the [difference in {column.noun}|{column.noun} [difference|gap]]"
        f" between {a} and {b}",
        column.counted and f"by how many {column.counted} DO {a} beat {b}" * (one > other),
        f"{WHAT} the difference between the {column.noun} of {a} and [that of|] {b}",
        f"[by|] how much {'higher' if one > other else 'lower'} BE {a}'s {column.noun} than {b}'s",
        *[column.counted and f"how many {more} {column.counted} DO {a} [have|{verb}] {than}"] * 4,
        *[adjective and f"[by|||] how much {adjective} BE {a} {than}"] * 3,
        *[verb and f"how much {more} DO {a} {verb} {than}" * (not column.counted)] * 2,
    )
    return Asked(grammar, numeral(abs(one - other)), frozenset([key, column, "diff"]))


def yes_or_no(s: Scene) -> Asked:
    rng = s.rng
    form = rng.choices(["holds", "any", "all", "compared", "extreme"], [6, 3, 1, 3, 1])[0]
    if form == "compared":
        are_groups, is_up = rng.chance(0.1), rng.chance(0.7)
        key, first, second = _two(s, are_groups)
        column = s.column(Measure) if are_groups else s.ordered()
        one, other = _sizes(column, first, second)
        predicate = f"{column.comparative(is_up)} {IN_ALL * are_groups} than"
        if isinstance(column, Time) and rng.chance(0.6):
            predicate = column.happened("after" if is_up else "before")
        grammar = f"{inverted(first.predicate, rng.say(predicate))} {second.predicate}"
        name = "is_greater" if is_up else "is_less"
        return Asked(grammar, _verdict((one > other) == is_up), frozenset([key, column, name]))
    if form == "extreme":
        subject, best = s.named(), s.extreme(s.world.rows)
        name = "is_highest" if "argmax" in best.needs else "is_lowest"
        grammar = inverted(subject.predicate, rng.say(f"{best.predicate} [{s.thing}|]"))
        needs = needs_of([subject, best], name) - {"argmax", "argmin"}
        return Asked(grammar, _verdict(subject.rows == best.rows), needs)
    if form == "holds":
        subject, (fact,) = s.named(), s.conditions(0, 1)
        predicate = rng.say(fact.predicate)
        if s.key in fact.needs or re.search(r"\b(not?|never)\b|n't|average", predicate):
            raise Unsuitable
        holds = subject.rows[0] in fact.rows
        return Asked(
            inverted(subject.predicate, predicate),
            _verdict(holds),
            needs_of([subject, fact], "exists"),
        )
    *earlier, last = conditions = s.conditions(0, 1, 2 * (form == "any"))
    rows, predicate = s.rows(conditions, 0), rng.say(last.predicate)
    if form == "all":
        grammar = inverted(f"[+all [the|] {s.things}|every {s.thing}]", predicate)
        return Asked(
            grammar, _verdict(len(rows) == len(s.world.rows)), needs_of(conditions, "is_all")
        )
    grammar = either(
        inverted(
            f"any [{s.described(earlier, s.thing)}|+of the {s.described(earlier)}]", predicate
        ),
        f"[BE there [a|any] {s.described(conditions, s.thing)}"
        f"|+BE there any {s.described(conditions)}]",
    )
    return Asked(grammar, _verdict(rows), needs_of(conditions, "exists"))


def _two(s: Scene, are_groups: bool) -> tuple[Column, Selection, Selection]:
    """Two named rows, or two groups. Their predicates are noun phrases."""
    column = s.column(Label) if are_groups else s.key
    if isinstance(column, Label) and are_groups:
        prefix = f"{column.nouns[0]} " * (column.role == "code")
        pair = [s.in_group(column, "is") for _ in range(2)]
        first, second = (p._replace(predicate=prefix + column.values[p.rows[0]]) for p in pair)
    else:
        first, second = s.named(), s.named()
    if first.rows == second.rows:
        raise Unsuitable
    return column, first, second


def _sizes(column: Column, *selections: Selection) -> list[Any]:
    values = ([column.values[row] for row in selection.rows] for selection in selections)
    sizes = [round(fsum(some), 9) if isinstance(column, Measure) else some[0] for some in values]
    if sizes[0] == sizes[1]:
        raise Unsuitable
    return sizes


def _verdict(holds: object) -> list[str]:
    return ["yes" if holds else "no"]
