"""Where the official games are: in a folder that the user names, or downloaded once."""

import os
from pathlib import Path

from lit_rl.core.errors import require
from lit_rl.io.downloads import fetch_folder
from lit_rl.io.files import cache_dir, expanded

FOLDER, VARIABLE = "json_2.1.1", "ALFWORLD_DATA"
RELEASES = "https://github.com/alfworld/alfworld/releases/download/"
ARCHIVES = "0.4.0/json_2.1.2_tw-pddl.zip", "0.2.2/json_2.1.1_json.zip"
"""The games and people's goals, as ALFWorld 0.4.2 names them. It states no checksums."""


def splits_folder(root: Path | None) -> Path:
    """The folder that holds `train`, `valid_unseen` and the other splits."""
    source = "--data.root"
    if root is None and os.environ.get(VARIABLE):
        root, source = expanded(os.environ[VARIABLE]), f"${VARIABLE}"
    if root is None:
        root, source = cache_dir() / "alfworld", "the cache: delete it, to download anew"
        if not root.exists():
            fetch_folder({RELEASES + name: None for name in ARCHIVES}, root)
    folder = root if root.name == FOLDER else root / FOLDER
    require(root.is_dir(), f"{root}: no such folder ({source})")
    require(folder.is_dir(), f"{root}: holds no {FOLDER}/ with ALFWorld's games ({source})")
    return folder
