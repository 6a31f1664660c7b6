"""Question files: SQuAD's JSON, the JSON Lines of MRQA and of Hugging Face, and NewsQA."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lit_rl.core.errors import UserError, require
from lit_rl.io.json_values import as_list, json_records

from . import newsqa
from .scoring import normalised

_MISSHAPEN = TypeError, ValueError, AttributeError, IndexError, OverflowError, RecursionError

Span = tuple[str, int]
"""A text with its start, which is -1 if the file gives none."""


class Entry(NamedTuple):
    """A question as its file has it."""

    name: str
    title: str
    """Of its article. Where the file has none, each passage is an article."""
    context: str
    question: str
    answers: list[Span]
    aliases: Sequence[str] = ()
    """As in `PassageQuestion`, as is `split`."""
    split: str = ""
    is_bad: bool = False
    """The data set's makers found that it makes no sense."""


def parse(text: str, path: Path, needs_answers: bool = True) -> list[Entry]:
    """The format goes by the content, and not by the file's name."""
    require(bool(text.strip()), f"{path}: is empty")
    is_json = text.lstrip()[0] in "{["
    records = json_records(text, path, "entry") if is_json else newsqa.csv_rows(text, path)
    entries: list[Entry] = []
    is_mrqa = False
    for place, record in records:
        try:
            if isinstance(record, dict) and record.keys() == {"header"}:
                is_mrqa = True
                continue
            for entry in _entries(record, "", is_mrqa, {} if needs_answers else {"answers": []}):
                entries.append(entry._replace(name=entry.name or f"number {len(entries) + 1}"))
        except KeyError as error:
            raise UserError(f"{path}, {place}: has no {error}") from error
        except _MISSHAPEN as error:
            raise UserError(f"{path}, {place}: not in a known format ({error})") from error
    require(bool(entries), f"{path}: holds no questions")
    return entries


def _entries(record: Any, title: str, is_mrqa: bool, defaults: dict[str, Any]) -> Iterator[Entry]:
    if not isinstance(record, dict):
        raise TypeError(f"expected an object, not {type(record).__name__}")
    title, split = str(record.get("title") or title), ""
    if "paragraphs" in record:
        for paragraph in as_list(record["paragraphs"]):
            yield from _entries(paragraph, title, is_mrqa, defaults)
        return
    if "answer_token_ranges" in record or "answer_char_ranges" in record:
        record = newsqa.of_row(record)
    elif "questions" in record and "text" in record:
        record, split = newsqa.of_story(record), newsqa.SPLITS.get(record.get("type") or "", "")
    context = _text(record["context"])
    for asked in as_list(record.get("qas", record)):
        name = asked.get("id", asked.get("qid"))
        answers, aliases = _answers({**defaults, **asked}, context, is_mrqa)
        name, question = "" if name is None else str(name), _text(asked["question"])
        is_bad = bool(asked.get("is_bad"))
        yield Entry(name, title or context, context, question, answers, aliases, split, is_bad)


def _answers(asked: dict[str, Any], context: str, is_mrqa: bool) -> tuple[list[Span], list[str]]:
    """MRQA scores by `answers`, whether or not they are in the passage."""
    if str(asked.get("is_impossible")).lower() in ("true", "1", "1.0"):
        return [], []
    if not (is_mrqa or "qid" in asked or "detected_answers" in asked):
        return _listed(asked["answers"]), []
    detected = [*_detected(asked.get("detected_answers"), context)]
    accepted = _listed(asked.get("answers") if detected else asked["answers"])
    return detected or accepted, [text for text, _ in accepted if text.strip()]


def _listed(answers: Any) -> list[Span]:
    """Of texts or records, or of one. A record holds one answer, or lists of texts and starts."""
    spans: list[Span] = []
    for answer in as_list(answers):
        record = answer if isinstance(answer, dict) else {"text": answer}
        texts = as_list(record["text"])
        starts = as_list(record.get("answer_start")) or [None] * len(texts)
        if texts and len(starts) != len(texts):
            raise ValueError(f"answers has {len(texts)} of text and {len(starts)} of answer_start")
        spans += zip(map(_answer_text, texts), map(_start, starts), strict=False)
    return spans


def _detected(detected: Any, context: str) -> Iterator[Span]:
    """MRQA's spans include their last character. Hugging Face stores them in columns."""
    for answer in as_list(detected):
        texts, spans = answer["text"], answer["char_spans"]
        for text, places in (
            zip(texts, spans, strict=True) if isinstance(texts, list) else [(texts, spans)]
        ):
            if isinstance(places, dict):
                places = [*zip(as_list(places["start"]), as_list(places["end"]), strict=True)]
            elif places and isinstance(places[0], int):
                places = [places]
            for start, end in places or [(-1, -1)]:
                yield _spanned(context, _answer_text(text), int(start), int(end) + 1)


def _spanned(context: str, text: str, start: int, end: int) -> Span:
    """The passage's own words, unless the span has slipped off a text that stands elsewhere."""
    quoted = context[start:end] if start >= 0 else ""
    fits = normalised(quoted) == normalised(text) or text.lower() not in context.lower()
    return quoted if quoted and fits else text, start


def _start(value: Any) -> int:
    return -1 if value is None else int(value)


def _answer_text(value: Any) -> str:
    """Spreadsheets and data frames turn the text 1911 into a number."""
    return str(value).removesuffix(".0") if type(value) in (int, float) else _text(value)


def _text(value: Any) -> str:
    if not isinstance(value, str | None):
        raise TypeError(f"expected text, not {type(value).__name__}")
    return value or ""
