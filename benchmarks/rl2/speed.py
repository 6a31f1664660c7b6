"""PPO on CartPole beside Stable-Baselines3's: steps a CPU second, and the return at the end."""

import time
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

import lit_rl
from benchmarks.store import Record, save
from lit_rl.io.run_state import read_state

TURNS, TEST_EPISODES = 3, 20
LENGTHS = 20_480, 102_400
"""Steps of a run. The second is about RL Zoo's budget for CartPole."""
PARALLEL = 1, 8
"""Environments that are stepped together."""

_DEFAULTS_OF_SB3 = {
    "collector.warmup_steps": 2048,
    "collector.steps_per_update": 2048,
    "model.passes": 10,
    "model.minibatch_size": 64,
    "model.learning_rate": 3e-4,
    "trainer.limit_val_batches": 0,
    "trainer.max_epochs": -1,
}


def ours(steps: int, parallel: int, seed: int) -> tuple[float, float]:
    with TemporaryDirectory() as folder:
        options = {"collector.episodes": parallel, "collector.budget": steps, "run_dir": folder}
        options |= {"seed_everything": seed, "trainer.enable_progress_bar": False}
        options["data.test_tasks"] = TEST_EPISODES
        experiment = lit_rl.build("control/ppo", _DEFAULTS_OF_SB3 | options)
        start = time.process_time()
        experiment.fit()
        seconds = time.process_time() - start
        rate = read_state(Path(folder))["cost"]["env_steps"] / seconds
        return rate, experiment.test()["metrics"]["test/score"]


def theirs(steps: int, parallel: int, seed: int) -> tuple[float, float]:
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.evaluation import evaluate_policy

    torch.set_num_threads(1)
    env = make_vec_env("CartPole-v1", parallel, seed)
    model = PPO("MlpPolicy", env, n_steps=2048 // parallel, seed=seed, device="cpu")
    start = time.process_time()
    model.learn(steps)
    rate = model.num_timesteps / (time.process_time() - start)
    unseen = make_vec_env("CartPole-v1", TEST_EPISODES, 1000)
    return rate, float(np.mean(evaluate_policy(model, unseen, TEST_EPISODES)[0]))


def main() -> None:
    rows: list[Record] = []
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for steps, parallel in product(LENGTHS, PARALLEL):
            turns = [
                [pool.submit(side, steps, parallel, seed).result() for side in (ours, theirs)]
                for seed in range(TURNS)
            ]
            rates, returns = np.transpose(turns).tolist()  # [side, seed] each, ours first.
            rows.append({"steps": steps, "parallel": parallel, "rates": rates, "returns": returns})
            print(rows[-1], flush=True)
    save("rl2/speed", {"ppo": rows, "stable_baselines3": version("stable_baselines3")})


if __name__ == "__main__":
    main()
