"""Questions that their passage does not answer, made from those that it does."""

from collections.abc import Iterable
from random import Random

from lit_rl.text.prose import content_words, stem, words

from .records import PassageQuestion, Sentence

_PAIRS = """first last, largest smallest, highest lowest, oldest youngest, earliest latest,
    best worst, longest shortest, north south, east west, northern southern, eastern western,
    begin end, began ended, start end, won lost, win lose, born died, increase decrease,
    increased decreased, high low, large small, early late, old new, upper lower, major minor,
    public private, male female, men women, first second, second third, opened closed,
    maximum minimum"""
_OPPOSITES = [(a, b) for pair in map(str.split, _PAIRS.split(",")) for a, b in (pair, pair[::-1])]


def answer_sentences(question: PassageQuestion) -> list[Sentence]:
    """Those that hold any part of a true answer."""
    spans = [(start, start + len(text)) for text, start in question.answers]
    return [
        sentence
        for sentence in question.document.sentences
        if any(
            sentence.start < end and start < sentence.start + len(sentence.text)
            for start, end in spans
        )
    ]


def without_answer(question: PassageQuestion) -> PassageQuestion:
    """Its passage loses the answer's sentences, unless nothing would be left."""
    gone = answer_sentences(question)
    kept = [sentence for sentence in question.document.sentences if sentence not in gone]
    if not (gone and kept):
        return question
    return question._replace(
        document=question.document._replace(sentences=kept), answers=(), aliases=()
    )


def with_other_word(
    question: PassageQuestion, donors: Iterable[PassageQuestion], rng: Random
) -> PassageQuestion:
    """It asks about something else: a word that led to the answer becomes its opposite, or a word
    of the same form from one of the `donors`. It stays as it is if there is no such word."""
    keys = _key_words(question)
    told = {
        stem(token) for sentence in answer_sentences(question) for token in sentence.tokens.split()
    }
    spelt = {question.text[start:end]: (start, end) for start, end in keys}
    swaps = [(word, other) for word, other in _OPPOSITES if word in spelt]
    if not swaps or rng.random() < 0.3:
        offered = [donor.text[start:end] for donor in donors for start, end in _key_words(donor)]
        swaps = [
            (word, other) for word in spelt for other in offered if _form(word) == _form(other)
        ]
    swaps = [(word, other) for word, other in swaps if stem(other.lower()) not in told]
    if not swaps:
        return question
    word = rng.choice([*dict(swaps)])
    other, (start, end) = rng.choice([new for old, new in swaps if old == word]), spelt[word]
    text = question.text[:start] + other + question.text[end:]
    return question._replace(text=text, answers=(), aliases=())


def _key_words(question: PassageQuestion) -> list[tuple[int, int]]:
    """The places of its content words that the answer's sentence has too."""
    told, asked = "".join(s.tokens for s in answer_sentences(question)), words(question.text)
    shared = {word for word in content_words(asked.folded) if f" {word} " in told}
    return [(start, end) for word, start, end in zip(*asked, strict=True) if word in shared]


def _form(word: str) -> tuple[bool, ...]:
    return (
        word[0].isupper(),
        word[0].isdigit(),
        *map(word.endswith, ("ed", "ing", "s", "ly", "est")),
    )
