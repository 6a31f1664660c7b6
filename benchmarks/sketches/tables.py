"""The table and the GIF of the sketch worlds."""

from pathlib import Path

from lit_rl.datamodules.craft import SketchData, SketchFollower, write_gif

from benchmarks.sketches.jobs import PLAYERS, WORLDS
from benchmarks.store import load
from benchmarks.tables import NOT_RUN, metric
from lit_rl.acting import rollout
from lit_rl.reporting.tables import markdown_table


def animate(path: Path) -> None:
    data = SketchData(valid_layouts=1)
    tasks = [task for task in data.tasks("valid") if task.group == "get[gold]"]
    write_gif(rollout(SketchFollower(), data.make_env(False), tasks, labels=["scene"])[0], path)


def tables() -> dict[str, str]:
    speeds, lines = load("sketches/speed"), []
    for world in WORLDS:
        end = "" if world == "craft" else f"-{world}"
        rate = f"{speeds[0]['steps_per_second'][world]:,.0f}" if speeds else NOT_RUN
        lines.append([f"`{world}`", *(metric(f"sketches/{own}{end}") for own in PLAYERS), rate])
    table = markdown_table(["World", "Follower", "Random", "Steps a second"], lines)
    return {"sketch-worlds": table + "".join(f"\n\nOn: {own['machine']}." for own in speeds)}
