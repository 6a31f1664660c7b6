"""`lit-rl ask --document`: an agent's search of a document, as a record, as text and for a page."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from lit_rl.core.turns import Turn
from lit_rl.text.commands import ANSWER, NO_ANSWER
from lit_rl.text.prose import content_words, stem, words

if TYPE_CHECKING:
    from lit_rl.datamodules.imrc.engine import Search

AGENT = "zoo:imrc/agent"
AGENT_FOR_READERS = "zoo:imrc/scratch"
"""Its search does not consult its own reader, so another can take that one's place."""

_WIDTH = 100


def search_record(search: "Search", played: list[Turn]) -> dict[str, Any]:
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
    if declined:
        reason = _why_declined(search, asked, dict(answers)[NO_ANSWER])
        found = {**dict.fromkeys(found), "answer": "", "reason": reason, "guess": found}
    return {
        "question": search.question.text,
        **found,
        "answers": answers,
        "matched": [word for word in asked if word in words(search.text).folded],
        "search": steps,
    }


def _why_declined(search: "Search", asked: Sequence[str], probability: float) -> str:
    absent = [w for w in asked if not any(f" {stem(w)}" in s.tokens for s in search.sentences)]
    reason = (
        f"the best sentence that the search found is {probability:.0%} likely not to answer this"
    )
    return reason + f", and the document never says {' or '.join(map(repr, absent))}" * bool(absent)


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
