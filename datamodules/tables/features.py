"""The features of an expression: how it fits the question, and what it gives."""

from collections.abc import Sequence
from typing import Any

from lit_rl.systems.mapo.types import NO_TOKEN

from .everyday_functions import BEST_GROUPS
from .functions import LISTED_ROWS
from .language import BUILTINS, TOKEN
from .problem import TableProblem
from .views import View, has_several

_RESULT = "gives_none gives_one gives_two gives_many gives_all repeats option of_several".split()
_FIT = """name_1 name_2 name_3 triggered trigger_before trigger_after column_just_before
    column_before column_just_after column_after column_in_entity trigger_near_column
    trigger_after_column found_here one_here time_rises time_falls""".split()
_STATE = """all_rows latest unused one_row reused covered entity_left column_left computed
    after_value""".split()
CHOICE_FEATURES = [*_RESULT, *_FIT, *_STATE]
EVERYDAY_CHOICE_FEATURES = "leans_with leans_against leans_aptly leans_nearby".split()
BIT = {name: 1 << n for n, name in enumerate(CHOICE_FEATURES + EVERYDAY_CHOICE_FEATURES)}
RESULT_KINDS = 2 ** len(_RESULT)
PAPER_FEATURES = BIT["name_1"] | BIT["name_2"] | BIT["name_3"]
"""How many words of a column's name are in the question."""

TIME_ORDERS = {0: 0, 1: BIT["time_rises"], -1: BIT["time_falls"]}

_SIZES = [BIT["gives_none"], BIT["gives_one"], BIT["gives_two"], 0, 0, BIT["gives_many"]]
_NAMED = [0, BIT["name_1"], BIT["name_1"] | BIT["name_2"], PAPER_FEATURES]
_DIRECTIONS = {
    TOKEN[name]: is_up
    for is_up, names in {
        True: """argmax maximum nth_highest top highest_sum highest_average is_highest is_greater
            filter_greater filter_ge above_average""",
        False: """argmin minimum nth_lowest bottom lowest_sum lowest_average is_lowest is_less
            filter_less filter_le below_average""",
    }.items()
    for name in names.split()
}


def fit_features(problem: TableProblem, function: int, argument: int, column: int) -> int:
    """Of a function with an entity and a view, either of which may be `NO_TOKEN`."""
    trigger = problem.spans[function]
    features = (BIT["triggered"] if trigger else 0) | TIME_ORDERS[problem.table.time_order]
    mention = 0
    if column != NO_TOKEN:
        mention, matched, _, _ = problem.mentions[problem.view(column).column]
        features |= _NAMED[min(matched, 3)]
        if trigger & (mention >> 1 | mention >> 2 | mention >> 3):
            features |= BIT["trigger_near_column"]
        if trigger & (mention << 1 | mention << 2 | mention << 3):
            features |= BIT["trigger_after_column"]
    if problem.first_entity <= argument < len(problem.values):
        entity = problem.entities[argument - problem.first_entity]
        first, after = entity.span & -entity.span, 1 << entity.span.bit_length()
        rows = entity.rows.get(column - problem.first_view, 0)
        for name, holds in (
            ("trigger_before", trigger & first - max(first >> 3, 1)),
            ("trigger_after", trigger & after * 0b111),
            ("column_just_before", mention & first - max(first >> 2, 1)),
            ("column_before", mention & first - max(first >> 5, 1)),
            ("column_just_after", mention & after),
            ("column_after", mention & after * 0b1111),
            ("column_in_entity", mention & entity.span),
            ("found_here", rows),
            ("one_here", rows and not has_several(rows)),
        ):
            if holds:
                features |= BIT[name]
    if problem.language.is_everyday and function in _DIRECTIONS and column != NO_TOKEN:
        features |= _leaning_features(problem, function, argument, column)
    return features


def _leaning_features(problem: TableProblem, function: int, argument: int, column: int) -> int:
    """Whether the question's adjectives point to the function's end of the column."""
    measure = argument if argument in problem.leanings else column
    up, down, apt = problem.leanings[measure]
    is_entity = problem.first_entity <= argument < len(problem.values)
    if is_entity and BUILTINS[function].startswith("filter"):
        first = problem.spans[argument] & -problem.spans[argument]
        up, down = (words & first - max(first >> 4, 1) for words in (up, down))
    along, against = (up, down) if _DIRECTIONS[function] else (down, up)
    named = problem.spans[measure]
    return (
        BIT["leans_with"] * bool(along)
        | BIT["leans_against"] * bool(against)
        | BIT["leans_aptly"] * bool((along | against) & apt)
        | BIT["leans_nearby"] * bool(along & (named | named >> 1 | named >> 2 | named << 2))
    )


def rows_features(given: int, result: int) -> int:
    return _SIZES[min(result.bit_count(), 5)] | BIT["gives_all"] * (result == given)


def result_features(problem: TableProblem, function: int, arguments: Sequence[Any]) -> int:
    """Below `RESULT_KINDS`. No long list is made for it."""
    definition, name = problem.language.functions[function], BUILTINS[function]
    rows: int = arguments[0]
    view: View = arguments[-1]
    if definition.gives_rows:
        return rows_features(rows, definition.run(problem.table, *arguments))
    if name not in LISTED_ROWS:
        if name == "diff" and not has_several(rows):
            return _SIZES[view.count_distinct(rows | arguments[1], 2) > 1]
        is_option = name in BEST_GROUPS and (view.column, True) in problem.named_rows
        return rows_features(problem.table.all_rows, rows) | BIT["option"] * is_option
    listed = LISTED_ROWS[name](view, rows)
    features = _SIZES[view.count_distinct(listed, 5)]
    if has_several(listed):
        features |= BIT["of_several"]
    if listed == view.present:
        features |= BIT["gives_all"]
    if listed & problem.named_rows.get((view.column, True), 0):
        return features | BIT["option"]
    is_named = listed & problem.named_rows.get((view.column, False), 0)
    return features | BIT["repeats"] if is_named else features
