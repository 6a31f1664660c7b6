"""Where a run writes. Nothing here lets it write over another run, or over a user's files."""

import secrets
import time
import warnings
from pathlib import Path

from lit_rl.core.errors import require
from lit_rl.loop.checkpoint_file import read_checkpoint, write_checkpoint


def new_run_dir(root: Path, label: str) -> Path:
    """Two runs started in the same second get different names."""
    return root / f"{label}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"


def own_run_dir(checkpoint: Path) -> Path | None:
    """The folder of the run that a checkpoint lies in, if it still does."""
    folder = checkpoint.parent if checkpoint.parent.name else checkpoint.resolve().parent
    return folder.parent if folder.name == "checkpoints" else None


def check_resumable(path: Path, max_epochs: int | None) -> None:
    checkpoint = read_checkpoint(path)
    require(
        "optimizer_states" in checkpoint,
        f"{path}: holds only weights; resume from last.ckpt, or use --init_from",
    )
    done = checkpoint["loops"]["fit_loop"]["epoch_progress"]["total"]["processed"]
    require(
        max_epochs is None or max_epochs < 0 or done <= max_epochs,
        f"{path}: has done {done} epochs; give a larger --trainer.max_epochs to train on",
    )


def check_free(run_dir: Path, resume_from: Path | None) -> None:
    """A fit may write in the folder of the run that it resumes, or in one with no such files."""
    folder = run_dir / "checkpoints"
    if resume_from is not None and resume_from.resolve().parent == folder.resolve():
        return
    require(
        not any(folder.glob("*.ckpt")),
        f"{run_dir}: already holds a run; resume it with --ckpt_path {folder / 'last.ckpt'}, "
        "or choose another --run_dir",
    )
    for name in ("config.yaml", "metrics.csv"):
        require(
            not (run_dir / name).exists(),
            f"{run_dir}: already holds a {name}, which fit would replace; choose another --run_dir",
        )


def bring_best(resume_from: Path, best: Path) -> None:
    """A run that goes on in another folder still has its best weights to beat."""
    earlier = resume_from.with_name(best.name)
    if best.exists() or earlier.resolve() == best.resolve():
        return
    if earlier.exists():
        write_checkpoint(read_checkpoint(earlier), best)
    else:
        warnings.warn(f"no {best.name} is beside {resume_from}: choosing it afresh", stacklevel=1)
