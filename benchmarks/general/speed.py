"""How fast the general agent plays and learns on ALFWorld, and how that scales with length."""

import time

import numpy as np
import torch
from lit_rl.datamodules.alfworld import AlfworldData

from benchmarks.alfworld.real import official_root
from benchmarks.store import save
from lit_rl.agents import TextImitation, TextPPO
from lit_rl.experiment.error_handling import rare_collections

_ROUNDS, _EPISODES = 8, 64


@rare_collections()  # As in every command.
def main() -> None:
    torch.set_num_threads(1)
    data, rng = AlfworldData(root=official_root()), np.random.default_rng(0)
    source, env = data.task_source(), data.make_env(training=True)
    agent = TextImitation.load_from_checkpoint("zoo:alfworld/no-list")
    pupil = TextImitation({}, expert_share=0.7)
    pupil.graph_updater.load_state_dict(agent.graph_updater.state_dict())
    pupil.configure_optimizers()
    stream, playing, learning, played = pupil.streams["advice"], 0.0, 0.0, 0
    for _ in range(_ROUNDS):
        start = time.process_time()
        stream.add(episodes := pupil.collect(env, source.sample(_EPISODES, rng)))
        playing, played = playing + time.process_time() - start, played + episodes.lengths.sum()
        start = time.process_time()
        for _ in range(25):
            pupil.update({"advice": stream.batch(rng)})
        learning += time.process_time() - start

    untrained, costs = TextPPO({}), []
    untrained.graph_updater.load_state_dict(agent.graph_updater.state_dict())
    for steps in (50, 500, 100, 1000):
        long = AlfworldData(root=official_root(), task_types="two", max_steps=steps)
        tasks, start = long.tasks("valid")[:16], time.process_time()
        episodes = untrained.collect(long.make_env(training=True), tasks)
        costs.append((time.process_time() - start) / episodes.lengths.sum() * steps)
    record = {
        "played": float(played / playing),
        "learned": _ROUNDS * 25 * stream.batch_size / learning,
        "ten_times": float(costs[1] / costs[0]),
        "ten_times_from_100": float(costs[3] / costs[2]),
    }
    print(record)
    save("general/speed", record)


if __name__ == "__main__":
    main()
