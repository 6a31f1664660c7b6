"""The everyday words for what a column holds. The `everyday` dialect links questions by them."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple


class Quantity(NamedTuple):
    names: list[str]
    """Each is a header, and asks for any of the others."""
    units: list[str]
    """Other words of such a header."""
    verbs: list[str]
    more: list[str]
    """The adjectives for much of it, as `less` are for little."""
    less: list[str]
    best: int
    """1 if more is better, or else -1."""


_QUANTITIES = """
price cost fare fee rent charge tuition; usd eur gbp dollar euro; cost charge pay spend spent;
    expensive pricey costly dear; cheap affordable inexpensive; -
spend spending expense payment bill; amount total usd eur gbp; spend spent pay paid cost;
    expensive costly; cheap; -
salary wage pay income earning; usd eur; earn earned paid make made; rich; poor; +
revenue sale turnover taking; usd eur amount total; earn earned make made sell sold brought;
    lucrative successful; ; +
profit margin; usd; earn earned make made; profitable; ; +
donation contribution pledge; amount usd; give gave given donate donated raise raised; generous; ; +
budget funding; usd eur; cost; expensive; cheap; +
quantity volume; qty unit; sell sold buy bought order ordered; ; ; +
stock inventory; qty quantity; left hold; ; ; +
age; ; aged; old; young; +
height elevation altitude; cm ft m; stand rise; tall high; short low; +
length; cm mm m; measure; long; short; +
distance mileage; km mile mi; cover travel run ran walk drove driven; long far distant;
    short near close; +
duration time runtime; min minute mins hour hr sec second day week; take took last;
    long slow; short quick fast brief; -
latency delay wait; ms; take took; slow long; fast quick short; -
pace; ; ; slow; fast quick; -
speed velocity throughput; mph kph kmh knot mbps; go travel; fast quick; slow; +
weight mass; kg g lb lbs gram ton tonne; weigh weighed; heavy; light; +
size area parameter param memory; sqft sqm m2 acre hectare ha gb mb; cover;
    large big spacious roomy; small tiny; +
capacity seat; litre liter; hold fit; large big roomy; small; +
depth; cm m; ; deep; shallow; +
width diameter wingspan; cm; ; wide broad; narrow thin; +
thickness; ; ; thick; thin; +
temperature; temp celsius fahrenheit c; ; hot warm; cold cool chilly; +
rainfall rain precipitation; mm; get got; wet rainy; dry; +
humidity moisture; ; ; humid wet; dry; +
wind; ; ; windy; calm; +
sunshine sun; ; get got; sunny; cloudy; +
population inhabitant resident people; pop; live; populous populated large big; small; +
attendance visitor attendee crowd people; guest; attend attended draw drew came; busy popular;
    quiet; +
enrolment enrollment; enrolled; ; popular large big; small; +
vote; ; get got receive received; popular; ; +
view download stream; ; get got; popular; ; +
rating star; ; rate rated; ; ; +
score mark grade result; ; score scored get got; ; ; +
point; ; score scored earn earned; ; ; +
accuracy precision; acc; ; accurate precise; ; +
error loss perplexity wer mae mse rmse; ; ; ; accurate; -
defect fault bug failure crash complaint incident accident injury death casualty outage; ; ; ; ; -
downtime absence debt overdue waste emission pollution pest mite infection crime; ; ; ; ; -
penalty foul mistake miss reject; ; ; ; ; -
rank ranking position place; ; rank ranked finish finished; ; ; -
calorie energy; kcal cal; burn burned contain; caloric fattening; ; +
sugar; ; contain; sweet sugary; ; +
power horsepower wattage; hp kw watt; ; powerful strong; weak; +
strength; abv; ; strong; weak; +
efficiency economy; mpg; ; efficient economical; ; +
pain severity risk; ; hurt; severe painful risky; mild safe; -
difficulty; ; ; hard difficult tough; easy; +
experience tenure; ; ; experienced senior; junior; +
noise loudness; db; ; loud noisy; quiet; -
brightness; lumen; ; bright; dim; +
page; ; ; long thick; short thin; +
yield harvest output; ; produce produced; productive; ; +
consumption usage; kwh; use used consume consumed; ; ; -
"""
_KINDS = {
    "category type kind genre sort variety style": "",
    "city town location place country region site venue": "where based located live held",
    "country nation nationality": "",
    "department dept team division": "work",
    "author writer": "wrote written write",
    "teacher instructor tutor lecturer": "teach taught",
    "customer client buyer": "bought buy",
    "owner assignee": "own belong responsible",
    "maker manufacturer brand company": "make made",
    "supplier vendor": "supply supplied",
    "artist singer band": "sang sing painted",
    "role job position occupation": "work",
    "colour color": "",
    "product item": "",
}
"""Names of columns of text, which ask for each other; and other words that ask for them."""

_PEOPLE = frozenset("name staff host guest pupil chef coach nurse child person lead by rep".split())
_PLACES = frozenset(
    """city town location place country region site venue area room field shelf store shop branch
    zone district address destination origin station warehouse building pitch spot ward""".split()
)
_ROLES = "er", "or", "ee", "ist", "ant", "ent", "ian", "ate"
_UNIT_NAMES = """usd dollar; eur euro; gbp pound; kg kilo kilogram; g gram; lb pound; lbs pound;
    cm centimetre centimeter; mm millimetre millimeter; m metre meter; km kilometre kilometer;
    ft foot feet; mi mile; mile mile; min minute; mins minute; minute minute; hr hour; h hour;
    hour hour; sec second; ms millisecond; day day; week week; kcal calorie; ha hectare;
    l litre liter; ml millilitre milliliter; c degree; f degree; celsius degree; gb gigabyte;
    mb megabyte; hp horsepower; kw kilowatt; mph mph; kwh kwh; db decibel; pct percent"""
UNIT_NAMES = {unit: names for unit, *names in map(str.split, _UNIT_NAMES.split(";"))}
"""By a unit as a header has it, its names in a question."""
CURRENCIES = {"$": "usd", "\u20ac": "eur", "\u00a3": "gbp"}

_GENERIC = {
    1: "high large big great long",
    -1: "low small few short",
}
_TIME = {1: "new young late recent modern", -1: "old early soon"}
_TIME_ORDER = {"last": 1, "first": -1, "recently": 1}
_DEGREE = {"most": 1, "more": 1, "top": 1, "max": 1, "maximum": 1} | dict.fromkeys(
    ("least", "less", "bottom", "min", "minimum"), -1
)
_MERIT = {"best": 1, "better": 1, "worst": -1, "worse": -1}
_SHORT = "pricey costly heavy tiny roomy chilly rainy windy sunny cloudy busy easy noisy early"
_INFLECTED = frozenset(f"{_SHORT} narrow shallow quiet".split())


def _quantity(line: str) -> Quantity:
    names, units, verbs, more, less = (field.split() for field in line.split(";")[:5])
    return Quantity(names, units, verbs, more, less, 1 if line.endswith("+") else -1)


QUANTITIES = [*map(_quantity, _QUANTITIES.strip().replace("\n    ", " ").splitlines())]
UNITS = frozenset(unit for quantity in QUANTITIES for unit in quantity.units)


def graded(adjective: str) -> tuple[str, str]:
    """The comparative and the superlative.

    >>> graded("big"), graded("heavy"), graded("recent")
    (('bigger', 'biggest'), ('heavier', 'heaviest'), ('more recent', 'most recent'))
    """
    if adjective == "far":
        return "farther", "farthest"
    syllables = sum(
        letter in "aeiouy" and before not in "aeiouy"
        for before, letter in zip(f" {adjective}", adjective.removesuffix("e"), strict=False)
    )
    if syllables > 1 and adjective not in _INFLECTED:
        return f"more {adjective}", f"most {adjective}"
    root = adjective.removesuffix("e")
    if adjective.endswith("y"):
        root = adjective[:-1].removesuffix("e") + "i"
    elif adjective in ("big", "hot", "wet", "thin", "dim"):
        root += root[-1]
    return f"{root}er", f"{root}est"


def _forms(adjectives: Sequence[str]) -> list[str]:
    """Each, and those of its degrees that are one word."""
    forms = [form for each in adjectives for form in (each, *graded(each)) if " " not in form]
    return forms + ["further", "furthest"] * ("far" in adjectives)


def _signs(more: Sequence[str], less: Sequence[str]) -> dict[str, int]:
    return dict.fromkeys(_forms(more), 1) | dict.fromkeys(_forms(less), -1)


_GENERIC_SIGNS = _signs(_GENERIC[1].split(), _GENERIC[-1].split())
_TIME_SIGNS = _signs(_TIME[1].split(), _TIME[-1].split()) | _TIME_ORDER
COMPARATIVES = frozenset(
    form
    for quantity in QUANTITIES
    for form in _forms(quantity.more + quantity.less)
    if form.endswith("er")
)


@lru_cache(maxsize=1 << 14)
def asking_words(word: str) -> frozenset[str]:
    """Those that ask for a column that has this word in its name."""
    found = {*UNIT_NAMES.get(word, ())}
    for names, units, verbs, more, less, _ in QUANTITIES:
        if word in names or word in units:
            found.update(names, verbs, _forms(more + less))
        if word in names:
            found.update(name for unit in units for name in UNIT_NAMES.get(unit, ()))
        if word in names + units and "usd" in units:
            found.update(("money", "dollar", "euro", "pound"))
    for kinds, others in _KINDS.items():
        if word in kinds.split():
            found.update(kinds.split(), others.split())
    return frozenset(found - {"high", "higher", "highest", "low", "lower", "lowest"})


def fits_question_word(words: Collection[str], name: Sequence[str], is_time: bool) -> bool:
    """Whether a column of texts or times, by its name, can say who, where or when."""
    if is_time:
        return not {"when", "date", "day", "year"}.isdisjoint(words)
    is_person = any(word in _PEOPLE or word.endswith(_ROLES) for word in name)
    return (is_person and not {"who", "whose", "whom"}.isdisjoint(words)) or (
        "where" in words and not _PLACES.isdisjoint(name)
    )


class Leaning(NamedTuple):
    """Sets of a question's words."""

    up: int
    """Those that ask for the high values of a column, as `down` do for the low ones."""
    down: int
    apt: int
    """Those of both that suit only such a column, as `cheapest` does a price."""


def leaning(tokens: Sequence[str], name: Sequence[str], is_time: bool) -> Leaning:
    """`oldest` asks for a high age and for a low year. `name` is the column's."""
    quantities = [q for q in QUANTITIES if not {*q.names}.isdisjoint(name)]
    quantities = quantities or [q for q in QUANTITIES if not {*q.units}.isdisjoint(name)]
    apt = _TIME_SIGNS if is_time else {}
    for quantity in quantities * (not is_time):
        apt = _signs(quantity.more, quantity.less) | apt
    best = quantities[0].best if quantities else 1
    signs = _GENERIC_SIGNS | apt | _DEGREE | {word: best * sign for word, sign in _MERIT.items()}
    up = down = suited = 0
    for place, token in enumerate(tokens):
        before = tokens[place - 1] if place else ""
        after = tokens[place + 1] if place + 1 < len(tokens) else ""
        sign, is_apt = signs.get(token, 0), token in apt
        if token in _DEGREE and after in apt:
            sign, is_apt = sign * apt[after], True
        if sign and before not in ("at", "how", *_DEGREE):
            up, down = up | (sign > 0) << place, down | (sign < 0) << place
            suited |= is_apt << place
    return Leaning(up, down, suited)
