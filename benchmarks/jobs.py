"""A run behind the docs' figures."""

from collections.abc import Sequence
from typing import NamedTuple

from benchmarks.store import ROOT

RUNS = ROOT / "runs" / "results"


class Job(NamedTuple):
    name: str
    fit: Sequence[str] = ()
    """Empty if there is nothing to train."""
    test: Sequence[str] = ()
    """After a fit, they apply to its best checkpoint."""
    seed: int = 0
    ships: str = ""
    """The name in the zoo that its best checkpoint gets, if the zoo lacks it."""
    keeps: Sequence[str] = ()
    """Fields of the first test task's record that its file in `results/` holds too."""


def trained(config: str, seeds: int = 1, ships: str = "") -> list[Job]:
    """A shipped config as it stands. Seed 0 is the one that ships."""
    return [Job(config, ("-c", config), (), seed, "" if seed else ships) for seed in range(seeds)]


def start_from(name: str) -> tuple[str, str]:
    return "--init_from", checkpoint_of(name)[1]


def checkpoint_of(name: str, which: str = "best", seed: int = 0) -> tuple[str, str]:
    return "--ckpt_path", str(RUNS / f"{name}-seed{seed}/checkpoints/{which}.ckpt")
