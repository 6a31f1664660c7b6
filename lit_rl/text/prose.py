"""Sentences and words of ordinary prose, in any script, with their places in the text."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

MAX_SENTENCE = 150
"""Tokens. A longer sentence is cut there."""

PARAGRAPH = "\u2029"
"""Unicode's paragraph separator. It ends a sentence, as a blank line does."""

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
_SHORTENED = "Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Gov|Sen|Rev|Inc|Ltd|Co|Corp|Bros|vs|v|c|ca|approx"
_TOKEN = regex.compile(
    rf"(?V1)(?:\p{{L}}\.){{2,9}}|(?:\p{{Lu}}|{_SHORTENED})\.(?=[ ,])|No\.(?= \d)"  # U.S., J., Dr.
    rf"|{_LETTER}{{1,60}}(?:(?:(?<=\d)[.,](?=\d)|\.(?=\p{{Ll}})){_LETTER}{{1,60}}){{0,9}}"  # 3.5
    rf"|['\u2019]s\b|\.\.\.|\S\p{{M}}{{0,9}}"
)
_ENDS = frozenset(".?!\u3002\uff01\uff1f\u0964\u061f")
_CLOSING = frozenset("\"')]\u201d\u2019\u00bb\u300d")
_ITEM = regex.compile(r"[-*+\u2022] |\d{1,3}[.)] ")

REFERRING = ("he", "she", "it", "they", "this", "these", "his", "her", "its", "their")
"""A sentence that starts with one of these leans on the one before it."""

FUNCTION_WORDS = frozenset(
    """a an the this that these those some any each all both few more most other such no not nor own
    same i me my we us our you your he him his she her it its itself they them their themselves 's
    what which who whom whose when where why how am is are was were be been being has have had
    having do does did doing can could would should ought and but or if because as so than too very
    until while then once here there again further only of at by for with about against between into
    through during before after above below to from up down in out on off over under""".split()
)


class Words(NamedTuple):
    folded: tuple[str, ...]
    """The tokens as they are compared: without case, and however their accents were encoded."""
    starts: tuple[int, ...]
    ends: tuple[int, ...]


@lru_cache(maxsize=1 << 16)
def fold(token: str) -> str:
    folded = "".join(unicodedata.normalize("NFKC", token).lower().split())
    return folded.replace("\u2019", "'") or token


@lru_cache(maxsize=1 << 12)
def words(text: str) -> Words:
    """Words and marks.

    >>> words("Dr. Who's 3.5-ton box").folded
    ('dr.', 'who', "'s", '3.5', '-', 'ton', 'box')
    """
    found = [(fold(match[0]), *match.span()) for match in _TOKEN.finditer(text)]
    return Words(*zip(*found, strict=True)) if found else Words((), (), ())


def sentences(text: str) -> Iterator[tuple[int, int, list[str]]]:
    """The start, the end and the folded tokens of each sentence that holds a word."""
    tokens: list[str] = []
    start = end = 0
    ended = False
    for match in _TOKEN.finditer(text):
        token, (left, right) = match[0], match.span()
        trails = left == end and (token in _CLOSING or token in _ENDS)
        if (ended and not trails) or len(tokens) == MAX_SENTENCE or _new_block(text, end, left):
            if any(map(is_word, tokens)):
                yield start, end, tokens
            tokens, ended = [], False
        if not tokens:
            start = left
        numbers_item = len(tokens) == 1 and tokens[0].isdigit()
        tokens.append(fold(token))
        end, ended = right, ended or (token in _ENDS and not numbers_item)
    if any(map(is_word, tokens)):
        yield start, end, tokens


def _new_block(text: str, end: int, start: int) -> bool:
    """Whether a paragraph or a list's item begins at `start`, after the spaces from `end` on."""
    gap = text[end:start]
    if gap in ("", " "):
        return False
    return PARAGRAPH in gap or gap.count("\n") > (0 if _ITEM.match(text, start) else 1)


@lru_cache(maxsize=1 << 16)
def is_word(token: str) -> bool:
    return any(map(str.isalnum, token))


def content_words(tokens: Iterable[str]) -> tuple[str, ...]:
    """Each once, in their order, without marks and function words."""
    return tuple(dict.fromkeys(t for t in tokens if t not in FUNCTION_WORDS and is_word(t)))


def stem(word: str) -> str:
    return word[:5]
