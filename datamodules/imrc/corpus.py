"""A file's questions, checked and tokenised once."""

import gzip
import hashlib
import json
import re
import unicodedata
import warnings
import zlib
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

from lit_rl.core.errors import require
from lit_rl.core.splits import Split
from lit_rl.io.files import as_text, cache_dir, read_bytes, replacing

from .engine import VERSION
from .formats import Entry, parse
from .records import Answer, Document, PassageQuestion, Sentence

CACHE_FORMAT = 2

FLAWS = {
    "unanswerable": "left out, as they have no answer",
    "empty": "left out, as the question or its passage is empty",
    "answer_not_found": "left out, as no answer is in the passage",
    "answer_dropped": "kept without an answer that is not in the passage",
    "offset_repaired": "had a wrong answer offset, which was repaired",
    "bad_question": "left out, as the data set marks them as bad",
}
LEFT_OUT = {
    "unanswerable": "no answer",
    "empty": "empty question or passage",
    "answer_not_found": "answer not in the passage",
    "bad_question": "bad question",
}
"""The flaws that cost a question its place, as results name them."""

_MISREAD = re.compile(
    r'"answers"\s*:\s*\{|"is_impossible"\s*:\s*"|"(?:detected_answers|header|qid)"|(?i:story_text)'
)
"""A cache of format 1 may have wrong answers for a file with any of these."""
_NAMED = 5


class Corpus(NamedTuple):
    articles: list[list[PassageQuestion]]
    flaws: dict[str, list[str]]
    """For any of `FLAWS`, the ids of its questions."""

    @property
    def is_one_split(self) -> bool:
        """Whether it is one of the splits that its file tells apart."""
        return bool(self.articles[0][0].split)


def read_corpus(
    path: Path, split: Split = "test", needs_answers: bool = True, unanswerable: bool = False
) -> Corpus:
    """From the cache if the file's bytes were read before. Each kind of flaw gets a warning.

    Args:
        split: The one to take, if the file tells several apart.
        needs_answers: Leave out the questions that have none in their passage.
        unanswerable: Of those, keep the ones that the file gives no answer.
    """
    data = read_bytes(path)
    kept = "-unanswerable" * unanswerable if needs_answers else "-all"
    digest = hashlib.sha256(data).hexdigest()[:32] + kept

    def cached(part: str = "", version: int = CACHE_FORMAT) -> Path:
        return cache_dir() / "imrc" / f"{digest}{part}-format{version}-tokens{VERSION}.json.gz"

    corpus = _load(cached()) or _load(cached(f"-{split}"))
    if corpus is None:
        text = as_text(path, data)
        if cached(version=1).exists() and not _MISREAD.search(text):
            corpus = _load(cached(version=1))
    if corpus is None:
        entries = parse(text, path, needs_answers)
        if is_divided := len({entry.split for entry in entries}) > 1:
            entries = [entry for entry in entries if entry.split == split]
            require(bool(entries), f"{path}: has no story for {split}: add --data.{split}")
        else:
            entries = [entry._replace(split="") for entry in entries]
        corpus = checked(entries, needs_answers, unanswerable)
        # The cache only saves time.
        with suppress(OSError), replacing(cached(f"-{split}" * is_divided)) as file:
            file.write(gzip.compress(json.dumps(_plain(corpus)).encode(), compresslevel=1))
    notes = [
        f"{len(names)} {FLAWS[flaw]} ({', '.join(names[:_NAMED])}{', ...' * (len(names) > _NAMED)})"
        for flaw, names in corpus.flaws.items()
    ]
    require(bool(corpus.articles), f"{path}: no question is left: {'; '.join(notes)}")
    for note in notes:
        warnings.warn(f"{path}: of its questions, {note}", stacklevel=2)
    return corpus


def checked(
    entries: Iterable[Entry], needs_answers: bool = True, unanswerable: bool = False
) -> Corpus:
    documents: dict[str, Document] = {}
    articles: dict[str, list[PassageQuestion]] = defaultdict(list)
    flaws: dict[str, list[str]] = defaultdict(list)
    for name, title, context, question, given, aliases, split, is_bad in entries:
        if context not in documents:
            documents[context] = Document.of(context)
        document = documents[context]
        given = [(text, start) for text, start in given if text.strip()]
        found = [_find(context, text, start) for text, start in given]
        answers = list(dict.fromkeys(filter(None, found)))
        if not (question.strip() and document.sentences):
            flaws["empty"].append(name)
        elif is_bad:
            flaws["bad_question"].append(name)
        elif needs_answers and not (answers or aliases) and (given or not unanswerable):
            flaws["answer_not_found" if given else "unanswerable"].append(name)
        else:
            if None in found and not aliases:
                flaws["answer_dropped"].append(name)
            if any(at >= 0 and not context.startswith(t, at) for t, at in compress(given, found)):
                flaws["offset_repaired"].append(name)
            asked = PassageQuestion(name, question.strip(), document, answers, [*aliases], split)
            articles[title].append(asked)
    return Corpus(list(articles.values()), dict(flaws))


def _find(context: str, text: str, start: int) -> Answer | None:
    """Where the file says, or else the nearest place, as whole words in their case if it can."""
    if start >= 0 and context.startswith(text, start):
        return Answer(text.strip(), start + len(text) - len(text.lstrip()))
    forms = dict.fromkeys([text, *(unicodedata.normalize(form, text) for form in ("NFC", "NFD"))])
    loose = "|".join(r"\s+".join(map(re.escape, form.split())) for form in forms)
    whole = rf"(?<!\w)(?:{loose})(?!\w)"
    for pattern in (whole, f"(?i){whole}", loose):
        if matches := list(re.finditer(pattern, context)):
            nearest = min(matches, key=lambda match: abs(match.start() - start))
            return Answer(nearest[0], nearest.start())
    return None


def _plain(corpus: Corpus) -> dict[str, Any]:
    documents = {q.document.text: q.document for article in corpus.articles for q in article}
    numbers = {text: number for number, text in enumerate(documents)}
    articles = [
        [(q.name, q.text, numbers[q.document.text], q.answers, q.aliases, q.split) for q in article]
        for article in corpus.articles
    ]
    return {"documents": list(documents.values()), "articles": articles, "flaws": corpus.flaws}


def _load(cached: Path) -> Corpus | None:
    with suppress(OSError, EOFError, ValueError, zlib.error):
        return _restore(json.loads(gzip.decompress(cached.read_bytes())))
    return None


def _restore(plain: dict[str, Any]) -> Corpus:
    documents = [Document(text, [Sentence(*s) for s in rows]) for text, rows in plain["documents"]]
    articles = [
        [
            PassageQuestion(name, text, documents[n], [Answer(*a) for a in answers], *rest)
            for name, text, n, answers, *rest in each
        ]
        for each in plain["articles"]
    ]
    return Corpus(articles, plain["flaws"])
