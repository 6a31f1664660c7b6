"""Downloading and unpacking a public data set, within the limits."""

import io
import tarfile
import time
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pooch

from lit_rl.core.errors import UserError, require
from lit_rl.io import limits

PAUSES = 1.0, 3.0
"""The seconds before each further try."""
ADVICE = "name a folder that holds the data with --data.root, or use --data.dataset builtin"

_PASSING = 408, 429
"""Beside those from 500, the statuses that may be gone at the next try."""


def fetch(url: str, sha256: str | None, path: Path) -> None:
    """`path` is written only once the file is whole and has that checksum."""
    pooch.get_logger().setLevel("WARNING")
    for tries, pause in enumerate([*PAUSES, None], start=1):
        try:
            pooch.retrieve(url, sha256, path.name, path.parent, downloader=download)
            return
        except (OSError, ValueError) as error:
            cause, may_pass = _failure(error)
            if pause is None or not may_pass:
                cause += f", after {tries} tries" * (tries > 1)
                raise UserError(f"cannot download {url} ({cause}): {ADVICE}") from error
            time.sleep(pause)


def fetch_folder(archives: Mapping[str, str | None], folder: Path) -> None:
    """Unpack archives, given by address and checksum. The folder appears only once it is whole."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as work:
        for number, (url, sha256) in enumerate(archives.items()):
            fetch(url, sha256, archive := Path(work, f"archive-{number}"))
            try:
                unpack(archive, Path(work, "unpacked"), url)
            except (OSError, EOFError, zipfile.BadZipFile, tarfile.TarError, zlib.error) as error:
                cause = getattr(error, "strerror", None) or "the archive is damaged"
                raise UserError(f"cannot download {url} ({cause}): {ADVICE}") from error
        with suppress(OSError):  # Another process may have been quicker.
            Path(work, "unpacked").rename(folder)


def has_checksum(path: Path, sha256: str) -> bool:
    return bool(pooch.file_hash(path) == sha256)


def _failure(error: BaseException) -> tuple[str, bool]:
    """Its cause, and whether another try may succeed."""
    if not isinstance(error, OSError):
        return "its checksum is wrong", True
    if (reply := getattr(error, "response", None)) is not None:
        status = reply.status_code
        return f"status {status} {reply.reason}".strip(), status >= 500 or status in _PASSING
    is_network = hasattr(error, "request")  # Otherwise the fault is the disk's.
    while earlier := error.__cause__ or error.__context__:
        error = earlier
    cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(cause.split()), is_network


def download(url: str, target: str, owner: Any) -> None:
    """A pooch downloader, with a progress bar."""

    class Limited(io.BufferedWriter):
        def write(self, data: Any) -> int:
            limits.check_size(url, self.tell() + len(data), limits.DOWNLOAD_BYTES)
            return super().write(data)

    with Limited(io.FileIO(target, "w")) as file:
        pooch.HTTPDownloader(progressbar=True)(url, file, owner)


def unpack(archive: Path, folder: Path, url: str) -> None:
    """A zip or tar file, as `url` says. Nothing is written unless all of it is within limits."""
    packed, most = archive.stat().st_size, limits.DOWNLOAD_BYTES
    too_many = f"{url}: holds more than the limit of {limits.DOWNLOAD_FILES:,} files"
    if url.endswith(".zip"):
        with zipfile.ZipFile(archive) as zipped:
            require(len(zipped.infolist()) <= limits.DOWNLOAD_FILES, too_many)
            limits.check_zip(url, zipped, packed, most)
            zipped.extractall(folder)
        return
    with tarfile.open(archive) as tar:
        size = 0
        for count, member in enumerate(tar, start=1):
            require(count <= limits.DOWNLOAD_FILES, too_many)
            limits.check_unpacked(url, size := size + member.size, packed, most)
            is_inside = (folder / member.name).resolve().is_relative_to(folder.resolve())
            is_plain = is_inside and (member.isfile() or member.isdir()) and member.size >= 0
            require(is_plain, f"{url}: {member.name!r} is no plain file inside the archive")
        tar.extraction_filter = getattr(tarfile, "data_filter", None)  # From Python 3.11.4.
        tar.extractall(folder)
