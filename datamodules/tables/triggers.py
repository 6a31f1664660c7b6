"""The words that call for each function. The search tries a function only if one is asked."""

from collections.abc import Sequence
from functools import lru_cache

from .everyday_functions import VERDICTS
from .language import TOKEN
from .lexicon import COMPARATIVES

_COMPARATIVES = frozenset(
    """more less fewer higher lower greater larger smaller bigger longer shorter taller older
    younger newer earlier later sooner faster slower quicker better worse heavier lighter deeper
    wider closer farther further cheaper""".split()
)
_NO_SUPERLATIVES = frozenset("west contest interest forest guest test rest request crest".split())
SUPERLATIVE, COMPARATIVE = "-est", "-er"

_EXTREME = "-est -er top first bottom last recent recently max maximum min minimum lead led"
_WORDS = {
    "argmax argmin": f"{_EXTREME} final peak leader leading winner before after",
    "maximum minimum": f"{_EXTREME} peak",
    "mode": "most common commonly often frequent frequently majority consistently more",
    "filter_greater": "-er than above after over since past exceed exceeded exceeds exceeding"
    " beyond between following multiple any",
    "filter_ge": "least since between minimum from through more above over greater higher later",
    "filter_less": "-er than below before under prior until between previous",
    "filter_le": "most top within between through until to less fewer under below lower maximum",
    "filter_not_eq filter_str_contain_not_any": "not other besides except aside beside excluding"
    " non without didn doesn wasn weren isn aren outside apart no along",
    "filter_blank": "not no without didn doesn don never blank missing",
    "count_distinct": "many number different distinct unique",
    "count": "many number total count amount often",
    "sum": "all combine combined total sum together altogether overall many much",
    "average": "average mean",
    "diff": "difference -er than between apart after before gap long separate separated",
    "first": "first top 1st earliest begin began start started beginning one name a",
    "last": "last bottom final latest recent recently end ended current",
    "next previous": "next previous after before above below prior following followed follows"
    " preceded precedes preceding behind ahead under succeeded previously then later second",
    "same": "same tie tied ties equal also share shared shares as other another like",
}
_DENIAL = "not no non without never don doesn didn isn aren wasn weren hasn haven cannot t lack"
_EVERYDAY_WORDS = {
    "argmax argmin": "range spread win won winner winning favourite favorite",
    "maximum minimum": "first last",
    "diff": "range spread beat margin differ ahead behind drop rise change gain",
    "mode": "-est more usually mostly",
    "nth_highest nth_lowest": "second third fourth 2nd 3rd 4th",
    "filter_ge": "onward onwards plus up no",
    "filter_le": "by max no up",
    "filter_not_eq filter_str_contain_not_any": f"{_DENIAL} neither exclude ignoring but",
    "filter_no filter_blank": f"{_DENIAL} nothing nobody yet still",
    "sum": "add adding added up cumulative",
    "average average_by highest_average lowest_average": "average averaged mean avg typical"
    " typically",
    "filter_between": "between from range to",
    "above_average below_average": "average mean avg",
    "nth_highest nth_lowest top bottom highest_sum lowest_sum": f"{_EXTREME} worst",
    "median": "median middle",
    "percentage percentage_within percentage_of_sum": "percentage percent % share proportion"
    " fraction portion",
    "diff_count": "more fewer less difference",
    "rarest": "least fewest fewer less rarest smallest lowest",
    "sum_by average_by count_by": "each per by every breakdown down tally",
}
_AUXILIARIES = frozenset("is are was were do does did has have had can will if whether".split())
_OPEN_QUESTIONS = frozenset("what which who whose how when where why list name show count".split())


def _by_word(*lists: dict[str, str]) -> dict[str, list[int]]:
    functions: dict[str, list[int]] = {}
    for names, words in (pair for each in lists for pair in each.items()):
        for word in words.split():
            functions.setdefault(word, []).extend(map(TOKEN.__getitem__, names.split()))
    return functions


_FUNCTIONS = {False: _by_word(_WORDS), True: _by_word(_WORDS, _EVERYDAY_WORDS)}

NEED_NONE = frozenset(TOKEN[name] for name in ("hop", "filter_eq", "filter_str_contain_any"))


@lru_cache(maxsize=1 << 14)
def degree(token: str, is_everyday: bool = False) -> str:
    """`SUPERLATIVE`, `COMPARATIVE` or nothing. Word lists stand in for a tagger."""
    is_regular = token.endswith("est") and token not in _NO_SUPERLATIVES
    if is_regular or token in ("most", "least", "worst"):
        return SUPERLATIVE
    return COMPARATIVE * (token in _COMPARATIVES or (is_everyday and token in COMPARATIVES))


def triggered(tokens: Sequence[str], is_everyday: bool) -> dict[int, int]:
    """By each function's token, the set of the question's words that call for it."""
    found: dict[int, int] = {}
    by_word = _FUNCTIONS[is_everyday]
    for place, token in enumerate(tokens):
        for function in (*by_word.get(token, ()), *by_word.get(degree(token, is_everyday), ())):
            found[function] = found.get(function, 0) | 1 << place
    if is_everyday and (opening := _yes_or_no_opening(tokens)):
        graded = found.get(TOKEN["maximum"], 0)
        for name in VERDICTS:
            found[TOKEN[name]] = opening | graded * (name not in ("exists", "is_all"))
    return found


def _yes_or_no_opening(tokens: Sequence[str]) -> int:
    """The word that makes it such a question, as a set. `Can you` and `do you` do not."""
    for place, token in enumerate(tokens):
        if token in _OPEN_QUESTIONS:
            break
        if token in _AUXILIARIES and "you" not in tokens[place + 1 : place + 2]:
            return 1 << place
    return 0
