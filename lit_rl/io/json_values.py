"""JSON and JSON Lines, read alike."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lit_rl.core.errors import UserError
from lit_rl.io import limits

_SPACE = re.compile(r"[\s\ufeff]*")


def json_records(text: str, path: Path, item: str) -> Iterator[tuple[str, Any]]:
    """Each value, or each item of a list or of an object's `data`, after its place in the file.

    Args:
        item: What a list's item is called in that place.
    """
    for place, value in json_values(text, path):
        if isinstance(value, dict) and isinstance(value.get("data"), list):
            value = value["data"]
        if isinstance(value, list):
            yield from ((f"{item} {number}", each) for number, each in enumerate(value, start=1))
        else:
            yield place, value


def json_values(text: str, path: Path) -> Iterator[tuple[str, Any]]:
    """Each value at the top, after the line that it starts on."""
    decoder, at, line = json.JSONDecoder(strict=False), 0, 1
    while (start := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", at, start)
        try:
            value, end = decoder.raw_decode(text, start)
        except RecursionError:
            raise limits.too_deep(path) from None
        except ValueError as error:
            raise UserError(f"{path}, line {line}: not valid JSON, or cut off ({error})") from error
        limits.check_json_depth(path, value)
        yield f"line {line}", value
        at, line = end, line + text.count("\n", start, end)


def as_list(value: Any) -> list[Any]:
    """Where a list is due, a lone value is a list of one, and null an empty one."""
    return value if isinstance(value, list) else [] if value is None else [value]
