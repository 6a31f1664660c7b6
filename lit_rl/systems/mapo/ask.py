"""`lit-rl ask --table`: the program that an agent wrote for a user's table, as text."""

from typing import Any

from lit_rl.core import display

AGENT = "zoo:mapo/everyday"

_ROWS_PRINTED, _ITEMS_PRINTED, _CELL_WIDTH = 10, 50, 30


def describe(record: dict[str, Any]) -> str:
    if record["program"] is None:
        guess = record["guess"]
        lines = [f"No program answers this: {record['reason']}.", ""]
        lines += [f"Only a guess: {_listed(guess['answer'])}", *_program(guess)]
        return "\n".join([*lines, *record["notes"]])
    count = record["row_count"]
    shown = [[str(row["line"]), *row["cells"]] for row in record["rows"][:_ROWS_PRINTED]]
    grid = [[*map(_shortened, row)] for row in (["line", *record["header"]], *shown)]
    return "\n".join(
        [
            f"Answer: {_listed(record['answer'])}",
            f"The agent gives it a probability of {record['probability']:.0%}.",
            "",
            *_program(record),
            "",
            f"Rows used: {count:,}" + f", of which the first {len(shown)}" * (count > len(shown)),
            *[display.table(grid)] * bool(shown),
            *record["notes"],
        ]
    )


def _listed(items: list[str]) -> str:
    more = f", and {len(items) - _ITEMS_PRINTED:,} more" * (len(items) > _ITEMS_PRINTED)
    return " | ".join(items[:_ITEMS_PRINTED]) + more


def _program(found: dict[str, Any]) -> list[str]:
    return [f"v{number} = {call}" for number, call in enumerate(found["program"])]


def _shortened(cell: str) -> str:
    return cell if len(cell) <= _CELL_WIDTH else cell[: _CELL_WIDTH - 3] + "..."
