"""Checks of a datamodule's options, which from Python have passed through no parser."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from lit_rl.core.errors import require
from lit_rl.io.files import expanded


def optional_path(name: str, given: str | Path | None) -> Path | None:
    if given is None:
        return None
    is_path = isinstance(given, str | os.PathLike) and given != ""
    require(is_path, f"{name} must be a path: {given!r}")
    return expanded(given)


def comma_list(given: Sequence[str] | str) -> list[str]:
    """A list of names, which may be given as one text with commas."""
    names = given.split(",") if isinstance(given, str) else map(str, given)
    return [name.strip() for name in names if name.strip()]


def require_choice(name: str, given: Any, literal: Any) -> None:
    """`literal` is the `Literal` type of the choices."""
    choices = get_args(literal)
    require(given in choices, f"{name} must be one of {', '.join(choices)}, not {given!r}")
