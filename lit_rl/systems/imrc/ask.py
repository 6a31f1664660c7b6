"""`lit-rl ask --document`: an agent's search of a document, as a record, as text and for a page."""

import textwrap
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from lit_rl.core.turns import Turn
from lit_rl.text.commands import ANSWER, NO_ANSWER
from lit_rl.text.prose import REFERRING, content_words, stem, words

if TYPE_CHECKING:
    from lit_rl.datamodules.imrc.engine import Search

AGENT = "zoo:imrc/agent"
AGENT_FOR_READERS = "zoo:imrc/scratch"
"""Its search does not consult its own reader, so another can take that one's place."""

_WIDTH = 100
_SHORT_QUESTION, _SHORT_STEM = 2, 4
"""In content words, and in letters."""
_ASKING, _KINDS = ("what", "which", "how"), {"name", "price", "cost"}
"""The word after one of the first, or any of the second, names the kind of answer: "what year"."""


def search_record(search: "Search", played: list[Turn], may_decline: bool) -> dict[str, Any]:
    """Places count characters of the decoded text, in which a line ends in one line feed."""
    text: str = search.question.document.text

    def line(start: int) -> int:
        return text.count("\n", 0, start) + 1

    steps = []
    for turn in played[:-1]:
        if turn.command:
            search.send(turn.command)
        start, sentence, _ = search.sentences[search.place]
        shown = " ".join(sentence.split())
        steps.append({"command": turn.command or None, "line": line(start), "sentence": shown})
    answers, command = played[-2].answers, played[-1].command
    if declined := command == f"{ANSWER} {NO_ANSWER}":
        command = f"{ANSWER} {next(span for span, _ in answers if span != NO_ANSWER)}"
    search.send(command)
    answer, start = search.located() or (search.answer or "", None)
    found = {
        "answer": " ".join((search.answer or "").split()),
        "start": start,
        "end": None if start is None else start + len(answer),
        "line": None if start is None else line(start),
    }
    asked = content_words(words(search.question.text).folded)
    doubt = dict(answers)[NO_ANSWER] if declined else None
    if may_decline and (reason := _why_declined(search, asked, doubt)):
        found = {**dict.fromkeys(found), "answer": "", "reason": reason, "guess": found}
    return {
        "question": search.question.text,
        **found,
        "answers": answers,
        "matched": [word for word in asked if word in words(search.text).folded],
        "search": steps,
    }


def _why_declined(search: "Search", asked: Sequence[str], doubt: float | None) -> str:
    """Nothing if the answer is given. If the agent declined, `doubt` is its probability for that.

    SQuAD's questions are long and often reworded, so the verifier makes little of one word. In
    "Who painted the lighthouse?" that is half of the question, so a short one's words must all be
    met, besides those that name the kind of answer.
    """
    asked = [word for word in asked if word not in ("many", "much")]
    said = words(search.question.text).folded
    kinds = {after for before, after in pairwise(said) if before in _ASKING} | _KINDS
    is_short = 0 < len(asked) <= _SHORT_QUESTION
    unmet = _unmet(search, [word for word in asked if word not in kinds])
    best = "the best sentence that the search found"
    if doubt is None:
        return f"{best} does not say {_either(unmet)}" if is_short and unmet else ""
    absent = [w for w in unmet if not any(f" {stem(w)}" in s.tokens for s in search.sentences)]
    reason = f"{best} is {doubt:.0%} likely not to answer this"
    return reason + f", and the document never says {_either(absent)}" * bool(absent)


def _unmet(search: "Search", asked: Sequence[str]) -> list[str]:
    """The words that the last sentence lacks, along with the one that it may refer to."""
    said = words(search.text).folded
    if search.place and said[0] in REFERRING:
        said += words(search.sentences[search.place - 1].text).folded
    stems = {word[:_SHORT_STEM] for word in said}
    return [word for word in asked if word[:_SHORT_STEM] not in stems]


def _either(missing: Sequence[str]) -> str:
    return " or ".join(map(repr, missing))


def describe(record: dict[str, Any]) -> str:
    lines = []
    for step in record["search"]:
        lines += [f"> {step['command']}"] * bool(step["command"])
        first = f"line {step['line']}: "
        lines += textwrap.wrap(first + step["sentence"], _WIDTH, subsequent_indent=" " * len(first))
    if guess := record.get("guess"):
        lines += ["", *textwrap.wrap(f"No answer: {record['reason']}.", _WIDTH)]
        lines.append(f"Only a guess, from line {guess['line']}: {guess['answer']}")
        return "\n".join([*lines, *record["notes"]])
    others = "; ".join(f"{' '.join(span.split())} {p:.0%}" for span, p in record["answers"][:3])
    source = f"From line {record['line']}. " if record["line"] else ""
    lines += ["", f"Answer: {record['answer']}", f"{source}Likeliest: {others}"]
    if not record["matched"]:
        lines.append("No word of the question is in that sentence: this may be a mere guess.")
    return "\n".join([*lines, *record["notes"]])


def as_recorded(played: list[Turn], record: dict[str, Any]) -> list[Turn]:
    """A declined question's last turn says so, with the reason."""
    if "reason" not in record:
        return played
    command, text = f"{ANSWER} {NO_ANSWER}", f"No answer: {record['reason']}."
    return [*played[:-1], played[-1]._replace(command=command, text=text)]


def without_unread_truths(finished: "Search", played: list[Turn]) -> list[Turn]:
    """The verdict quotes the true answers, which may stand in lines that were never read."""
    read = "\n".join(turn.text for turn in played[:-1])
    if finished.answer is None or all(truth in read for truth in finished.question.truths):
        return played
    return [*played[:-1], played[-1]._replace(text=f"F1 {finished.score:.2f}.")]


def sentences_read(search: "Search", played: list[Turn]) -> dict[str, Any]:
    """The memory at each turn, and the sentences read: each before, in and after the answer."""
    memories = [search.memory]
    for turn in played[1:]:
        search.send(turn.command)
        memories.append(search.memory)
    count, answer = len(search.sentences), search.located()
    sentences = []
    for number in sorted(set().union(*memories)):
        start, text, _ = search.sentences[number]
        left = right = len(text)
        if answer and 0 <= answer.start - start < len(text):
            left, right = answer.start - start, answer.start - start + len(answer.text)
        sentences.append([number, text[:left], text[left:right], text[right:]])
    scored = bool(search.question.truths)
    return {"count": count, "sentences": sentences, "memories": memories, "scored": scored}
