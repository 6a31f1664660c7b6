"""The genetic algorithm that Brain Coder compares with."""

from typing import Any, ClassVar

import numpy as np

from lit_rl.core.compiling import below, compiled, uniform
from lit_rl.core.errors import require
from lit_rl.core.records import Array, Columns, Spec
from lit_rl.replay import TopKBuffer
from lit_rl.systems.brain_coder.search import UniformCoder

_LEAST_WEIGHT = 0.05


class GeneticCoder(UniformCoder):
    """The genetic algorithm of Abolafia et al. (2018): https://arxiv.org/abs/1801.03526

    A round is a generation, so the population's size is `collector.episodes`.

    Parents are drawn in proportion to max(reward, 0) + 0.05. A mutation is an insertion, a
    deletion, a rotation or a replacement.

    Args:
        spec: The datamodule's spec, with the language's tokens and the programs' length.
        crossover: The probability that a pair of parents swap their tails.
        mutation: The probability of a mutation at each position.
        elites: The number of best distinct programs so far that every generation includes.
    """

    collection: ClassVar = {**UniformCoder.collection, "episodes": 100}

    def __init__(
        self,
        spec: Spec,
        crossover: float = 0.95,
        mutation: float = 0.15,
        elites: int = 2,
        **kwargs: Any,
    ) -> None:
        super().__init__(spec, **kwargs)
        require(0 <= crossover <= 1 and 0 <= mutation <= 1, "crossover and mutation are 0 to 1")
        require(elites > 0, f"elites must be positive, not {elites}")
        self.crossover, self.mutation, self.elites = crossover, mutation, elites

    def vary(self, states: Array) -> Array:
        require(len(states) > self.elites, "collector.episodes must be more than model.elites")
        elites, kinds = self.kept["elite_program"], len(self.tokens)
        sums = (self.kept["reward"].clip(0) + _LEAST_WEIGHT).cumsum()
        rates, lowest = (self.crossover, self.mutation), 0 if self.variable_length else 1
        children = breed(self.kept["program"], sums, states[len(elites) :], *rates, lowest, kinds)
        return np.concatenate([elites, children])

    def select(self, items: Columns) -> Columns:
        population = {name: items[name] for name in ("program", "reward")}
        elites = TopKBuffer(self.elites, "program", "reward")
        if self.kept:
            elites.items = {name: self.kept[f"elite_{name}"] for name in population}
        elites.add(population)
        return population | {f"elite_{name}": column for name, column in elites.items.items()}


@compiled()
def breed(
    parents: Array,
    sums: Array,
    states: Array,
    crossover: float,
    mutation: float,
    lowest: int,
    highest: int,
) -> Array:
    """[B, L] from `parents` [P, L], drawn by the running `sums` [P] of their weights."""
    count, length = len(states), parents.shape[1]
    children = np.empty((count, length), np.uint8)
    for row in range(count):
        children[row] = parents[np.searchsorted(sums, uniform(states, row) * sums[-1])]
    for row in range(0, count - 1, 2):
        if uniform(states, row) < crossover:
            for place in range(below(states, row, length), length):
                first, second = children[row, place], children[row + 1, place]
                children[row, place], children[row + 1, place] = second, first
    for row in range(count):
        for place in range(length):
            if uniform(states, row) < mutation:
                token = lowest + below(states, row, highest - lowest + 1)
                mutate(children[row], place, below(states, row, 4), below(states, row, 2), token)
    return children


@compiled(inline=True)
def mutate(program: Array, place: int, move: int, leftwards: int, token: int) -> None:
    """The moves keep the length. 0 inserts, 1 deletes, 2 rotates all by one, and 3 replaces."""
    last = len(program) - 1
    if move == 0 and 0 < place < last:  # An end falls off.
        source, target = (0 if leftwards else last), place
    elif move <= 1:  # An end gets the token.
        source, target = place, (last if leftwards else 0)
    elif move == 2:
        source, target = (0, last) if leftwards else (last, 0)
        token = program[source]
    else:
        source = target = place
    for at in range(source, target):
        program[at] = program[at + 1]
    for at in range(source, target, -1):
        program[at] = program[at - 1]
    program[target] = token
