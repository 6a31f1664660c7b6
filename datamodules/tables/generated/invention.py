"""Invents a table: things, people or a log of events."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from ..lexicon import CURRENCIES, QUANTITIES, UNIT_NAMES, asking_words
from ..table import Table
from ..wording import stems
from . import words
from .columns import Column, Flag, Label, Measure, Ordered, Time
from .words import Chooser, either, plural

_CURRENCIES = {unit: sign for sign, unit in CURRENCIES.items()}
_COMMON = "price spend salary revenue age height length distance duration weight size rating score"
_WEIGHTS = [4 if quantity.names[0] in _COMMON.split() else 1 for quantity in QUANTITIES]
_AGES = {True: ["new", "late", "recent", "young"], False: ["old", "old", "early"]}
_STYLES: list[Callable[[str], str]] = [
    str.title,
    str.title,
    str.capitalize,
    lambda text: text.replace(" ", "_"),
]
_SPELLINGS = [("no", "yes"), ("No", "Yes")] * 3 + [("N", "Y"), ("FALSE", "TRUE")]


@dataclass
class World:
    """A table, with a last row and some columns that it does not show.

    Args:
        thing: The noun for a row.
        key: The column that tells rows apart.
    """

    thing: str
    is_people: bool
    key: Column
    shown: list[Column]
    hidden: list[Column]

    @property
    def rows(self) -> range:
        return range(len(self.key.values) - 1)

    def table(self) -> Table:
        cells = [[column.cell(column.values[row]) for column in self.shown] for row in self.rows]
        return Table([column.header for column in self.shown], cells)


def invent(rng: Chooser) -> World:
    size = rng.randint(7, 22)
    pool = rng.choices([words.THINGS, words.PEOPLE, words.EVENTS], [5, 2, 3])[0]
    thing = rng.word(pool)
    key = _key(rng, thing, pool, size)
    makers: list[Any] = [_group] * rng.randint(1 + (pool is words.EVENTS), 3)
    makers += [_measure] * rng.randint(1, 3) + [_flag] * rng.choice([0, 1, 1])
    makers += [_time] * (rng.chance(0.55) and not isinstance(key, Time))
    count = 1 + len(makers)
    has_time = _time in makers or isinstance(key, Time)
    makers += [_measure, _measure, _group, _flag] + [_time] * (not has_time)
    columns: list[Column] = [key]
    for make in makers:
        taken = {word for column in columns for word in _words_of(column)} | {thing}
        while not taken.isdisjoint(_words_of(column := make(rng, size))):
            pass
        columns.append(column)
    _drop_ambiguous_words(columns)
    style = rng.choice(_STYLES)
    for column in columns:
        column.header = style(column.header)
    shown = columns[:count]
    if rng.chance(0.6):
        first = int(rng.chance(0.85))
        shown[first:] = rng.sample(shown[first:], count - first)
    return World(thing, pool is words.PEOPLE, key, shown, columns[count:])


def _words_of(column: Column) -> set[str]:
    """Those of its header and its labels. Another column may share a unit."""
    texts = [column.header, *(value for value in column.values if isinstance(value, str))]
    return {word for text in texts for word in stems(text)}.difference(UNIT_NAMES)


def _drop_ambiguous_words(columns: list[Column]) -> None:
    """No word is left to stand for a column if it could for another."""
    for column in columns:
        others = [other for other in columns if other is not column]
        named = {word for other in others for word in stems(other.header)}
        taken = named.union(*map(asking_words, named))
        column.nouns[1:] = [noun for noun in column.nouns[1:] if noun not in taken]
        if isinstance(column, Measure) and not column.counted:
            column.verbs = [verb for verb in column.verbs if verb not in taken]
        if isinstance(column, Ordered):
            kept = column.adjectives.items()
            column.adjectives = {end: [a for a in some if a not in taken] for end, some in kept}


def _distinct(rng: Chooser, size: int, grammar: str) -> list[str]:
    """In the grammar, W and X are new words, V is a common one and N a first name."""
    found: dict[str, None] = {}
    while len(found) < size:
        made = {"W": rng.invented(), "V": rng.word(words.VALUES), "N": rng.word(words.FIRST_NAMES)}
        made["X"] = rng.invented()
        found[" ".join(made.get(part, part) for part in rng.say(grammar).split())] = None
    return [*found]


def _key(rng: Chooser, thing: str, pool: list[str], size: int) -> Column:
    verbs = [rng.word(words.VERBS)]
    if pool is words.EVENTS and rng.chance(0.65):
        header = rng.say(f"date|date|day|{thing} date")
        return Time(header, _dates(rng, size, 9), ["date", "day"], [], _AGES)
    if pool is words.EVENTS or rng.chance(0.15):
        prefix, start = rng.say("|A|T|R-|PX"), rng.choice([1, 101, 1001])
        codes = [f"{prefix}{start + row}" for row in range(size)]
        header = rng.say(f"{thing} [id|no|number|code|]|id")
        return Label(header, codes, [thing], verbs, "code")
    names = _distinct(rng, size, rng.choice(["N W", "N"]) if pool is words.PEOPLE else "W|W X|V W")
    header = rng.say(f"{thing}|{thing}|{thing}|{thing} name|name|name|title")
    return Label(header, [name.title() for name in names], [thing], verbs)


def _group(rng: Chooser, size: int) -> Label:
    role: Any = rng.choice(["kind"] * 5 + ["place", "place", "agent", "agent", "code"])
    noun = rng.word({"place": words.PLACES, "agent": words.AGENTS}.get(role, words.KINDS))
    grammar = {"kind": "V|V|V|V W", "place": "W|W|V W", "agent": rng.choice(["N", "N W", "W X"])}
    count = rng.randint(2, 5)
    if role == "code":
        noun, suffix = rng.say("floor|group|grade|level|round|lane|block"), rng.say("|B")
        labels = [f"{n}{suffix}" for n in range(1, count + 1)]
    else:
        labels = _distinct(rng, count, grammar[role])
    if role != "kind" or rng.chance(0.5):
        labels = [label.title() for label in labels]
    synonyms = sorted(asking_words(noun).intersection(words.KINDS + words.PLACES + words.AGENTS))
    header = f"{rng.word(words.QUALIFIERS)} {noun}" if rng.chance(0.2) else noun
    nouns = [header, header, noun, noun, *rng.sample(synonyms, min(len(synonyms), 1))]
    verbs = [rng.word(words.DONE if role == "agent" else words.VERBS) for _ in range(3)]
    if role == "agent" and noun.endswith(("er", "or")):
        verbs += [f"{noun[:-2]}ed"] * 3
    values = labels + rng.choices(labels, k=size - count)
    return Label(header, [*rng.sample(values[:-1], size - 1), values[-1]], nouns, verbs, role)


def _measure(rng: Chooser, size: int) -> Measure:
    if rng.chance(0.35):
        return _counter(rng, size)
    top, digits = rng.choice([(10, 1), (50, 0), (100, 0), (100, 2), (900, 0), (90_000, -3)])
    low = -top / 3 if rng.chance(0.04) else top / 12
    values = [round(rng.uniform(low, top), digits) + 0.0 for _ in range(size)]
    quantity = rng.choices(QUANTITIES, _WEIGHTS)[0]
    names, units, verbs, more, less, best = quantity
    name, unit = (
        rng.choice(names[:1] + names),
        rng.choice([u for u in units if u in UNIT_NAMES] or [""]),
    )
    if rng.chance(0.2):
        name, names, verbs, more, less, best = rng.word(words.AMOUNTS), [], [], [], [], 1
    noun = f"{rng.word(words.QUALIFIERS)} {name}" if rng.chance(0.3) else name
    if unit and names and rng.chance(0.15):  # Only its unit says what it is.
        noun = name = rng.word(words.AMOUNTS)
    elif rng.chance(0.35):
        unit = unit if unit in _CURRENCIES else ""
    header = rng.say(f"{noun} ({unit})|{noun} {unit}") if unit else noun
    spoken = f"{{}} [{unit}|{'|'.join(map(plural, UNIT_NAMES[unit]))}]" if unit else ""
    if sign := _CURRENCIES.get(unit):
        header, spoken = (
            rng.say(f"{noun}|{noun} ({sign})|{header}"),
            f"{sign}{{}}|{sign}{{}}|{spoken}",
        )
    nouns = [noun, noun, name, name, *rng.sample(names, min(len(names), 1))]
    return Measure(header, values, nouns, [*verbs], {True: more, False: less}, "", spoken, best)


def _counter(rng: Chooser, size: int) -> Measure:
    noun, done = rng.word(words.COUNTED), rng.word(words.DONE, "ed")
    many, top = plural(noun), rng.choice([5, 9, 20, 60, 400])
    verbs = [rng.word(words.VERBS) for _ in range(2)]
    header = rng.say(f"{many}|{many}|{many}|{noun} count|[no of|num|total] {many}")
    if rng.chance(0.35):
        header, verbs = rng.say(f"{many} {done}|{rng.word(words.QUALIFIERS)} {many}"), [done]
        many = either(many, header)
    values = [float(rng.randint(0 if top < 10 else 1, top)) for _ in range(size)]
    nouns = [f"number of {many}", f"number of {many}", f"{noun} count", many]
    return Measure(header, values, nouns, verbs, counted=many)


def _dates(rng: Chooser, size: int, most_gap: int) -> list[date]:
    days = sorted(rng.sample(range(size * most_gap), size))
    start = date(rng.randint(2015, 2025), rng.randint(1, 5), 1)
    return [start + timedelta(day) for day in days]


def _time(rng: Chooser, size: int) -> Time:
    done = rng.word(words.BEGUN, "ed")
    if rng.chance(0.5):
        noun, values = "year", [*rng.sample(range(1960, 2026), size)]
    else:
        noun, values = "date", _dates(rng, size, rng.choice([9, 120]))  # type: ignore[assignment]
    if rng.chance(0.7):
        rng.shuffle(values)
    stem = rng.word(["start", "release", "purchase", "birth", "hire", "order", "launch"])
    header = rng.say(f"{noun}|{done}|{done} [on|in|since]|{noun} {done}|{stem} {noun}")
    verbs = [done] if done in header or header == noun else [f"{stem.removesuffix('e')}ed"]
    nouns = [header if noun in header else f"{noun} {done}", noun]
    return Time(header, values, nouns, verbs, _AGES)


def _flag(rng: Chooser, size: int) -> Flag:
    state, feature = rng.word(words.STATES, rng.say("ed|")), rng.word(words.FEATURES)
    verb = rng.say("need|need|require|allow|include")
    header, predicate, adjective = rng.choice(
        [
            (rng.say(f"{state}|{state}|is {state}"), f"[BE|BE|BE|HAVE been|] {state}", state),
            (state, f"[BE|BE|get] {state}", state),
            (rng.say(f"has {feature}|{feature}"), f"[HAVE|HAVE|come with] [a|] {feature}", ""),
            (f"{verb}s {feature}", f"{verb} [a|] {feature}", ""),
            (
                f"{feature} {state}",
                f"[HAVE [a|the] {feature} {state}|{state} [a|the] {feature}]",
                "",
            ),
        ]
    )
    values = [True, False, *(rng.chance(0.55) for _ in range(size - 3))]
    values = [*rng.sample(values, size - 1), True]
    return Flag(header, values, [adjective], [predicate], rng.choice(_SPELLINGS))
