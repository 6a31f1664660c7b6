"""The words that call for each function. The search tries a function only if one is asked."""

from collections.abc import Sequence
from functools import lru_cache

from .language import TOKEN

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
_FUNCTIONS: dict[str, list[int]] = {}
for _names, _words in _WORDS.items():
    for _word in _words.split():
        _FUNCTIONS.setdefault(_word, []).extend(map(TOKEN.__getitem__, _names.split()))

NEED_NONE = frozenset(TOKEN[name] for name in ("hop", "filter_eq", "filter_str_contain_any"))


@lru_cache(maxsize=1 << 14)
def degree(token: str) -> str:
    """`SUPERLATIVE`, `COMPARATIVE` or nothing. Word lists stand in for a tagger."""
    is_regular = token.endswith("est") and token not in _NO_SUPERLATIVES
    if is_regular or token in ("most", "least", "worst"):
        return SUPERLATIVE
    return COMPARATIVE if token in _COMPARATIVES else ""


def triggered(tokens: Sequence[str]) -> dict[int, int]:
    """By each function's token, the set of the question's words that call for it."""
    found: dict[int, int] = {}
    for place, token in enumerate(tokens):
        for function in (*_FUNCTIONS.get(token, ()), *_FUNCTIONS.get(degree(token), ())):
            found[function] = found.get(function, 0) | 1 << place
    return found
