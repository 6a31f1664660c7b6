"""The runs on trials, and on single Gymnasium environments."""

from benchmarks.jobs import Job, trained

_100_PULLS = "--data.family.arms=10", "--data.episodes=100", "--data.test_tasks=10000"
_UCB1_WEIGHT = 0.2
"""At 100 pulls: the best on validation tasks, by `benchmarks.rl2.tuning`."""

_PUBLISHED_GRU = (
    *("-c", "rl2/paper-bandits", "--data.family.arms=5", "--data.episodes=10"),
    *("--data.valid_tasks=10000", "--data.test_tasks=60000", "--trainer.max_epochs=4"),
    *("--collector.episodes=1024", "--collector.updates_per_epoch=60"),
)
"""The paper's network and learner, on the tasks and with the budget of `rl2/trpo`."""

_RANDOM = {
    "mdps": ("TabularMdps", 10, 20_000),
    "navigation": ("PointNavigation", 3, 2000),
    "cheetah": ("HalfCheetahSpeed", 2, 300),
}


def _tested(name: str, config: str, *options: str) -> Job:
    return Job(name, test=("-c", config, *options))


def _references() -> list[Job]:
    players = "random", "greedy", "thompson", "ucb1", "gittins"
    jobs = [_tested(f"rl2/{name}", f"rl2/{name}") for name in (*players, "bayes", "psrl")]
    for name in players:
        weight = [f"--model.policy.weight={_UCB1_WEIGHT}"] * (name == "ucb1")
        jobs.append(_tested(f"rl2/{name}-100", f"rl2/{name}", *_100_PULLS, *weight))
    for name, (family, episodes, count) in _RANDOM.items():
        world = f"--data.family=lit_rl.datamodules.control.{family}", f"--data.episodes={episodes}"
        jobs.append(
            _tested(f"rl2/random-{name}", "rl2/random", *world, f"--data.test_tasks={count}")
        )
    return [
        *jobs,
        _tested("rl2/myopic-ucb", "rl2/myopic-ucb"),
        _tested("rl2/greedy-mdps", "rl2/myopic-ucb", "--model.policy.weight=0"),
        _tested(
            "rl2/greedy-mdps-zero",
            "rl2/myopic-ucb",
            *("--model.policy.weight=0", "--model.policy.prior_mean=0"),
        ),
        _tested("control/random", "control/random"),
        _tested("control/random-pendulum", "control/random", "--data.env=Pendulum-v1"),
    ]


_SEEDS = {
    **dict.fromkeys(("rl2/bandits", "rl2/mdps", "rl2/quick", "rl2/navigation"), 3),
    **{f"rl2/{name}": 1 for name in ("bandits-gru", "mdps-gru", "cheetah", "trpo", "no-memory")},
    **{f"control/{name}": 3 for name in ("reinforce", "ppo", "trpo", "cem", "pendulum")},
}

WAVES: tuple[list[Job], ...] = (
    [
        *(job for name, seeds in _SEEDS.items() for job in trained(name, seeds)),
        Job("rl2/published-gru", _PUBLISHED_GRU),
        Job("rl2/last-pull", ("-c", "rl2/no-memory", "--data.feedback=true")),
        Job("rl2/blind-navigation", ("-c", "rl2/navigation", "--data.feedback=false")),
        *_references(),
    ],
    [],
    [],
)
