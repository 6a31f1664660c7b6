"""The files that evaluations write. A new one loses no earlier one, and no file of the user's."""

import json
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import FileLock

from lit_rl.core.errors import UserError, require
from lit_rl.io.files import read_json, replacing

FILES = {"validate": "validation.json", "test": "results.json", "predict": "predictions.jsonl"}
CHATS = "chats.jsonl"


def check_output(path: Path) -> None:
    require(
        not path.exists() or _is_ours(path),
        f"{path}: was not written by lit-rl, or is damaged; move it, or choose another --run_dir",
    )


def write_output(path: Path, text: str) -> None:
    """An earlier `results.json` becomes `results.1.json`, the next `results.2.json`, and so on."""
    data = text.encode()
    lock = FileLock(path.with_name(".lit-rl.output.lock"))
    with suppress(NotImplementedError):  # Some network file systems have no locks.
        lock.acquire()
    try:
        check_output(path)
        with replacing(path) as file:
            file.write(data)
            file.flush()  # A full disk must show before anything has moved.
            if path.exists() and path.read_bytes() != data:
                numbered = (path.with_stem(f"{path.stem}.{number}") for number in count(1))
                path.rename(next(free for free in numbered if not free.exists()))
    finally:
        lock.release()


def _is_ours(path: Path) -> bool:
    with suppress(UserError, OSError, ValueError, TypeError):
        if path.suffix == ".json":
            return {"format", "metrics", "conditions", "cost"} <= set(read_json(path))
        with path.open("rb") as file:
            keys = "messages help" if path.name == CHATS else "group actions observations"
            return {"id", *keys.split()} <= set(json.loads(file.readline()))
    return False
