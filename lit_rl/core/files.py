"""Reading users' files, and writing ours so that a crash never leaves half of one."""

import gzip
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import platformdirs

from lit_rl.core.errors import UserError


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write a file beside `path` that takes its place only once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode("utf-8", errors="backslashreplace"))


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from error


def decode(data: bytes, path: Path) -> str:
    """UTF-8, or whatever a byte-order mark says."""
    try:
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeError as error:
        raise UserError(f"{path}: not UTF-8 or UTF-16 text") from error


def read_json(path: Path) -> Any:
    """Plain or gzipped."""
    data = read_bytes(path)
    try:
        return json.loads(gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data)
    except (ValueError, RecursionError, EOFError, OSError, zlib.error) as error:
        raise UserError(f"{path}: not valid JSON, or cut off ({error})") from error


def cache_dir() -> Path:
    """Where generated and downloaded data is kept: `$LIT_RL_CACHE`, or the user's cache."""
    return Path(os.environ.get("LIT_RL_CACHE") or platformdirs.user_cache_dir("lit-rl"))
