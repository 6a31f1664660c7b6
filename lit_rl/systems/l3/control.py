"""L3 where a new task gives rewards, and no examples."""

import copy
import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
import torch

from lit_rl.acting import rollout
from lit_rl.core.errors import require
from lit_rl.core.layout import VectorSpec
from lit_rl.core.protocols import Actor, Env
from lit_rl.core.records import Array, Episode, Round, Spec, Task
from lit_rl.core.schedule import Schedule
from lit_rl.loop import Stream
from lit_rl.loop.optimising import ManualAgent
from lit_rl.nn.policy_networks import PolicyNetwork
from lit_rl.replay import FreshBuffer
from lit_rl.systems.l3.agent import LatentLanguage
from lit_rl.systems.l3.batches import TaskAdder, TaskBatch
from lit_rl.systems.l3.dagger import DaggerActor
from lit_rl.systems.l3.networks.followers import Follower, Steered
from lit_rl.systems.l3.search import ConceptActor, best_candidate
from lit_rl.systems.l3.types import DescriptionSpec, Examples

Tuner = Callable[[Spec, Callable[[Spec], PolicyNetwork]], ManualAgent]

_NO_EXAMPLES = Examples(np.zeros((1, 0)), np.zeros((1, 0)))


class LatentLanguageControl(LatentLanguage):
    """L3 for control: the interpreter is a policy, which imitates an expert by DAgger.

    To play a new task is to adapt to it: the agent keeps the candidate that earns most, and then
    fine-tunes a copy of that policy. The score is the mean return of further episodes.
    See Andreas, Klein and Levine (2018): https://arxiv.org/abs/1711.00482

    It learns from a round at a time, and takes no `batch_size`, `capacity`, `prior_weight` or
    `tuning_steps`.

    Args:
        spec: The datamodule's spec, with its vocabulary and layout.
        tuner: The policy gradient that fine-tunes, such as `Reinforce`. It is given the spec and
            the network. If it is None, the best candidate is followed as it is.
        expert_share: The probability of the expert's action in training, or a schedule of it.
        search_episodes: The number of episodes that are spent on the candidates.
        search_rounds: The number of rounds of that search. Each keeps the best third.
        batches: The number of batches of steps for a new task. The search uses the first ones.
        batch_steps: The number of environment steps in each such batch.
        judged_episodes: The number of evaluation episodes that give the score.
    """

    requires = (DescriptionSpec, VectorSpec)
    collection: ClassVar = {"episodes": 96, "steps_per_update": 0, "warmup_steps": 0}

    def __init__(
        self,
        spec: Spec,
        tuner: Tuner | None = None,
        expert_share: Schedule | float = 0.0,
        search_episodes: int = 1000,
        search_rounds: int = 1,
        batches: int = 20,
        batch_steps: int = 5000,
        judged_episodes: int = 200,
        **kwargs: Any,
    ) -> None:
        super().__init__(spec, prior_weight=0, tuning_steps=0, batch_size=1, capacity=1, **kwargs)
        require(isinstance(self.interpreter, Follower), "its interpreter must be a Follower")
        require(self.concept != "examples", "a task of control has no examples to be its concept")
        require(not self.learn_from_examples, "a task of control has no examples to learn from")
        counts = search_episodes, search_rounds, batch_steps, judged_episodes
        require(min(counts) > 0 and batches >= 0, "episodes, rounds and steps must be positive")
        self.search_episodes, self.search_rounds, self.batch_steps, self.judged_episodes = counts
        self.tuner, self.batches, self.expert_share = tuner, batches, Schedule.of(expert_share)
        self.training_aids -= {"answer"}
        if self.learning_rate.start or self.learning_rate.end:
            self.aids |= {"demonstrations"}
        else:
            self.training_aids = frozenset()
        self.aids |= {self.concept} & {"true_description"}
        self.streams = {"lessons": Stream(TaskAdder(), FreshBuffer(), 1, TaskBatch.of)}

    @property
    def follower(self) -> Follower:
        assert isinstance(self.interpreter, Follower)
        return self.interpreter

    def actor(self, explore: bool) -> Actor:
        if not explore:  # With no task to adapt to, it follows an empty description.
            return ConceptActor(self.follower, self.follower.read([""]))
        expert_share = self.expert_share.at(self.progress)
        return DaggerActor(self.follower, self.training_concepts, expert_share)

    def play(
        self, env: Env, tasks: Sequence[Task], seeds: int | Sequence[int] = 0
    ) -> list[Episode]:
        """For each task, one of the last episodes, with the whole adaptation's outcome.

        Its notes are the `description` that was kept, and the `batch_return` of each batch.
        """
        seeds = [seeds] * len(tasks) if isinstance(seeds, int) else seeds
        with self._acting(), torch.inference_mode(False), torch.random.fork_rng(devices=[]):
            return [self._adapt(env, *pair) for pair in zip(tasks, seeds, strict=True)]

    @torch.no_grad()
    def _adapt(self, env: Env, task: Task, seed: int) -> Episode:
        rng = np.random.default_rng([seed, task.seed, zlib.crc32(task.id.encode())])
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        played: list[tuple[Array, Array]] = []

        def episodes_of(play: Callable[..., Any], count: int) -> Any:
            starts, seeds = rng.integers(2**60, size=(2, count)).tolist()
            return play(env, [task._replace(seed=start) for start in starts], seeds)

        def follow(candidates: Array, transcript: bool = False) -> Any:
            actor = ConceptActor(self.follower, drawn.concepts[candidates])
            return episodes_of(partial(rollout, actor, transcript=transcript), len(candidates))

        def search(candidates: Array) -> Array:
            episodes: Round = follow(candidates)
            played.append((episodes.lengths, episodes.outcomes["score"]))
            return episodes.outcomes["score"]

        told = None
        if self.concept == "true_description":
            told = env.reset([task], [self.concept]).labels[self.concept][0]
        drawn = self.draw(_NO_EXAMPLES, rng, told)
        best = best_candidate(len(drawn.concepts), search, self.search_episodes, self.search_rounds)
        found = follow(np.full(self.judged_episodes, best), transcript=self.tuner is None)

        last: list[Episode] = list(found)
        spent = sum(lengths.sum() for lengths, _ in played)
        if self.tuner is not None:
            network = Steered(copy.deepcopy(self.follower), drawn.concepts[best])
            tuner = self.tuner(self.follower.layout.spec(), lambda _: network).to(self.device)
            tuner.configure_optimizers()
            length = self.follower.layout.horizon / 4
            while (left := self.batches * self.batch_steps - spent) >= self.batch_steps / 2:
                count = math.ceil(min(left, self.batch_steps) / length)
                episodes = episodes_of(tuner.collect, count)
                played.append((episodes.lengths, episodes.outcomes["score"]))
                length, spent = episodes.lengths.mean(), spent + episodes.lengths.sum()
                _learn(tuner, episodes, rng)
            last = episodes_of(tuner.play, self.judged_episodes)

        outcome = {k: float(np.mean([e.outcome[k] for e in last])) for k in last[0].outcome}
        outcome |= {"after_search": float(found.outcomes["score"].mean()), "spent": float(spent)}
        description, curve = drawn.descriptions[best], self._curve(played)
        notes: Any = {"description": [description], "batch_return": curve}
        return replace(last[0], task=task, outcome=outcome, notes=notes)

    def _curve(self, played: list[tuple[Array, Array]]) -> list[float]:
        """Episodes belong to the batch in which they began. An empty batch repeats the last."""
        if not played:
            return []
        lengths, returns = map(np.concatenate, zip(*played, strict=True))
        batches, curve = (lengths.cumsum() - lengths) // self.batch_steps, list[float]()
        for batch in range(self.batches):
            scores = returns[batches == batch]
            curve.append(float(scores.mean()) if len(scores) else curve[-1])
        return curve


@torch.enable_grad()
def _learn(tuner: ManualAgent, episodes: Round, rng: np.random.Generator) -> None:
    """What the collector and the dataset do for an agent that is trained by itself."""
    for stream in tuner.streams.values():
        stream.add(episodes)
    streams = tuner.streams.items()
    tuner.update({name: stream.batch(rng).to(tuner.device) for name, stream in streams})
    tuner.progress.updates += 1
