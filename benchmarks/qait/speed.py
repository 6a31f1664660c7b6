"""How fast QAit's worlds are made and played, in CPU time on one core."""

import time

import numpy as np
from lit_rl.datamodules.qait import QaitData, Wanderer
from lit_rl.datamodules.qait.env import MAX_STEPS, QaitEnv

from benchmarks.qait.jobs import KINDS
from benchmarks.store import save
from lit_rl.acting import rollout

_WORLDS, _PLAYED = 2000, 300


def worlds_per_second(kind: str) -> float:
    """From a seed to the opening text, with the question. No world is made twice."""
    source, env = QaitData(kind).task_source(), QaitEnv(MAX_STEPS)
    start = time.process_time()
    for task in source.sample(_WORLDS, np.random.default_rng(0)):
        env.reset(options={"task": task})
    return _WORLDS / (time.process_time() - start)


def steps_per_second(kind: str) -> float:
    """A random player's commands, played again with every reward part, the masks and the graph."""
    data, env, seconds = QaitData(kind), QaitEnv(MAX_STEPS), 0.0
    tasks = data.task_source().sample(_PLAYED, np.random.default_rng(1))
    player = Wanderer(stop=0, walk=0.2, admissible=0.7)
    episodes = rollout(player, data.make_env(training=True), tasks, transcript=True)
    for episode in episodes:
        env.reset(options={"task": episode.task, "labels": ("word_masks", "seen_graph")})
        start = time.process_time()
        for command in episode.actions:
            env.step(command)
        seconds += time.process_time() - start
    return sum(episode.length for episode in episodes) / seconds


def main() -> None:
    record = {
        "worlds": {kind: worlds_per_second(kind) for kind in KINDS},
        "steps": {kind: steps_per_second(kind) for kind in KINDS},
    }
    print(record)
    save("qait/speed", record)


if __name__ == "__main__":
    main()
