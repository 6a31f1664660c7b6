"""A checkpoint names classes to build. These are the ones that it may name.

They are lit-rl's own unless they contact servers, torch's optimisers and schedulers, those that
this user has trained with, and those in `$LIT_RL_TRUST`.
"""

import hashlib
import importlib.util
import os
import pkgutil
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler

from lit_rl.core.errors import require
from lit_rl.io.files import cache_dir
from lit_rl.io.yaml_files import NotYamlError, parse_yaml

_NAME = re.compile(r"(\w+)[.:].*", re.DOTALL)
_OPTIMISING = re.compile(r"(torch\.optim(?:\.[a-z_]+)?|pytorch_lightning\.cli)\.(\w+)")
_NEVER_IMPORTED = "name", "ckpt_path", "init_from", "spec"
_DEEPEST, _LARGEST_FILE = 30, 1 << 20


def require_trusted(path: Path, stored: Any) -> None:
    """`stored` is the plain data that will be built from the checkpoint at `path`."""
    allowed = re.findall(r"[^\s,]+", os.environ.get("LIT_RL_TRUST", ""))
    refused = [
        name
        for name in foreign_names(stored)
        if not any(re.match(rf"{re.escape(prefix)}($|[.:])", name) for prefix in allowed)
        and not _marker(name).exists()
    ]
    require(
        not refused,
        f"{path}: would run {', '.join(refused)}, from outside lit-rl. "
        f"If you trust its author, set LIT_RL_TRUST={','.join([*allowed, *refused])}",
    )


def remember(config: Any) -> None:
    """The user trains with this config, so later checkpoints may name its classes."""
    for name in foreign_names(config):
        with suppress(OSError):
            _marker(name).parent.mkdir(parents=True, exist_ok=True)
            _marker(name).write_text(name, errors="replace")


def foreign_names(stored: Any) -> list[str]:
    """Each text in it that could be imported, and is none of lit-rl's classes."""
    found = (_NAME.fullmatch(text.strip()) for text in _texts(stored, _DEEPEST))
    names = {name[0] for name in found if name and _exists(name[1])}
    return sorted(name for name in names if not _is_ours(name) and not _is_optimising(name))


def _texts(value: Any, depth: int) -> Iterator[str]:
    """With those that the config parser would find by reading a text as YAML, or as a file."""
    require(depth > 0, "a stored config is nested too deeply")
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in _NEVER_IMPORTED]
    if isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item, depth - 1)
    elif isinstance(value, str):
        yield value
        inner = None
        with suppress(OSError, RuntimeError, ValueError, NotYamlError):
            path = Path(value).expanduser()
            is_small = os.path.isfile(path) and path.stat().st_size < _LARGEST_FILE  # noqa: PTH113
            inner = parse_yaml(
                path.read_text() if is_small else value, Path("a stored option"), fast=True
            )
        if inner != value:
            yield from _texts(inner, depth - 1)


def _exists(module: str) -> bool:
    return module in sys.modules or importlib.util.find_spec(module) is not None


def _is_ours(name: str) -> bool:
    """A path through one of our modules can lead to anything that the module has imported."""
    if not name.startswith("lit_rl.") or "._" in name:
        return False
    is_gymnasium_id = ":" in name and "/" in name
    try:
        found = pkgutil.resolve_name(name.partition(":")[0] if is_gymnasium_id else name)
    except (ImportError, AttributeError, ValueError):
        return True  # Nothing can be built from it, and the config parser will say so.
    if is_gymnasium_id:
        return isinstance(found, ModuleType) and found.__name__.startswith("lit_rl.")
    is_class = isinstance(found, type) and found.__module__.startswith("lit_rl.")
    return is_class and not getattr(found, "contacts_servers", False)


def _is_optimising(name: str) -> bool:
    found = _OPTIMISING.fullmatch(name)
    kind = found and getattr(sys.modules.get(found[1]), found[2], None)
    return isinstance(kind, type) and issubclass(kind, Optimizer | LRScheduler)


def _marker(name: str) -> Path:
    return cache_dir() / "trusted-v1" / hashlib.sha256(name.encode(errors="replace")).hexdigest()
