"""The ids of a belief's features: hashed ones for words, and fixed ones for counts and ages."""

import zlib
from functools import lru_cache
from itertools import accumulate, pairwise

from lit_rl.systems.general.lexicon import OPENER, SLOT, Parsed, split_name

FAR = 5
"""Longer distances count as this."""
_COUNTED = {
    "age": 8, "times": 4, "goal_sentence": 4, "same_place": 1, "rank": 6, "status": 18,
    "offset": 8, "link": 3, "route": 8, "typed": 5, "none": 1, "here": 1, "visits": 5,
    "order": 12, "overall": 12, "size": 12, "repeats": 5, "since": 8, "tried_here": 4,
    "leads": 2, "frontier": 8, "verbatim": 4, "next": 3, "step": 12,
    "from_goal": FAR + 1, "from_latest": FAR + 1,
}  # fmt: skip
"""How many values each feature has."""
FIRST = dict(zip(_COUNTED, accumulate(_COUNTED.values(), initial=0), strict=False))
"""The id of each one's value 0."""
FIXED = sum(_COUNTED.values())
NAMES = 1 << 13
"""Ids from here on are the words of names. Those from `FIXED` to here are other hashed features."""
SIZE = 3 << 12


@lru_cache(maxsize=1 << 12)
def hashed(*parts: object) -> int:
    text = " ".join(map(str, parts)).encode(errors="replace")
    return FIXED + zlib.crc32(text) % (NAMES - FIXED)


def log_bucket(count: int, buckets: int = 8) -> int:
    """0, 1, 2, then 3 to 4, 5 to 8, and so on.

    >>> [log_bucket(n) for n in (0, 1, 2, 3, 4, 5, 9, 1000)]
    [0, 1, 2, 3, 3, 4, 5, 7]
    """
    return min(count if count < 3 else (count - 1).bit_length() + 1, buckets - 1)


@lru_cache(maxsize=1 << 14)
def of_name(name: str) -> tuple[int, ...]:
    words, number = split_name(name)
    ids = [NAMES + zlib.crc32(word.encode(errors="replace")) % (SIZE - NAMES) for word in words]
    size = [] if number is None else [FIRST["size"] + log_bucket(int(min(number, 1e6)), 12)]
    return (*ids, *size)


@lru_cache(maxsize=1 << 14)
def of_words(source: str, words: tuple[str, ...]) -> tuple[int, ...]:
    """Its distinct words and word pairs. `source` tells commands from the text."""
    grams = [*(word for word in words if word != SLOT and word[0].isalnum()), *pairwise(words)]
    return tuple(dict.fromkeys(hashed(source, gram) for gram in grams or [words]))


@lru_cache(maxsize=1 << 14)
def of_roles(source: str, form: tuple[str, ...]) -> tuple[tuple[int, int], ...]:
    """For each slot: its neighbours, and its place in this kind of sentence."""
    padded = ("", "", *form, "")
    places = [place for place, token in enumerate(form) if token == SLOT]
    return tuple(
        (
            hashed(source, "between", *padded[place : place + 4]),
            hashed(source, "slot", *form[:OPENER], min(index, 3), padded[place + 1]),
        )
        for index, place in enumerate(places)
    )


@lru_cache(maxsize=1 << 12)
def of_goal_mention(parsed: Parsed, index: int, is_rough: bool) -> tuple[int, ...]:
    """What a node gets for being named by the goal: itself or its kind, or else roughly."""
    place, padded = parsed.spans[index].place, ("", "", *parsed.form)
    is_last = index == len(parsed.spans) - 1
    return (
        hashed("goal", is_rough),
        hashed("goal", is_rough, min(index, 5), is_last),
        hashed("goal after", is_rough, padded[place + 1]),
        hashed("goal after", is_rough, *padded[place : place + 2]),
    )
