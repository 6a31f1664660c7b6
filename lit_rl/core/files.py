"""Reading users' files, and writing ours so that a crash never leaves half of one."""

import gzip
import json
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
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


def existing(path: Path) -> Path | None:
    """The file, or else its gzipped copy."""
    return next((own for own in (path, path.with_name(f"{path.name}.gz")) if own.is_file()), None)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from error


def read_text(path: Path) -> str:
    """Plain or gzipped; UTF-8, UTF-16, UTF-32 or Windows-1252. Every line ends in a line feed."""
    data = read_bytes(path)
    if data[:2] == b"\x1f\x8b":
        try:
            data = gzip.decompress(data)
        except (EOFError, OSError, zlib.error) as error:
            raise UserError(f"{path}: damaged, or cut off ({error})") from error
    text = _decode(data)
    if text is None or "\0" in text:
        raise UserError(f"{path}: not text in UTF-8, UTF-16 or Windows-1252")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes) -> str | None:
    with suppress(UnicodeError):
        return data.decode(json.detect_encoding(data))  # By a byte-order mark, or by zero bytes.
    with suppress(UnicodeError):
        text = data.decode("cp1252")
        # Any other old code page would decode too, but into little else than accented letters.
        if len(text.encode("ascii", errors="ignore")) > 0.7 * len(text):
            return text
    return None


def read_json(path: Path, trim: Callable[[str], str] = str) -> Any:
    """`trim` may shorten the text before it is parsed."""
    try:
        return json.loads(trim(read_text(path)))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: not valid JSON, or cut off ({error})") from error


def cache_dir() -> Path:
    """Where generated and downloaded data is kept: `$LIT_RL_CACHE`, or the user's cache."""
    return Path(os.environ.get("LIT_RL_CACHE") or platformdirs.user_cache_dir("lit-rl"))
