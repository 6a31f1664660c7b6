"""UCB1's score at each weight, on the validation tasks of both bandits."""

from functools import partial

from lit_rl.datamodules.control import UCB1, Bandits, TrialData

from benchmarks.store import save
from lit_rl.acting import rollout

WEIGHTS = 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0


def scores(arms: int, pulls: int, tasks: int) -> dict[str, float]:
    data = TrialData(partial(Bandits, arms), pulls, valid_tasks=tasks)
    env, valid = data.make_env(training=False), data.tasks("valid")
    played = {weight: rollout(UCB1(data.spec, weight), env, valid) for weight in WEIGHTS}
    return {str(weight): float(own.outcomes["score"].mean()) for weight, own in played.items()}


if __name__ == "__main__":
    record = {"10": scores(5, 10, 10_000), "100": scores(10, 100, 4000)}
    print(record)
    save("rl2/ucb1-tuning", record)
