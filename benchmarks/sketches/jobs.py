"""The runs in the sketch worlds."""

from benchmarks.jobs import Job

WORLDS, PLAYERS = ("craft", "extended", "maze"), ("follower", "random")

WAVES: tuple[list[Job], ...] = (
    [
        Job(f"sketches/{player}{end}", test=("-c", f"sketches/{player}", f"--data.world={world}"))
        for world, end in zip(WORLDS, ("", "-extended", "-maze"), strict=True)
        for player in PLAYERS
    ],
    [],
    [],
)
