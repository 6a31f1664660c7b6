"""A trained agent, for the commands that read the user's input before they import torch."""

import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lit_rl.zoo import find_checkpoint

if TYPE_CHECKING:
    from lit_rl.loop import Agent


def load_agent(ckpt_path: str, options: Mapping[str, Any] | None = None) -> "Agent":
    from lit_rl.experiment import runner

    return runner.load_agent(ckpt_path, options)


def kept_agent(ckpt_path: str, options: Mapping[str, Any] | None = None) -> "Agent":
    """One of the last few that were loaded, unless its file has changed since."""
    path = Path(find_checkpoint(ckpt_path))
    if not path.is_file():
        return load_agent(ckpt_path, options)  # Which says what is wrong.
    facts = path.stat()
    return _kept(ckpt_path, json.dumps(options), facts.st_ino, facts.st_mtime_ns, facts.st_size)


@lru_cache(maxsize=4)
def _kept(ckpt_path: str, options: str, *version: int) -> "Agent":
    return load_agent(ckpt_path, json.loads(options))
