"""Questions that count rows, add them up or group them."""

from collections import defaultdict
from math import fsum
from statistics import fmean, median
from typing import Any

from ..quantities import spell
from .asked import AVERAGE, IN_ALL, LIST, WHAT, Asked, cells, needs_of, numeral
from .columns import Label, Measure, Time
from .selections import Scene, Unsuitable
from .words import either


def done_by(s: Scene) -> Asked:
    """The group is the subject, as in `How many books did Ada write?`."""
    group = s.column(Label)
    conditions, member = s.conditions(3, 1), s.in_group(group, "is")
    rows, name = s.rows([member, *conditions]), group.values[member.rows[0]]
    does = f"DO [{name}|{name}|the {name} {group.noun}] [have|{group.verb}|{group.verb}]"
    does = f"DO {group.noun} {name} have" if group.role == "code" else does
    needs, scope = needs_of([member, *conditions]), s.described(conditions)
    if s.rng.chance(0.65) or isinstance(s.key, Time):
        scope = scope if conditions else f"[{scope}|{scope}|times]"
        return Asked(f"how many {scope} {does}", numeral(len(rows)), needs | {"count"})
    return Asked(f"[which|what] {scope} {does}", cells(s.key, rows), needs | {s.key, "hop"})


def count(s: Scene) -> Asked:
    conditions = s.conditions(0.6, 6, 3.5)
    scope = s.described(conditions)
    grammar = either(
        f"how many {scope} [BE there|BE there|BE listed|BE in the table|DO we have|] [in total|||]",
        f"[count [the|]|[what is the|] [total||] number of] {scope}",
    )
    if conditions and s.rng.chance(0.7):
        *earlier, last = conditions
        grammar = either(
            *[f"how many [of the||||] {s.described(earlier)} {last.predicate}"] * 4,
            f"how many [{s.things}|] {' and '.join(c.predicate for c in conditions)}",
        )
    return Asked(f"+{grammar}", numeral(len(s.rows(conditions, 0))), needs_of(conditions, "count"))


def aggregate(s: Scene) -> Asked:
    rng, column, conditions = s.rng, s.column(Measure), s.conditions(3, 6, 1)
    name = rng.choices(["sum", "average", "median", "maximum", "minimum"], [9, 6, 2, 1.5, 1])[0]
    values = [column.values[row] for row in s.rows(conditions, 2)]
    subject, noun = f"[the|the|all|all the|] {s.described(conditions)}", column.noun
    if len(conditions) == 1 and conditions[0].adjective and rng.chance(0.4):
        is_label = any(isinstance(need, Label) for need in conditions[0].needs)
        subject = conditions[0].adjective if is_label else subject
    scope = f"[of|for|for|in|across|from] {subject}" if conditions or rng.chance(0.5) else ""
    word = {
        "sum": "[total|total|total|total|combined|overall|sum of [the|all|]]",
        "average": AVERAGE,
        "median": "median",
        "maximum": f"[highest|maximum|max|largest|{column.adjective(True, 1) or 'top'}]",
        "minimum": f"[lowest|minimum|smallest|{column.adjective(False, 1) or 'min'}]",
    }[name]
    grammars = [f"[{WHAT} the|{WHAT} the|] {word} {noun} {scope}"] * 2
    amounts = column.amounts(subject)
    if name == "sum":
        grammars += [f"{amounts} [{IN_ALL}|{IN_ALL}|]"] * 2
        grammars.append(f"[add up|sum|total] the {noun} {scope}")
        if column.counted:
            done = f"[BE there|BE {column.verb}|BE {column.verb}|]"
            grammars += [f"+how many {column.counted} {done} {scope} [{IN_ALL}|{IN_ALL}|]"] * 2
    elif name == "average":
        asked = column.questions(f"a {s.described(conditions, s.thing)}")
        grammars.append(f"[on average, {amounts}|{amounts} on average|{asked} on average]")
    run: Any = {"sum": fsum, "average": fmean, "median": median, "maximum": max, "minimum": min}
    return Asked(either(*grammars), numeral(run[name](values)), needs_of(conditions, column, name))


def grouped(s: Scene) -> Asked:
    rng, group, conditions = s.rng, s.column(Label), s.conditions(6, 1)
    name = rng.choices(["sum", "average", "count"], [5, 3, 4])[0]
    column = group if name == "count" else s.column(Measure)
    members = defaultdict(list)
    for row in s.rows(conditions, 4):
        members[group.values[row]].append(column.values[row])
    run: Any = {"sum": fsum, "average": fmean, "count": len}[name]
    sizes = {label: round(run(values), 9) for label, values in members.items()}
    needs, things, noun = needs_of(conditions, group, column), s.described(conditions), group.noun
    scope = f"[for|among|across] the {things}" * bool(conditions)
    word = "total" if name == "sum" else AVERAGE
    if len(sizes) < 2:
        raise Unsuitable
    if rng.chance(0.15):
        each = f"[per|by|for each|in each|for every] {noun}"
        grammar = f"[{WHAT} the|show the|] {word} {column.noun} {each} {scope}"
        if name == "count":
            grammar = f"[how many {things} [BE there|BE|]|[count|number of] {things}] {each}"
        answer = [f"{label}: {spell(float(size))}" for label, size in sizes.items()]
        return Asked(grammar, answer, needs | {f"{name}_by"})
    is_up = rng.chance(0.72)
    best = [label for label in sizes if sizes[label] == (max if is_up else min)(sizes.values())]
    which = either(*[f"[which|which|what] {noun}"] * 3, "who" * (group.role == "agent"))
    most, high = ("most", "[highest|highest|largest]") if is_up else ("[fewest|least]", "lowest")
    if isinstance(column, Measure):
        overall, predicate = IN_ALL if name == "sum" else "on average", column.extreme(is_up)
        grammar = either(
            f"{which} HAVE the {high} {word} {column.noun} {scope}",
            *[f"{which} {predicate} {overall} {scope}"] * 2,
            f"{overall}, {which} {predicate} {scope}",
            column.counted
            and f"{which} HAVE the {most} {column.counted} {scope}" * (name == "sum"),
        )
        name = f"{'highest' if is_up else 'lowest'}_{name}"
    else:
        common = f"{'most' if is_up else 'least'} [common|common|frequent|popular|used]"
        grammar = either(
            *[f"{which} [HAVE|HAVE|{group.verb}] the [{most}|{most}|{high} number of] {things}"]
            * 2,
            f"[what BE the {common} {noun}|{which} BE [the|] {common}] {scope}",
            f"{which} [appears|occurs|comes up|BE used|BE {group.verb}] [the|]"
            f" {'most' if is_up else 'least'} [often|frequently|] {scope}",
        )
        name = "mode" if is_up else "rarest"
    return Asked(grammar, best * (len(best) == 1), needs | {name})


def distinct(s: Scene) -> Asked:
    group, conditions = s.column(Label), s.conditions(3, 1)
    labels, many = cells(group, s.rows(conditions, 2)), group.plural
    things = s.described(conditions)
    scope = f"[BE there [among|for]|appear in] the {things}|DO the {things} [have|{group.verb}]"
    scope = f"[{scope}]" if conditions else f"[{scope}|BE [there|listed|represented|used]|]"
    different = "[different|different|distinct|unique|]"
    if s.rng.chance(0.7):
        many = f"[{many}|{many}|{many}|[kinds|types] of {group.noun}]"
        grammar = f"+[how many|how many|how many|number of] {different} {many} {scope}"
        return Asked(grammar, numeral(len(labels)), needs_of(conditions, group, "count_distinct"))
    listed = f"[{LIST}|what BE] [the|all the] {different} {many}"
    listed += f" of the {things}" * bool(conditions)
    grammar = f"+[[what|which] {different} {many} {scope}|{listed}]"
    return Asked(grammar, labels, needs_of(conditions, group, "hop"))


def percentage(s: Scene) -> Asked:
    *earlier, last = conditions = s.conditions(0, 5, 1)
    rows, whole = s.rows(conditions), s.rows(earlier)
    start = "[what|what|what|what is the] [percentage|percentage|percent|share|proportion|%] of"
    if len(rows) == len(whole):
        raise Unsuitable
    if not earlier and s.rng.chance(0.2):
        column = s.column(Measure)
        part, total = (fsum(column.values[row] for row in some) for some in (rows, whole))
        if min(column.values) < 0 or not total:
            raise Unsuitable
        subject, amount = f"the {s.described(conditions)}", column.counted or column.noun
        grammar = f"{start} [the total|all|total] {amount} [[comes from|BE from|went to] {subject}"
        grammar += f"|DO {subject} [account for|make up]]"
        needs = needs_of(conditions, column, "percentage_of_sum")
        return Asked(grammar, numeral(100 * part / total), needs)
    grammar = f"+{start} [the|all|] {s.described(earlier)} {last.predicate}"
    name = "percentage_within" if earlier else "percentage"
    return Asked(grammar, numeral(100 * len(rows) / len(whole)), needs_of(conditions, name))
