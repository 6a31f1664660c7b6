"""NewsQA (Trischler et al., 2017): its CSV files and its JSON, each as records of Hugging Face.

The true answer is the consensus. In the JSON it is `consensus`, and each split takes the stories of
its `type`, unless the file has only one type. The combined CSV marks no splits; its answer is the
choice of at least half of `validated_answers`, or with none the workers' commonest selection. As in
the makers' code, `is_question_bad` only names the reason where that gives no span, and
`is_answer_absent` is ignored. A tokenised CSV has `answer_token_ranges`, with -1:-1 for none; of
several ranges, the best match counts.
"""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from lit_rl.core.errors import require
from lit_rl.io.delimited import delimited_rows, delimiter_of

SPLITS = {"train": "train", "dev": "valid", "test": "test"}
"""By a story's `type`."""

_RANGE = re.compile(r"(?<![-\d])(\d{1,9}):(\d{1,9})")

Record = dict[str, Any]


def csv_rows(text: str, path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each after its place in the file."""
    head = text.lstrip().partition("\n")[0]
    require(
        "story_text" in head.lower(), f"{path}: neither JSON nor a CSV with a story_text column"
    )
    rows = delimited_rows(text, path, delimiter_of(head))  # Stories have marks of every kind.
    limit = csv.field_size_limit(2**31 - 1)
    try:
        names = [name.strip().lower() for name in next(rows)[1]]
        require("story_text" in names, f"{path}: has no column story_text")
        has_ranges = "answer_token_ranges" in names or "answer_char_ranges" in names
        require(has_ranges, f"{path}: has no column answer_token_ranges or answer_char_ranges")
        for number, cells in rows:
            place = f"line {number}"
            require(
                len(cells) == len(names), f"{path}, {place}: has {len(cells)} of {len(names)} cells"
            )
            yield place, dict(zip(names, cells, strict=True)) | {"id": place}
    finally:
        csv.field_size_limit(limit)


def of_row(row: Record) -> Record:
    """Token ranges are the agreed answer already. Character ranges are every worker's."""
    story, is_bad = row["story_text"], False
    if "answer_token_ranges" in row:
        tokens, answers = _tokens(story), []
        for first, last in _ranges(row["answer_token_ranges"]):
            is_inside = first < last <= len(tokens)
            start, end = (tokens[first][0], tokens[last - 1][1]) if is_inside else (0, 0)
            answers.append(_span(story, start, end))
    else:
        agreed = _consensus(row["answer_char_ranges"], row.get("validated_answers"))
        answers = [_span(story, start, end) for start, end in _ranges(agreed)]
        is_bad = agreed == "bad_question"
    is_bad = not answers and (is_bad or _share(row.get("is_question_bad")) >= 0.5)
    asked = {"id": row.get("id"), "question": row["question"], "answers": answers}
    return {"context": story, **asked, "is_bad": is_bad}


def of_story(story: Record) -> Record:
    text, name, questions = story["text"], story.get("storyId"), []
    for number, asked in enumerate(story["questions"], start=1):
        agreed = asked["consensus"]
        answers = [_span(text, int(agreed["s"]), int(agreed["e"]))] if "s" in agreed else []
        key, is_bad = name and f"{name}, question {number}", bool(agreed.get("badQuestion"))
        questions.append({"id": key, "question": asked["q"], "answers": answers, "is_bad": is_bad})
    if (kind := story.get("type")) and kind not in SPLITS:
        raise ValueError(f"a story's type is train, dev or test, not {kind!r}")
    return {"context": text, "qas": questions}


def _consensus(selections: str, validated: Any) -> str:
    """The choice of at least half of the validators; with none, the workers' commonest.

    >>> _consensus("0:4|None|None", ""), _consensus("0:4|5:9", '{"5:9": 2, "none": 1}')
    ('None', '5:9')
    """
    is_text = isinstance(validated, str)
    if votes := Counter((json.loads(validated.strip() or "{}") if is_text else validated) or {}):
        choice, count = votes.most_common(1)[0]
        return str(choice) if 2 * count >= votes.total() else "none"
    return Counter(map(str.strip, re.split("[|,]", selections))).most_common(1)[0][0]


def _ranges(text: str) -> list[tuple[int, int]]:
    return [(int(start), int(end)) for start, end in _RANGE.findall(text)]


@lru_cache(maxsize=1)
def _tokens(story: str) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer(r"\S+", story)]


def _span(story: str, start: int, end: int) -> Record:
    """A range that is not in the story gives a text that is not in it either."""
    return {"text": story[start:end] * (start >= 0) or "\0", "answer_start": start}


def _share(cell: Any) -> float:
    """The files have `?` where no worker was asked."""
    return 0.0 if cell in (None, "", "?") else float(str(cell).replace(",", "."))
