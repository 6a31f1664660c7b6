"""What each hand-written kernel saves in the training of the shipped configs that use it.

One short `fit` takes turns with the kernel and with torch in its place, so that both meet the same
load. A turn is some rounds of episodes with their updates. The first two compile, and are left out.
Arguments, if any, are the names of kernels.
"""

import sys
import time
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from torch import nn

import lit_rl
from benchmarks.store import Record, load, save
from lit_rl.core import draws
from lit_rl.core.records import Array
from lit_rl.nn import recurrent
from lit_rl.systems.brain_coder.networks import ProgramPolicy
from lit_rl.systems.control.closed_form import ClosedForm
from lit_rl.systems.sketches import sparse

TURNS = 14
RUNS = {
    "lstm": {"cooking/updater": 1, "cooking/quick": 1, "brain-coder/paper-pqt": 4},
    "gru": {"rl2/navigation": 2, "l3/quick": 1, "rl2/quick": 6},
    "sparse": {"sketches/quick": 4},
    "sampler": {"brain-coder/quick": 30},
    "ppo": {"control/ppo": 2},
}
"""By kernel and config, the rounds of episodes in a turn."""

_IN_TORCH = False, True, True, False
"""This order of the turns cancels a steady drift."""
_OPTIONS: dict[str, Record] = {
    "brain-coder": {"model.stop_on_success": False},
    "cooking/updater": {"data.train.textworld": 0, "data.valid.textworld": 0},
}


def _sample_in_torch(policy: ProgramPolicy, length: int, states: Array) -> Array:
    programs, rows = np.zeros((len(states), length), np.uint8), np.arange(len(states))
    tokens, memory = np.zeros(len(states), np.int64), None
    for place in range(length):
        hidden, memory = policy.lstm(policy.embedding(torch.from_numpy(tokens))[:, None], memory)
        probs = policy.output(hidden[:, 0])[:, 1:].softmax(dim=1)  # These programs never end early.
        programs[:, place] = tokens = 1 + draws.choices(states, rows, probs.numpy())
    return programs


def _torch_in_place_of(kernel: str) -> Any:
    if kernel == "sampler":
        return patch.object(ProgramPolicy, "sample", _sample_in_torch)
    if kernel == "ppo":
        return patch.object(ClosedForm, "of", lambda *_: None)
    if kernel == "sparse":
        return patch.object(sparse, "_is_compiled", lambda _: False)
    kind, usual = {"lstm": nn.LSTM, "gru": nn.GRU}[kernel], recurrent._is_compiled
    return patch.object(
        recurrent, "_is_compiled", lambda net, x: not isinstance(net, kind) and usual(net, x)
    )


def measure(kernel: str, config: str, rounds: int) -> list[float]:
    """The CPU milliseconds of an update, with the kernel and with torch."""
    options: Record = {"trainer.limit_val_batches": 0, "trainer.enable_progress_bar": False}
    options |= {"trainer.logger": False, "collector.updates_per_epoch": 10**6}
    options |= _OPTIONS.get(config) or _OPTIONS.get(config.partition("/")[0], {})
    marks: list[tuple[float, int]] = []
    played: set[int] = set()
    with TemporaryDirectory() as folder, ExitStack() as patches:
        experiment = lit_rl.build(config, options | {"run_dir": folder})
        agent = experiment.agent

        def take_turns(*_: Any) -> None:
            played.add(agent.progress.episodes)
            if len(played) > rounds * len(marks):
                patches.close()
                if _IN_TORCH[len(marks) % 4]:
                    patches.enter_context(_torch_in_place_of(kernel))
                marks.append((time.process_time(), agent.progress.updates))
                agent.trainer.should_stop = len(marks) > TURNS

        with patch.object(agent, "on_train_batch_start", take_turns):
            experiment.fit()
    turns, in_torch = np.diff(marks, axis=0)[2:], np.resize(_IN_TORCH, TURNS)[2:]
    totals = turns[~in_torch].sum(axis=0), turns[in_torch].sum(axis=0)
    return [float(1000 * seconds / updates) for seconds, updates in totals]


def main() -> None:
    found = next(iter(load("kernels")), {}).get("milliseconds", {})
    for kernel in sys.argv[1:] or RUNS:
        found[kernel] = {config: measure(kernel, config, n) for config, n in RUNS[kernel].items()}
        print(kernel, found[kernel])
    save("kernels", {"milliseconds": found})


if __name__ == "__main__":
    main()
