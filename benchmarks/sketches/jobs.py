"""The runs in the sketch worlds."""

from benchmarks.jobs import RUNS, Job, trained

WORLDS, PLAYERS = ("craft", "extended", "maze"), ("follower", "random")
BASELINES = "joint", "independent"
ABLATIONS = (
    *(f"critic-{name}" for name in ("state", "task", "constant")),
    *(f"curriculum-{name}" for name in ("length", "success", "none")),
)
SEEDS = range(3)

_HELD_OUT = "--data.held_out=[bed, axe]"
_IN_THE_MAZE = "--config=sketches/maze", "--model.sub_policies.patience=100"


def _checkpoint(name: str, seed: int) -> str:
    return str(RUNS / f"sketches/{name}-seed{seed}/checkpoints/best.ckpt")


def _master(name: str, seed: int) -> Job:
    """Each seed has the sub-policies of that seed. The zoo's are those of seed 0."""
    own = [f"--model.options.ckpt_path={_checkpoint('held-out', seed)}"] * (seed > 0)
    return Job(f"sketches/{name}", ("-c", f"sketches/{name}", *own), (), seed)


def _tested(name: str, source: str, seed: int, *options: str) -> Job:
    return Job(f"sketches/{name}", (), ("--ckpt_path", _checkpoint(source, seed), *options), seed)


WAVES: tuple[list[Job], ...] = (
    [
        *trained("sketches/paper-craft"),
        *trained("sketches/held-out", len(SEEDS), "sketches/held-out"),
        *trained("sketches/craft", len(SEEDS), "sketches/craft"),
        *(job for name in ("maze", "quick") for job in trained(f"sketches/{name}", len(SEEDS))),
        *(job for name in (*BASELINES, *ABLATIONS) for job in trained(f"sketches/{name}")),
        *trained("sketches/extended"),
        Job("sketches/joint-held-out", ("-c", "sketches/joint", _HELD_OUT)),
        Job(
            "sketches/independent-held-out",
            (
                "-c",
                "sketches/independent",
                _HELD_OUT,
                "--data.adapt=true",
                "--trainer.max_epochs=3",
            ),
        ),
        *(
            Job(
                f"sketches/{name}-maze", (*_IN_THE_MAZE, f"--model.sub_policies.one_for_each={own}")
            )
            for name, own in zip(BASELINES, ("all", "task"), strict=True)
        ),
        *(
            Job(f"sketches/{player}{end}", test=("-c", f"sketches/{player}", f"--data.world={own}"))
            for own, end in zip(WORLDS, ("", "-extended", "-maze"), strict=True)
            for player in PLAYERS
        ),
        *(
            Job(f"sketches/{player}-held-out", test=("-c", f"sketches/{player}", _HELD_OUT))
            for player in PLAYERS
        ),
    ],
    [_master(name, seed) for name in ("master", "master-q") for seed in SEEDS],
    [_tested("master-no-planner", "master", seed, "--model.branches=1") for seed in SEEDS],
)
