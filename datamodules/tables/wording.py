"""The words of questions, headers and cells, in the form in which they are compared."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from lit_rl.text.prose import FUNCTION_WORDS

from .lexicon import CURRENCIES, UNIT_NAMES

MONTHS = """january february march april may june july august september october november
    december""".split()
STOP_WORDS = FUNCTION_WORDS | {"many", "much", "doe", "s", "this", "ha", "wa", "will", "also"}
BLANKS = frozenset(
    {"", "-", "--", "\u2013", "\u2014", "\u2212", "?", "n/a", "na", "null", "nan"}
) | {*"#n/a #div/0! #value! #ref! #name? #num!".split()}
"""In lower case. Such cells hold no value."""

_GRADE = r"\b[a-z]{1,2}(?:\+\+?|-)(?=[?.,]?(?:[ \n]|$))"
_TOKEN = re.compile(
    _GRADE + r"|(?:(?<![^\s(])[+-]|(?<![^\s(])\.)?\d+(?:[.,:]\d+)*[^\W\d_]*|[^\W_]+|[#%\n]"
)
_POSSESSIVE = re.compile(r"'s\b")
_ACCENTS = re.compile("[\u0300-\u036f]")
_THOUSANDS = re.compile(r"[+-]?\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_LETTERS = str.maketrans(
    {"\u2019": "'", "\u00f8": "o", "\u0142": "l", "\u0111": "d", "\u0131": "i", "\u00e6": "ae"}
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
)
_SIGNS = {">=": "at least", "<=": "at most", "!=": "not", ">": "over", "<": "under"} | {
    "\u2265": "at least",
    "\u2264": "at most",
}
_MONEY = {sign: f"{UNIT_NAMES[unit][0]}s" for sign, unit in CURRENCIES.items()}
_PRICE = re.compile(rf"([{''.join(_MONEY)}]) ?(\d+(?:[.,]\d+)*\w*(?: (?:thousand|[mb]illion))?)")
_DENIED = re.compile(r"\b[Uu]n([a-z]{3,})")
_SIGN = re.compile("|".join(_SIGNS))
_SUFFIXES = {"k": 1e3, "K": 1e3, "M": 1e6, "bn": 1e9}
_SUFFIXED = re.compile(rf"(?<![\w.,])(\d{{1,9}}(?:\.\d+)?)({'|'.join(_SUFFIXES)})\b")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|er|or|ion|ment|al|e)$")
_SAME = {month[:3]: month for month in MONTHS} | {
    "sept": "september",
    "won": "win",
    "lost": "loss",
    "lose": "loss",
    "loses": "loss",
    "pts": "point",
    "pos": "position",
    "yds": "yard",
    "avg": "average",
    "men": "man",
    "women": "woman",
}


def tokens(text: str) -> list[str]:
    """Lower case, without accents and most marks. Numbers and times stay whole.

    >>> tokens("Núñez's 60,000 at 3:45?")
    ['nunez', '60,000', 'at', '3:45']
    """
    return _tokens(text.replace("\n", " "))


def spelled_out(question: str, cells: str, names: Sequence[Sequence[str]]) -> str:
    """With words for signs, digits for `50k`, and `not` for the `un` before a column's name.

    What the table's `cells`, or its columns' `names`, have as it is stays so.

    >>> spelled_out("unpaid and>=$50k?", "", [["paid"]])
    'not paid and at least 50000 dollars?'
    """
    headers = {word for name in names for word in name}

    def denied(match: re.Match[str]) -> str:
        word, rest = (stem(part.lower()) for part in match.group(0, 1))
        is_denial = rest in headers and word not in headers and phrase([word]) not in cells
        return f"not {match[1]}" if is_denial else match[0]

    def digits(match: re.Match[str]) -> str:
        is_cell = phrase([match[0].lower()]) in cells
        return match[0] if is_cell else f"{float(match[1]) * _SUFFIXES[match[2]]:.15g}"

    question = _DENIED.sub(denied, question)
    question = _PRICE.sub(lambda price: f"{price[2]} {_MONEY[price[1]]}", question)
    return _SUFFIXED.sub(digits, _SIGN.sub(lambda sign: f" {_SIGNS[sign[0]]} ", question))


def stems(text: str) -> list[str]:
    return [*map(stem, tokens(text))]


def stemmed_lines(texts: Sequence[str]) -> list[str]:
    """`^ its stems $` for each text. Both `phrase` and `whole` are substrings of such a line."""
    joined = "\n".join(text.replace("\n", " ") for text in texts)
    lines = " ".join(["^", *map(stem, _tokens(joined)), "$"]).replace("\n", "$\n^")
    return lines.split("\n") if texts else []


def phrase(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "


def whole(words: Sequence[str]) -> str:
    return f"^{phrase(words)}$"


@lru_cache(maxsize=1 << 17)
def stem(token: str) -> str:
    """Without a plural's ending, or a number's commas."""
    if token in _SAME:
        return _SAME[token]
    if not token.isalpha():
        return token.replace(",", "") if _THOUSANDS.fullmatch(token) else token
    if len(token) < 4 or not token.endswith("s") or token.endswith(("ss", "us", "is")):
        return token
    if token.endswith("ies") and token not in ("ties", "movies", "series"):
        return token[:-3] + "y"
    return token[:-2] if token.endswith(("ches", "shes", "sses", "xes")) else token[:-1]


def are_akin(first: str, second: str) -> bool:
    """Whether two stems begin alike, as `directed` and `director` do."""
    shared = max(4, min(len(first), len(second)) - 2)
    return first[:shared] == second[:shared] and len(first) > 3 and first.isalpha()


def root(word: str) -> str:
    """The same for `rated` and `rating`, or `arrive` and `arrival`."""
    return _ENDING.sub("", word)


def _tokens(text: str) -> list[str]:
    text = text.casefold()
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(_LETTERS).lower()
    return _TOKEN.findall(_POSSESSIVE.sub("", text))
