"""The runs on ALFWorld. A name's ending says what it was tested on."""

from benchmarks.jobs import Job, checkpoint_of, start_from, trained

SETTINGS = {
    "": (),
    "-seen": ("--data.test_split=valid_seen",),
    "-human": ("--data.goals=human",),
    "-seen-human": ("--data.test_split=valid_seen", "--data.goals=human"),
}
SEEDS = {"imitation": 3, "reward": 3, "no-list": 1, "agent": 3}
LEARNERS = {"gae": "PPO", "grpo": "GRPO", "rloo": "RLOO", "gigpo": "GiGPO"}

_SHORT, _SHORT_SEEDS = ("-c", "alfworld/quick", "--data.dataset=alfworld"), 3
_SHIPPED = "no-list", "agent"
_PLAYERS = {
    "random": ("-c", "alfworld/random"),
    "random-search": ("-c", "alfworld/random-search"),
    "script": ("-c", "alfworld/script"),
    "script-no-list": ("-c", "alfworld/script", "--model.policy.listed=false"),
}


def _references() -> list[Job]:
    jobs = [
        Job(f"alfworld/{name}{ending}", (), (*options, *setting))
        for name, options in _PLAYERS.items()
        for ending, setting in SETTINGS.items()
        if "human" not in ending or name in ("random", "script")
    ]
    builtin = (*_PLAYERS["script"], "--data.dataset=builtin")
    return [*jobs, Job("alfworld/script-builtin", (), builtin)]


def _agents() -> list[Job]:
    return [Job("alfworld/short", _SHORT, (), seed) for seed in range(_SHORT_SEEDS)] + [
        job
        for name, seeds in (SEEDS | {"quick": 1}).items()
        for job in trained(f"alfworld/{name}", seeds, f"alfworld/{name}" * (name in _SHIPPED))
    ]


def _other_tests() -> list[Job]:
    return [
        Job(
            f"alfworld/{name}{ending}",
            (),
            (*checkpoint_of(f"alfworld/{name}", seed=seed), *setting),
            seed,
        )
        for name, seeds in (SEEDS | {"short": _SHORT_SEEDS}).items()
        for seed in range(seeds)
        for ending, setting in SETTINGS.items()
        if ending == "-seen" or (ending and name == "agent")
    ]


def _learners() -> list[Job]:
    options = "-c", "alfworld/finetune", *start_from("alfworld/warm-start")
    return [
        Job(f"alfworld/finetune-{name}", (*options, f"--model.advantage={name}"), (), seed)
        for seed in range(5)
        for name in LEARNERS
    ]


WAVES = (_references() + trained("alfworld/warm-start"), _agents() + _learners(), _other_tests())
