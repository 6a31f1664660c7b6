"""The runs on iMRC. Each wave needs the checkpoints of those before it."""

from benchmarks.jobs import Job, checkpoint_of, trained

RULES = {
    "stop": ("stop", "easy"),
    "random": ("random", "easy"),
    "random-hard": ("random", "hard"),
    "rare": ("rare", "hard"),
    "probe": ("probe", "hard"),
    "scan": ("scan", "easy"),
}
"""By a run's name: its rule and its mode."""
TRANSFERS = {
    "memory-queries": ("--data.queries=memory",),
    "any-query": ("--data.queries=vocabulary",),
    "distracted": ("--data.test_distractors=8",),
}
"""Settings in which `zoo:imrc/scratch` is also tested."""
_FORCED = "--model.decline_odds=null"
DECLINING = {
    "": (),
    "-forced": (_FORCED,),
    "-removed": ("--data.test_removed=1",),
    "-squad2": ("--data.dataset=squad2",),
    "-distracted": (_FORCED, *TRANSFERS["distracted"]),
}
"""The tests of `zoo:imrc/agent`, and of PROBE with its reader, by the ending of a run's name."""


def _scripted(name: str, *options: str) -> tuple[str, ...]:
    rule, mode = RULES[name]
    chosen = f"--model.command_generator.rule={rule}", f"--data.mode={mode}"
    return "-c", "imrc/scripted", *options, *chosen


def _agents() -> list[Job]:
    configs = "short", "fast", "hard", "three-slots", "graph", "quick"
    published = "small-paper", "small-paper-squad"
    return [
        *trained("imrc/scratch", ships="imrc/scratch"),
        *(job for config in (*configs, *published) for job in trained(f"imrc/{config}")),
    ]


def _with_the_shipped_agent() -> list[Job]:
    tests = {
        "pretrained": ("-c", "imrc/pretrained"),
        **{name: _scripted(name) for name in RULES},
        **{f"{name}-three": _scripted(name, "--data.memory=3") for name in RULES},
        **{f"{n}-builtin": _scripted(n, "--data.dataset=builtin") for n in ("stop", "random")},
        **{
            name: ("--ckpt_path", "zoo:imrc/scratch", *options)
            for name, options in TRANSFERS.items()
        },
        "probe-distracted": _scripted("probe", *TRANSFERS["distracted"]),
    }
    published = checkpoint_of("imrc/small-paper-squad")
    tests |= {
        "small-paper-squad-stop": (*published, "--data.max_steps=1"),
        "small-paper-squad-pointing": (*published, "--model.random_answers=1"),
    }
    jobs = [Job(f"imrc/{name}", (), options) for name, options in tests.items()]
    return jobs + trained("imrc/agent", 3, "imrc/agent")


def _declining() -> list[Job]:
    agent = "--ckpt_path", "zoo:imrc/agent"
    probe = *_scripted("probe"), *agent
    return [
        *(Job(f"imrc/agent{end}", (), (*agent, *test)) for end, test in DECLINING.items() if end),
        *(Job(f"imrc/agent-probe{end}", (), (*probe, *test)) for end, test in DECLINING.items()),
    ]


def _forced(seed: int) -> list[Job]:
    """The README's row and its baseline, for a seed that is not shipped."""
    agent = *checkpoint_of("imrc/agent", seed=seed), _FORCED
    return [
        Job("imrc/agent-forced", (), agent, seed),
        Job("imrc/agent-probe-forced", (), (*_scripted("probe"), *agent), seed),
    ]


WAVES: tuple[list[Job], ...] = (
    [],
    _agents(),
    _with_the_shipped_agent(),
    _declining() + _forced(1) + _forced(2),
)
