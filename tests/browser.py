"""Debian's chromium, headless."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

needs_browser = pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium on the PATH")


def shown(page, place=""):
    """The document once its scripts have run."""
    quiet = ["background-networking", "component-update", "sync", "gpu", "quic"]
    flags = ["--headless", "--no-first-run", *(f"--disable-{name}" for name in quiet)]
    flags += ["--no-sandbox"] * (os.geteuid() == 0) + [
        f"--user-data-dir={Path('profile').resolve()}"
    ]
    command = ["chromium", *flags, "--dump-dom", Path(page).resolve().as_uri() + place]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
