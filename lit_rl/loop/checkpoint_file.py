"""The checkpoint format: written atomically, stamped with a version, and never unpickled."""

import io
import zipfile
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning.plugins.io import TorchCheckpointIO

from lit_rl.core.errors import UserError, require
from lit_rl.core.files import read_bytes, replacing

KEY = "lit_rl"
"""Our section of a Lightning checkpoint: format, config, spec, progress, validation, seen tasks."""

FORMAT = 1

Checkpoint = dict[str, Any]


def write_checkpoint(checkpoint: Checkpoint, path: Path) -> None:
    data = io.BytesIO()  # In memory first, so that a full disk is an OSError and not torch's own.
    torch.save(checkpoint, data)
    with replacing(path) as file:
        file.write(data.getbuffer())


def read_checkpoint(path: Path) -> Checkpoint:
    data = io.BytesIO(read_bytes(path))
    try:
        if zipfile.ZipFile(data).testzip():  # torch would take damaged tensors for good ones.
            raise zipfile.BadZipFile
        data.seek(0)
        checkpoint = torch.load(data, map_location="cpu", weights_only=True)
    except Exception as error:  # torch raises many kinds, depending on where the damage is.
        raise UserError(
            f"{path}: not a checkpoint that can be read safely: it is cut off, damaged or foreign"
        ) from error
    is_ours = isinstance(checkpoint, dict) and isinstance(checkpoint.get(KEY), dict)
    require(is_ours, f"{path}: not a lit-rl checkpoint")
    version = checkpoint[KEY].get("format")
    require(
        version == FORMAT,
        f"{path}: has checkpoint format {version}, and this lit-rl reads {FORMAT}; upgrade lit-rl",
    )
    return dict(checkpoint)


class AtomicCheckpointIO(TorchCheckpointIO):
    """Lightning's own write is atomic only if the temp folder is on the target's file system."""

    def save_checkpoint(
        self, checkpoint: Checkpoint, path: str | Path, storage_options: Any = None
    ) -> None:
        write_checkpoint(checkpoint, Path(path))

    def load_checkpoint(self, path: str | Path, *args: Any, **kwargs: Any) -> Checkpoint:
        return read_checkpoint(Path(path))
