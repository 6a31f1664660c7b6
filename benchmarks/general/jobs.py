"""The general agent's runs on the small worlds."""

from benchmarks.general.skills import WORLDS
from benchmarks.jobs import Job

CONFIGS = "agent", "imitation", "random"


def _skills() -> list[Job]:
    jobs = []
    for world in WORLDS:
        for config in CONFIGS:
            options = "-c", f"gym/{config}", f"--data.env={world.__module__}.{world.__name__}"
            fit, test = ((), options) if config == "random" else (options, ())
            jobs.append(Job(f"skills/{world.__name__.lower()}-{config}", fit, test))
    return jobs


WAVES: tuple[list[Job], ...] = ([], _skills(), [])
