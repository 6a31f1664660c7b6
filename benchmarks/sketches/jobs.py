"""The runs in the sketch worlds."""

from benchmarks.jobs import RUNS, Job, trained

WORLDS, PLAYERS = ("craft", "extended", "maze"), ("follower", "random")
BASELINES = "joint", "independent"
ABLATIONS = (
    *(f"critic-{name}" for name in ("both", "state", "task", "constant")),
    *(f"curriculum-{name}" for name in ("length", "success", "none")),
)
SEEDS = range(3)

_HELD_OUT = "--data.held_out=[bed, axe]"
_FROM_SCRATCH = _HELD_OUT, "--data.adapt=true", "--trainer.max_epochs=2"


def _checkpoint(name: str, seed: int, which: str = "best") -> str:
    return str(RUNS / f"sketches/{name}-seed{seed}/checkpoints/{which}.ckpt")


def _master(name: str, config: str, seed: int, *options: str) -> Job:
    """Over the sub-policies of its seed. The last weights are tested, so that the planner's
    validation scores do not choose those that the policy alone is judged on.
    """
    sub_policies = [f"--model.options.ckpt_path={_checkpoint('held-out', seed)}"] * (seed > 0)
    fit = "-c", f"sketches/{config}", *sub_policies, *options
    return Job(f"sketches/{name}", fit, ("--ckpt_path", _checkpoint(name, seed, "last")), seed)


def _without_planner(name: str, seed: int) -> Job:
    test = "--ckpt_path", _checkpoint(name, seed, "last"), "--model.branches=1"
    return Job(f"sketches/{name}-no-planner", (), test, seed)


WAVES: tuple[list[Job], ...] = (
    [
        *trained("sketches/paper-craft", len(SEEDS)),
        *trained("sketches/arguments"),
        *trained("sketches/held-out", len(SEEDS), "sketches/held-out"),
        *trained("sketches/craft", len(SEEDS), "sketches/craft"),
        *trained("sketches/maze"),
        *trained("sketches/quick"),
        *(job for name in (*BASELINES, *ABLATIONS) for job in trained(f"sketches/{name}")),
        *trained("sketches/extended"),
        Job("sketches/independent-held-out", ("-c", "sketches/independent", *_FROM_SCRATCH)),
        *(
            Job(
                f"sketches/{player}{end}",
                test=("-c", f"sketches/{player}", f"--data.world={world}"),
            )
            for world, end in zip(WORLDS, ("", "-extended", "-maze"), strict=True)
            for player in PLAYERS
        ),
        *(
            Job(f"sketches/{player}-held-out", test=("-c", f"sketches/{player}", _HELD_OUT))
            for player in PLAYERS
        ),
    ],
    [
        _master("master-q", "master-q", 0),
        *(_master("master", "master", seed) for seed in SEEDS),
        *(_master("master-early", "master", seed, "--trainer.max_epochs=1") for seed in SEEDS),
    ],
    [_without_planner(name, seed) for name in ("master", "master-early") for seed in SEEDS],
)
