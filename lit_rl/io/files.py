"""Reading users' files, and writing ours so that a crash never leaves half of one."""

import gzip
import io
import json
import os
import re
import stat
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

import chardet
import platformdirs

from lit_rl.core.errors import UserError, require
from lit_rl.io import limits

GZIP = b"\x1f\x8b"
_URL = re.compile(r"\w[\w+.:-]+:/")  # Path has made one slash of two. A drive has one letter.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "cp949", "gb18030", "big5hkscs"),
    *("mac-roman", "mac-iceland", "mac-turkish", "mac-latin2"),
)
"""What Windows and macOS save. With more to choose from, chardet mistakes more short files."""


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write a file beside `path` that takes its place only once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with unfinished.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            unfinished.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode("utf-8", errors="backslashreplace"))


def expanded(path: str | Path) -> Path:
    """With the home folder in place of a leading `~`. A URL would become a local folder."""
    require(not _URL.match(str(path)), f"{path}: is a URL; give a path on a mounted file system")
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise UserError(f"{path}: no home folder is known for {Path(path).parts[0]}") from None


def existing(path: Path) -> Path | None:
    """The file, or else its gzipped copy."""
    names = path, Path(f"{path}.gz")
    return next(filter(os.path.isfile, names), None)  # `Path.is_file` raises at too long a name.


def file_in(folder: Path, *names: str) -> Path:
    """The first of those files that the folder holds, plain or gzipped."""
    for name in names:
        if path := existing(folder / name):
            return path
    raise UserError(f"{folder}: holds no {' or '.join(names)}")


@contextmanager
def opened(path: Path, most: int) -> Iterator[io.BufferedReader]:
    """A file of at most `most` bytes, or a pipe or terminal, whose bytes the caller must count."""
    require("\0" not in str(path), f"{str(path)!r}: is no file name")
    try:
        with path.open("rb") as file:
            facts = os.fstat(file.fileno())
            is_device = stat.S_ISCHR(facts.st_mode) or stat.S_ISBLK(facts.st_mode)
            require(not is_device or file.isatty(), f"{path}: is a device, and no file")
            limits.check_size(path, facts.st_size, most)
            yield file
    except (OSError, UnicodeEncodeError) as error:
        raise UserError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def read_bytes(path: Path, most: int | None = None) -> bytes:
    """`most` is the limit in bytes: by default, that of data files."""
    most = most or limits.DATA_BYTES
    with opened(path, most) as file:
        size = os.fstat(file.fileno()).st_size
        most = most if file.seekable() else min(most, limits.PIPE_BYTES)
        pieces = [file.read(size)]
        while piece := file.read(limits.MB):  # A pipe tells no size.
            limits.check_size(path, size := size + len(piece), most)
            pieces.append(piece)
    return b"".join(pieces)


def unpacked(path: Path, data: bytes, most: int | None = None) -> bytes:
    """A file's bytes, gunzipped if need be. Much is kept only once it is known to fit."""
    if not data.startswith(GZIP):
        return data
    pieces, size = [], 0
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            while piece := file.read(limits.MB):
                size += len(piece)
                limits.check_unpacked(path, size, len(data), most or limits.DATA_BYTES)
                if size <= limits.SMALL_BYTES:
                    pieces.append(piece)
            if size <= limits.SMALL_BYTES:
                return b"".join(pieces)
            pieces.clear()
            file.rewind()
            return file.read(size)
    except (EOFError, OSError, zlib.error) as error:
        raise UserError(f"{path}: damaged, or cut off ({error})") from error


def read_text(path: Path, most: int | None = None) -> str:
    """Plain or gzipped, in Unicode or a code page. Every line ends in a line feed."""
    return as_text(path, read_bytes(path, most), most)


def as_text(
    path: Path,
    data: bytes,
    most: int | None = None,
    encoding: str | None = None,
    note: Callable[[str], None] | None = None,
) -> str:
    """`read_text` of bytes that were read already: a pipe gives them only once.

    Args:
        encoding: By default it is detected.
        note: Is told of a detected encoding other than Unicode's. By default that is a warning.
    """
    data = unpacked(path, data, most)
    detect = partial(chardet.detect, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    found = encoding or detect(data)["encoding"] or "utf-8"
    try:
        text = data.decode(found)
    except LookupError:
        raise UserError(f"no encoding has the name {found}") from None
    except UnicodeError:
        text = "\0"
    require("\0" not in text, f"{path}: not text" + f" in {encoding}" * bool(encoding))
    if not (encoding or text.isascii() or found.lower().startswith("utf")):
        _check_unmixed(path, data)
        if note is None:
            warnings.warn(
                f"{path}: read as {found}; if that is wrong, save it as UTF-8", stacklevel=1
            )
        else:
            note(f"Read the file as {found}: --encoding changes that.")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _check_unmixed(path: Path, data: bytes) -> None:
    """No encoding reads a file that is UTF-8 but for some bytes."""
    text = data.decode(errors="replace")
    strays = text.count("\ufffd")
    if len(text) - len(text.encode("ascii", errors="ignore")) >= 2 * strays > 0:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise UserError(f"{path}, line {line}: has a byte of another encoding in a UTF-8 text")


def read_json(path: Path, most: int | None = None) -> Any:
    try:
        return parse_json(read_text(path, most), path)
    except ValueError as error:
        raise UserError(f"{path}: not valid JSON, or cut off ({error})") from error


def parse_json(text: str, where: Path | str) -> Any:
    """Deep nesting is a `UserError`. Bad syntax stays a `ValueError`, for the caller to word."""
    try:
        value = json.loads(text)
    except RecursionError:
        raise limits.too_deep(where) from None
    limits.check_json_depth(where, value)
    return value


def cache_dir() -> Path:
    """Where generated and downloaded data is kept: `$LIT_RL_CACHE`, or the user's cache."""
    return expanded(os.environ.get("LIT_RL_CACHE") or platformdirs.user_cache_dir("lit-rl"))
