"""Updates the belief graph, values the candidate commands, and types one."""

from collections.abc import Sequence

import numpy as np
import torch

from lit_rl.agents.text_dqn.memory import Memory
from lit_rl.core.protocols import Actor
from lit_rl.core.records import Array, Decision, Percept, Step
from lit_rl.modules import CommandGenerator, GraphUpdater, Situation
from lit_rl.text.commands import split_command


class TextActor(Actor):
    """Epsilon-greedy. A random move draws a template first, so that rare verbs are tried too.

    It adds the reward parts `discovery` and `repeat` of `Memory`.
    """

    def __init__(
        self,
        updater: GraphUpdater,
        generator: CommandGenerator,
        device: torch.device,
        epsilon: float = 0.0,
    ) -> None:
        self._updater, self._generator = updater, generator
        self._device, self._epsilon = device, epsilon

    @property
    def help(self) -> frozenset[str]:
        return self._updater.help | self._generator.help

    def initial_state(self, count: int) -> list[Memory]:
        return [Memory() for _ in range(count)]

    def observe(self, state: list[Memory], rows: Array, step: Step) -> Percept:
        memories = [state[row] for row in rows.tolist()]
        graphs = self._updater(
            [memory.graph for memory in memories],
            [memory.command for memory in memories],
            [observation.text for observation in step.observations],
            {name: step.labels[name] for name in self._updater.help},
        )
        labels = [(name, step.labels[name]) for name in self._generator.help]
        for index, (memory, graph) in enumerate(zip(memories, graphs, strict=True)):
            memory.advance(graph)
            own = {name: values[index] for name, values in labels}
            situation = Situation(
                step.observations[index], graph, memory.tried, memory.tried_here, own
            )
            memory.candidates, memory.view = self._generator.encode(situation)
        rewards = {
            "discovery": np.array([memory.discovery for memory in memories], np.float32),
            "repeat": np.array([memory.repeat for memory in memories], np.float32),
        }
        return Percept(_views(memories), rewards)

    def act(
        self, state: list[Memory], rows: Array, rngs: Sequence[np.random.Generator]
    ) -> Decision:
        memories = [state[row] for row in rows.tolist()]
        batch = self._generator.collate(_views(memories)).to(self._device)
        best = self._generator(batch).argmax(dim=1).cpu().numpy()
        chosen = best.copy()
        for index, (row, memory) in enumerate(zip(rows.tolist(), memories, strict=True)):
            if self._epsilon and rngs[row].random() < self._epsilon:
                chosen[index] = _random_command(memory.candidates, rngs[row])
            memory.command = memory.candidates[chosen[index]]
        commands = [memory.command for memory in memories]
        return Decision(commands, {"action": chosen, "greedy": chosen == best})


def _views(memories: list[Memory]) -> Array:
    return np.array([memory.view for memory in memories], dtype=object)


def _random_command(candidates: Sequence[str], rng: np.random.Generator) -> int:
    by_template: dict[str, list[int]] = {}
    for index, command in enumerate(candidates):
        by_template.setdefault(split_command(command)[0], []).append(index)
    group = list(by_template.values())[int(rng.random() * len(by_template))]
    return group[int(rng.random() * len(group))]
