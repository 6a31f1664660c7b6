"""The words of invented tables, and the choices among wordings."""

import re
from collections.abc import Sequence
from random import Random

_ALTERNATIVES = re.compile(r"\[([^\[\]]*)\]")
_SYLLABLES = """ba bel cor da dun fa fen gal gor hal im jor ka kel lo lum ma mor na nim ob pa pel
    quo ra rin sa sol ta tor ul va ven wil xa yor zan""".split()
_INVENTED = 0.35
"""The share of words that are made up, as a stranger's words are to a trained agent."""

THINGS = """product item book car house flat laptop phone plant tree dog horse recipe dish song
    album film game course project task shop cafe hotel school park trail lake mountain bridge
    train bus van tool server app model device printer camera bike lamp sofa room building farm
    garden painting drink cake toy tent engine planet island river store branch club""".split()
PEOPLE = """employee student player member customer patient runner driver volunteer applicant
    teacher worker athlete guest author doctor pupil rider singer resident""".split()
EVENTS = """order sale trip session visit delivery payment booking shipment ticket call lesson
    match ride flight repair invoice transaction workout meeting test run shift entry purchase
    expense reading loan claim event job day""".split()
COUNTED = """goal point page room seat unit ticket visitor employee member error bug review like
    step lap win medal floor bed door window track episode chapter lesson student box item copy
    bottle egg tree stop call complaint award photo user click assist save absence credit
    book guest night part sample injury""".split()
AMOUNTS = """level index balance load pressure dose output value amount total cover range gain
    tax discount tip bonus deposit voltage protein fat salt growth interest usage storage
    memory frequency density grade commission""".split()
QUALIFIERS = """monthly annual daily weekly unit net gross base final peak list retail travel
    water air shipping delivery repair exam test battery engine floor ticket service body
    fuel training starting current""".split()
KINDS = """category type kind genre style variety colour status material size level grade class
    brand language method format flavour shape condition priority plan breed species subject
    sport fuel season weather shift role department team tier""".split()
PLACES = """city town location country region site venue district area zone store branch office
    warehouse room building station county state campus origin destination""".split()
AGENTS = """author teacher customer client owner maker manufacturer supplier vendor artist manager
    driver coach technician seller director publisher company host doctor assignee""".split()
VALUES = """red blue green black white gold silver wood steel glass cotton paper stone plastic
    north south east west central online retail indoor outdoor open closed pending active basic
    premium standard classic modern fruit dairy bakery meat fish vegan drama comedy fiction
    history science music art sales finance support design legal marketing kitchen garden office
    winter summer morning evening cash card diesel electric hybrid rain snow junior senior
    small medium large mild spicy public private urban rural french german spanish""".split()
FIRST_NAMES = """Ada Ben Cara Dan Eva Finn Gita Hugo Ines Jon Kim Leo Mia Noor Omar Pia Raj Sara
    Tom Uma Vic Wen Yara Zoe John Mary David Anna Paul Emma""".split()
STATES = """active available certified insured remote organic approved completed verified vegan
    paid shipped returned refunded booked heated furnished electric waterproof urgent cancelled
    passed licensed published repaired signed vaccinated recyclable open""".split()
FEATURES = """garden parking wifi warranty balcony pool licence discount lift garage subtitles
    insurance kitchen camera permit backup receipt""".split()
VERBS = """get use take make need receive record log produce hold carry contain offer serve bring
    complete collect run include show give see play grow keep do handle sell buy""".split()
DONE = """sold used made found scored played completed ordered received logged booked served taken
    read won lost sent returned delivered collected worked planted""".split()
BEGUN = """built founded released hired joined opened published launched purchased added started
    created bought made established registered planted issued born due shipped""".split()


class Chooser(Random):
    def say(self, grammar: str) -> str:
        """One wording. `[a|b|]` stands for a, b or nothing, and may nest."""
        grammar = f"[{grammar}]"
        while "[" in grammar:
            grammar = _ALTERNATIVES.sub(lambda match: self.choice(match[1].split("|")), grammar)
        return " ".join(grammar.split())

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def invented(self) -> str:
        return "".join(self.choices(_SYLLABLES, k=self.randint(2, 3)))

    def word(self, pool: Sequence[str], ending: str = "") -> str:
        return self.invented() + ending if self.chance(_INVENTED) else self.choice(pool)


def either(*grammars: str) -> str:
    """The grammar of any that is not empty; empty if all are."""
    return f"[{'|'.join(filter(None, grammars))}]" if any(grammars) else ""


def plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2] not in "aeou":
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")
