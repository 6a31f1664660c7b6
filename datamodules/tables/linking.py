"""The features of a question's words and constants, which no program changes."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import get_args

from lit_rl.systems.mapo.types import Constant, LinkedQuestion

from .entities import LinkedEntity, Origin
from .lexicon import fits_question_word
from .problem import TableProblem
from .table import Table
from .triggers import COMPARATIVE, SUPERLATIVE, degree
from .views import union
from .wording import STOP_WORDS, phrase

WORD_FEATURES = """in_table in_header starts_entity in_entity in_whole_cell number superlative
    comparative plural in_column_name in_list in_akin low early late""".split()
_KINDS = "column string number date second_number".split()
_COLUMN = """leftmost leftmost_text all_different few_different only_view has_numbers has_dates
    mostly_numbers years rising falling counts_rows has_gaps long_text small_numbers times
    full_names named half_named wholly_named phrase outdone first_named asked_for holds_entity
    holds_cell holds_list""".split()
_ENTITY = "list long unplaced one_row in_one_column names_column stop_word inside_other".split()
CONSTANT_FEATURES = [*_KINDS, *_COLUMN, *_ENTITY, *get_args(Origin)]
EVERYDAY_CONSTANT_FEATURES = "flags repeats named_outright fits_question_word range".split()
EVERYDAY_WORD_FEATURES = "unlinked hints_column names_measure".split()

_DIRECTIONS = [
    frozenset(words.split())
    for words in (
        """least less fewest fewer lowest lower smallest smaller shortest shorter cheapest cheaper
        lightest lighter slowest slower narrowest narrower minimum min under below""",
        "earliest earlier oldest older sooner soonest first",
        "latest later newest newer youngest younger recent recently last",
    )
]
_ASKING = frozenset("what which many much who name whose".split())


def bits(flags: Iterable[object]) -> int:
    return sum(1 << place for place, flag in enumerate(flags) if flag)


def link(problem: TableProblem) -> LinkedQuestion:
    """With the paper's features, a word is only in the table or not, and a constant of a kind."""
    words = _word_features(problem)
    if problem.language.is_everyday:
        more = _everyday_word_features(problem)
        words = [a | b << len(WORD_FEATURES) for a, b in zip(words, more, strict=True)]
    constants = [*_columns(problem), *(_entity(problem, entity) for entity in problem.entities)]
    if problem.language.features == "paper":
        words = [features & 1 for features in words]
        constants = [
            Constant(name, 0 if features & 1 else mention, features % 2 ** len(_KINDS))
            for name, mention, features in constants
        ]
    return LinkedQuestion(
        problem.question, problem.words or ("",), (*words,) or (0,), (*constants,), problem.names
    )


def _word_features(problem: TableProblem) -> list[int]:
    table, entities = problem.table, problem.entities
    headers = {word for name in table.header_words for word in name}
    strings = [entity for entity in entities if entity.values.kind == "string"]
    spans = [
        union(entity.span & -entity.span for entity in strings),
        union(entity.span for entity in strings),
        union(entity.span for entity in strings if entity.origin == "cell"),
        union(entity.span for entity in entities if entity.values.kind != "string"),
    ]
    later = [
        union(mention.words for mention in problem.mentions if mention.share == 1),
        union(entity.span for entity in entities if entity.is_list),
        union(entity.span for entity in entities if entity.origin == "akin"),
    ]
    placed = union(entity.span for entity in entities if entity.rows)
    return [
        bits(
            (
                placed >> place & 1 or (word not in STOP_WORDS and phrase([word]) in table.text),
                word in headers,
                *(span >> place & 1 for span in spans),
                degree(token) == SUPERLATIVE,
                degree(token, problem.language.is_everyday) == COMPARATIVE,
                token != word and token.endswith("s"),
                *(span >> place & 1 for span in later),
                *(token in direction for direction in _DIRECTIONS),
            )
        )
        for place, (token, word) in enumerate(zip(problem.tokens, problem.words, strict=True))
    ]


def _everyday_word_features(problem: TableProblem) -> Iterator[int]:
    views = [*enumerate(problem.table.views, problem.first_view)]
    linked, hinting = union(problem.spans), union(problem.spans[token] for token, _ in views)
    measures = union(
        problem.spans[token]
        for token, view in views
        if view.kind == "number" and not view.has_years
    )
    for place, word in enumerate(problem.words):
        is_unlinked = word not in STOP_WORDS and not linked >> place & 1
        yield bits((is_unlinked, hinting >> place & 1, measures >> place & 1))


def _columns(problem: TableProblem) -> Iterator[Constant]:
    table, mentions = problem.table, problem.mentions
    named = union(mention.words for mention in mentions)
    asking = bits(word in _ASKING for word in problem.words)
    asking &= -asking
    times = {view.column for view in table.views if view.is_time}
    for number, (view, fixed) in enumerate(zip(table.views, _view_features(table), strict=True)):
        words, matched, share, is_phrase = mentions[view.column]
        held = [entity for entity in problem.entities if number in entity.rows]
        flags = (
            words,
            share >= 0.5,
            share == 1,
            is_phrase,
            any(m.words & words and (m.share, m.matched) > (share, matched) for m in mentions),
            words & named & -named,
            words & asking * 0b1110,
            held,
            any(entity.origin == "cell" for entity in held),
            any(entity.is_list for entity in held),
        )
        features = fixed | bits(flags) << CONSTANT_FEATURES.index("named")
        name = table.header_words[view.column]
        if problem.language.is_everyday:
            is_outright = not {*name}.difference(STOP_WORDS).isdisjoint(problem.words)
            is_time = view.column in times
            fits = (is_time or view.kind == "string") and fits_question_word(
                problem.words, name, is_time
            )
            more = view.flags, view.has_repeats, is_outright, fits
            features |= bits(more) << len(CONSTANT_FEATURES)
        yield Constant(name, words, features)


@lru_cache(maxsize=1 << 12)
def _view_features(table: Table) -> list[int]:
    count, found = len(table.rows), []
    texts = [
        view.column
        for view in table.views
        if not any(v.column == view.column and v.kind != "string" for v in table.views)
    ]
    for view in table.views:
        parts = {other.part: other for other in table.views if other.column == view.column}
        numbers = parts["number"].distinct if "number" in parts else []
        ordered = view if view.kind != "string" else parts.get("date") or parts.get("number")
        cells = parts["string"].distinct[:50] if "string" in parts else []
        flags = (
            True,
            *(view.kind == kind for kind in _KINDS[1:4]),
            view.part == "number2",
            view.column == 0,
            texts[:1] == [view.column],
            len(view.distinct) >= 0.9 * count,
            len(view.distinct) <= 0.4 * count,
            len(parts) == 1,
            numbers,
            "date" in parts,
            numbers and parts["number"].present.bit_count() > 0.8 * count,
            numbers and parts["number"].has_years,
            ordered and ordered.trend > 0,
            ordered and ordered.trend < 0,
            numbers and numbers[0] == 1 and 0.7 * count <= numbers[-1] <= count + 1,
            view.filled != table.all_rows,
            sum(map(len, cells)) > 30 * len(cells),
            numbers and numbers[-1] <= 12,
            numbers and 2 * sum(":" in cell for cell in cells) > len(cells) > 0,
            2 * sum(cell.istitle() and cell.count(" ") == 1 for cell in cells) > len(cells),
        )
        found.append(bits(flags))
    return found


def _entity(problem: TableProblem, entity: LinkedEntity) -> Constant:
    span, views = entity.span, problem.table.views
    words = [word for place, word in enumerate(problem.words) if span >> place & 1]
    flags = (
        entity.is_list,
        len(words) > 1,
        not entity.rows,
        any(rows.bit_count() == 1 for rows in entity.rows.values()),
        len({views[view].column for view in entity.rows}) == 1,
        any(mention.words & span == span for mention in problem.mentions),
        STOP_WORDS.issuperset(words),
        any(o.span & span == span != o.span and not o.is_list for o in problem.entities),
        *(entity.origin == origin for origin in get_args(Origin)),
    )
    kind = 1 << _KINDS.index(entity.values.kind)
    kind |= entity.is_range << len(CONSTANT_FEATURES) + EVERYDAY_CONSTANT_FEATURES.index("range")
    return Constant((), span, kind | bits(flags) << len(_KINDS) + len(_COLUMN))
