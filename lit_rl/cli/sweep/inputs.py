"""Checksums of the files that a trial reads, so that an edit to one makes a new trial.

The earlier trials count again if the edit is undone. A config's comments do not count.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from lit_rl.core.errors import UserError
from lit_rl.experiment.shipped import CONFIGS, read_configs
from lit_rl.io.home import without_home
from lit_rl.io.run_state import FILE
from lit_rl.io.yaml_files import parse_yaml, read_yaml

_NO_INPUT = re.compile(
    r"name|wandb\b.*|trainer\b.*\.(logger|profiler|default_root_dir|dirpath)\b.*"
)
"""Options that are labels, or say where to write."""
_MODULE = re.compile(r"(?!lit_rl\.)([A-Za-z_]\w*(?:\.\w+)*)[.:][\w/-]+")
_CONFIG_SUFFIXES = (".yaml", ".yml")
_SECTIONS = ("model", "data", "trainer", "collector")


class Inputs:
    """Configs count by their options; data and the user's modules by their bytes.

    Args:
        skipped: The sweep's own file and folder, which a folder of data may hold.
    """

    def __init__(self, *skipped: Path) -> None:
        self._skipped = {path.resolve() for path in skipped}
        self._of_option = cache(lambda option, value: dict(self._read_option(option, value)))
        self._of_folder, self._of_version = cache(self._read_folder), cache(_read_version)

    def of(self, arguments: Sequence[str]) -> dict[str, str]:
        """By name, for each file or folder that those of `lit-rl fit`, or its configs, name."""
        found: dict[str, str] = {}
        option = ""
        for argument in arguments:
            value = argument
            if argument.startswith("-"):
                option, _, value = argument.lstrip("-").partition("=")
            found |= self._of_option(option, value)
        return found

    def look_again(self) -> None:
        """At files. Folders may be large, and are read once."""
        self._of_option.cache_clear()

    def _read_option(self, option: str, value: str) -> Iterator[tuple[str, str]]:
        with suppress(UserError):  # The trial itself will say what is wrong.
            if option in ("c", "config"):
                for path, config in read_configs(value) if value else ():
                    yield _name(path), _digest(config)
                    yield from self._within("", config)
            else:
                is_inline = value.startswith(("{", "["))
                yield from self._within(option, parse_yaml(value, Path()) if is_inline else value)

    def _within(self, option: str, value: Any, depth: int = 0) -> Iterator[tuple[str, str]]:
        if _NO_INPUT.fullmatch(option):
            return
        if isinstance(value, dict):
            for key, item in value.items():
                yield from self._within(f"{option}.{key}".lstrip("."), item, depth)
        elif isinstance(value, list):
            for item in value:
                yield from self._within(option, item, depth)
        elif isinstance(value, str) and (value.strip("./~") or option.endswith(("root", "games"))):
            for path in _named_paths(value):
                config = None
                if depth < 2 and (option in _SECTIONS or path.suffix in _CONFIG_SUFFIXES):
                    with suppress(UserError):
                        config = read_yaml(path)
                read = self._of_folder if path.is_dir() else self._of_file
                yield _name(path), _digest(config) if config else read(path)
                yield from self._within(option, config, depth + 1)

    def _read_folder(self, top: Path) -> str:
        files = sorted(self._below(top))
        return _digest([(file.relative_to(top).as_posix(), self._of_file(file)) for file in files])

    def _below(self, top: Path) -> Iterator[Path]:
        """Without hidden files, and what runs write."""
        for folder, inner, names in os.walk(top):
            if FILE in names or Path(folder).resolve() in self._skipped:
                inner.clear()
                continue
            inner[:] = [name for name in inner if not name.startswith((".", "__pycache__"))]
            paths = (Path(folder, name) for name in names if not name.startswith("."))
            yield from (p for p in paths if p.is_file() and p.resolve() not in self._skipped)

    def _of_file(self, path: Path) -> str:
        try:
            facts = path.stat()
            return self._of_version(path, facts.st_size, facts.st_mtime_ns)
        except OSError:
            return "unreadable"


def _read_version(path: Path, *cache_key: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _named_paths(value: str) -> list[Path]:
    """The file or folder of that name, or the module of a class, if it is below this folder."""
    module = _MODULE.fullmatch(value)
    stem = module[1].replace(".", os.sep) if module else ""
    names = [os.path.expanduser(value), *[f"{stem}.py"] * bool(stem)]  # noqa: PTH111
    names += [stem] * os.path.isfile(f"{stem}/__init__.py")  # noqa: PTH113
    # Path's own tests raise on a long value.
    return [Path(n) for n in names if os.path.isfile(n) or os.path.isdir(n)]  # noqa: PTH112, PTH113


def _name(path: Path) -> str:
    """The same wherever lit-rl is installed."""
    if CONFIGS in path.parents:
        return path.relative_to(CONFIGS).as_posix()
    return str(without_home(str(path)))


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(_ordered(value), default=str).encode()).hexdigest()[:16]


def _ordered(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _ordered(value[key]) for key in sorted(value, key=str)}
    return [*map(_ordered, value)] if isinstance(value, list) else value
