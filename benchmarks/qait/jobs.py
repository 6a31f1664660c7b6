"""The runs on QAit. Each wave needs the checkpoints of those before it."""

from itertools import product

from benchmarks.jobs import Job, checkpoint_of, trained

KINDS = ("location", "existence", "attribute")
VARIANTS = ("dqn", "double", "rainbow")
SETTINGS = {
    "": (),
    "-faithful": ("--data.mode=faithful",),
    "-faithful-fixed": ("--data.mode=faithful", "--data.map=fixed"),
}
"""By the ending of a run's name. The first is the corrected mode on random maps, and so has
held-out wordings. The faithful mode has the published ones."""

_PUBLISHED = (*SETTINGS["-faithful-fixed"], "--data.questions=location", "--data.train_tasks=2")
_ON_MANY_GAMES = (
    "--data.train_tasks=500",
    "--data.valid_tasks=200",
    "--model.answers.batch_size=8",
    "--model.information_weight=1",
)
_ON_TRAINING_GAMES = ("--data.test_on=train", "--data.allow_seen=true")


def _agents() -> list[Job]:
    jobs = [
        *(job for k in KINDS for job in trained(f"qait/{k}", ships=f"qait/{k}")),
        *trained("qait/quick"),
        *trained("qait/no-graph"),
        *(job for variant in VARIANTS for job in trained(f"qait/small-{variant}")),
    ]
    for kind in KINDS:
        fit = "-c", "qait/small-dqn", f"--data.questions={kind}", *_ON_MANY_GAMES
        jobs.append(Job(f"qait/dqn-{kind}", fit))
    for ending, options in SETTINGS.items():
        jobs.append(Job(f"qait/blind{ending}", ("-c", "qait/blind", *options)))
        for name in ("random", "start-room", "solver"):
            jobs.append(Job(f"qait/{name}{ending}", (), ("-c", f"qait/{name}", *options)))
    for name in ("random", "start-room"):
        jobs.append(
            Job(f"qait/{name}-own", (), ("-c", f"qait/{name}", *_PUBLISHED, *_ON_TRAINING_GAMES))
        )
    return jobs


def _transfers() -> list[Job]:
    """Checkpoints in the settings that they were not trained in, or on their own games."""
    zoo = {**{kind: kind for kind in KINDS}, "all": "agent"}
    jobs = [
        Job(f"qait/{name}{ending}", (), ("--ckpt_path", f"zoo:qait/{zoo[name]}", *options))
        for name, (ending, options) in product(zoo, SETTINGS.items())
        if ending
    ]
    for name in (f"qait/small-{variant}" for variant in VARIANTS):
        jobs.append(Job(f"{name}-own", (), (*checkpoint_of(name, "last"), *_ON_TRAINING_GAMES)))
    return jobs


WAVES = (
    trained("qait/updater", ships="qait/updater"),
    _agents(),
    trained("qait/all", 3, "qait/agent"),
    _transfers(),
)
