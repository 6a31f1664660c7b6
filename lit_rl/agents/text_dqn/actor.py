"""Updates the belief graph, values the candidate commands, and types one."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch

from lit_rl.core.protocols import Actor
from lit_rl.core.records import Array, Decision, Percept, Step
from lit_rl.modules import CommandGenerator, GraphUpdater, Situation
from lit_rl.text.commands import split_command
from lit_rl.text.triples import Graph, location

_MAX_REPEATS = 3


@dataclass
class Memory:
    """What the actor knows in one game."""

    graph: Graph = frozenset()
    room: str | None = None
    command: str = ""
    candidates: Sequence[str] = ()
    view: tuple[bytes, ...] = ()
    most_triples: int = 0
    repeats: int = 0
    """How often the last command had been typed before, in the same graph."""
    tried_in_graph: dict[Graph, dict[str, int]] = field(default_factory=dict)
    tried_in_room: dict[str | None, dict[str, int]] = field(default_factory=dict)


class TextActor(Actor):
    """Epsilon-greedy. A random move draws a template first, so that rare verbs are tried too.

    It adds two reward parts: `discovery`, 1 when the graph is larger than ever this episode, and
    `repeat`, how often (up to 3) the command had been typed in the same graph before.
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
        discoveries = []
        for index, (memory, graph) in enumerate(zip(memories, graphs, strict=True)):
            if graph is not memory.graph:
                memory.graph, memory.room = graph, location(graph)
            discoveries.append(len(graph) > memory.most_triples)
            memory.most_triples = max(memory.most_triples, len(graph))
            situation = Situation(
                step.observations[index],
                graph,
                memory.tried_in_graph.setdefault(graph, {}),
                memory.tried_in_room.setdefault(memory.room, {}),
                {name: step.labels[name][index] for name in self._generator.help},
            )
            memory.candidates, memory.view = self._generator.encode(situation)
        rewards = {
            "discovery": np.array(discoveries, np.float32),
            "repeat": np.array([min(m.repeats, _MAX_REPEATS) for m in memories], np.float32),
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
            memory.command = command = memory.candidates[chosen[index]]
            tried, tried_here = (
                memory.tried_in_graph[memory.graph],
                memory.tried_in_room[memory.room],
            )
            memory.repeats = tried.get(command, 0)
            tried[command] = memory.repeats + 1
            tried_here[command] = tried_here.get(command, 0) + 1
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
