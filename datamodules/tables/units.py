"""Gives each column of a user's table one magnitude and one unit, so that its cells compare.

A question's `2 hours` or `1B` is read in the unit of a header such as `Time (min)` or `Sales (M)`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from decimal import Decimal
from functools import partial

from .sheets import Sheet
from .spellings import CURRENCY
from .wording import BLANKS, STOP_WORDS, stems

Family = Mapping[str, Decimal]
"""The size of each unit, by its spelling in lower case."""
Conversions = dict[str, tuple[Decimal, str]]
"""By a question's unit, the factor of its number, and what follows that instead."""


def _family(text: str) -> Family:
    groups = (group.split() for group in text.split(","))
    return {name: Decimal(size) for size, *names in groups for name in names}


_MAGNITUDES = {
    "": Decimal(1),
    **_family("1e3 k thousand, 1e6 m mm mn mio million, 1e9 b bn billion, 1e12 t tn trillion"),
}
_FAMILIES = [
    _family(
        "1 b byte bytes, 1e3 kb, 1e6 mb, 1e9 gb, 1e12 tb, 1e15 pb, "
        "1024 kib, 1048576 mib, 1073741824 gib, 1099511627776 tib"
    ),
    _family(
        "1e-3 ms, 1 s sec secs second seconds, 60 m min mins minute minutes, "
        "3600 h hr hrs hour hours, 86400 d day days, 604800 week weeks, "
        "2629800 month months, 31557600 yr yrs year years"
    ),
    _family("1e-3 mm, 1e-2 cm, 1 m, 1e3 km, .0254 in, .3048 ft, .9144 yd, 1609.344 mi mile miles"),
    _family("1e-3 mg, 1 g, 1e3 kg, 1e6 t tonne tonnes, 28.349523125 oz, 453.59237 lb lbs"),
    _family("1 ml, 10 cl, 100 dl, 1e3 l"),
    *(_family(f"1 {unit}, 1e3 k{unit}, 1e6 m{unit}, 1e9 g{unit}") for unit in ("hz", "w", "wh")),
]
_QUANTITY = re.compile(
    rf"(?P<sign>-?)(?P<before>{CURRENCY}?) ?(?P<number>\d{{1,20}}(?:\.\d{{1,20}})?) ?"
    rf"(?P<unit>[a-zA-Z]{{0,8}}) ?(?P<after>{CURRENCY}?)"
)
_ASKED = re.compile(r"(?<![\w.,])(\d{1,20}(?:\.\d{1,20})?) ?([a-zA-Z]{1,8})\b")
_SCALE = re.compile(r"\((?:in |[^\w\s] ?)?(M|B|[kK]|bn|mn|(?i:thousand|million|billion)s?)\)$")
_UNIT = re.compile(r"(?:[_(]|(?:^| )(?=..))([a-z]+)\)?$")
_PLAIN_WORDS = frozenset(
    ["", *"in d s t day days week weeks month months yr yrs year years".split()]
)
"""After a number they are often no unit, as in `the top 3 days`."""
_LEAST_SHARE, _SAMPLE = 0.8, 200


def unify_units(sheet: Sheet) -> Callable[[str], str]:
    """In place: `$1.2M` becomes 1200000, and `1.5 GB` beside `900 KB` becomes `1500000 KB`.

    A column with one unit throughout stays as it is. Returns what does the same to a question.
    """
    asked: Conversions = {}
    for column, name in enumerate(sheet.header):
        sample = [row[column] for row in sheet.rows[:: len(sheet.rows) // _SAMPLE + 1]]
        filled = [cell for cell in sample if cell.lower() not in BLANKS]
        if sum(map(bool, map(_QUANTITY.fullmatch, filled))) <= _LEAST_SHARE * len(filled) - 1:
            continue
        cells = {row[column] for row in sheet.rows}
        found = {cell: match for cell in sorted(cells) if (match := _QUANTITY.fullmatch(cell))}
        spellings = {match["unit"].lower(): match["unit"] for match in found.values()}
        is_money = any(match["before"] or match["after"] for match in found.values())
        if not any(spellings) or not (family := _family_of(spellings, is_money)):
            continue
        base = "" if family is _MAGNITUDES else min(spellings, key=family.__getitem__)
        ending = f" {spellings[base]}" if base else ""
        conversions = {unit: (size / family[base], ending) for unit, size in family.items()}
        asked = conversions | asked
        if len(spellings) > 1 or not base:
            clean = {
                cell: match["sign"]
                + _converted(match["number"], *conversions[match["unit"].lower()])
                for cell, match in found.items()
            }
            for row in sheet.rows:
                row[column] = clean.get(row[column], row[column])
            example = next(cell for cell in found if found[cell]["unit"].lower() != base)
            sheet.notes.append(f"Read {example} in {name} as {clean[example]}, and the rest alike.")
    asked = {unit: (_MAGNITUDES[unit], "") for unit in ("k", "bn")} | asked

    def convert(conversions: Conversions, match: re.Match[str]) -> str:
        conversion = conversions.get(match[2].lower())
        if conversion is None or any(match[0] in cell for row in sheet.rows for cell in row):
            return match[0]
        return _converted(match[1], *conversion)

    return lambda text: _ASKED.sub(partial(convert, asked | _declared(sheet.header, text)), text)


def _declared(header: Sequence[str], question: str) -> Conversions:
    """To the units that headers name, as `Time (min)` does, where no two name rival ones.

    A magnitude, as in `Sales (M)`, counts only if the question has a word of that header.
    """
    units: dict[int, set[str]] = defaultdict(set)
    families, asked = [_MAGNITUDES, *_FAMILIES], {*stems(question)} - STOP_WORDS
    for name in header:
        if scale := _SCALE.search(name):
            if not asked.isdisjoint(stems(name[: scale.start()])):
                units[0].add(scale[1].lower().removesuffix("s"))
        elif (unit := _UNIT.search(name.lower())) and unit[1] not in _PLAIN_WORDS:
            fitting = [n for n, family in enumerate(families) if n and unit[1] in family]
            for number in fitting[-1:]:  # In a header, m is a metre.
                units[number].add(unit[1])
    found: Conversions = {}
    for number, (base, *rivals) in sorted(units.items(), reverse=True):
        family, ending = families[number], f" {base}" * bool(number)
        if not rivals:
            others = (u for u in family if u not in _PLAIN_WORDS and family[u] != family[base])
            same = [u for u in family if u and family[u] == family[base]] * (not number)
            found = {u: (family[u] / family[base], ending) for u in (*others, *same)} | found
    return found


def mixed_currencies(sheet: Sheet) -> set[int]:
    """The columns whose amounts have different signs of currency, and so do not compare."""
    signs = re.compile(rf"{CURRENCY}(?= ?-?\d)|(?<=\d) ?{CURRENCY}")
    texts = ("\n".join(cells) for cells in zip(*sheet.rows, strict=True))
    return {n for n, text in enumerate(texts) if len({*map(str.strip, signs.findall(text))}) > 1}


def _family_of(units: Collection[str], is_money: bool) -> Family | None:
    """Outside money, 4K throughout, 3m beside 5mm and class 4 beside 4B are no magnitudes."""
    is_other = len(units) == 1 or {*units} <= {"m", "mm"} or {*units} <= {"", "b", "t"}
    if _MAGNITUDES.keys() >= {*units} and (is_money or not is_other):
        return _MAGNITUDES
    return next((family for family in _FAMILIES if family.keys() >= {*units}), None)


def _converted(number: str, factor: Decimal, ending: str) -> str:
    return f"{Decimal(f'{Decimal(number) * factor:.12g}').normalize():f}{ending}"
