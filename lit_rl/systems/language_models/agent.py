"""A language model that is only prompted, with a graph updater's belief in its prompts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from lit_rl.acting.language_model import BELIEF, LanguageModelActor
from lit_rl.core.errors import require
from lit_rl.core.protocols import Actor, RowGenerators
from lit_rl.core.records import Array, Decision, HasText, Percept, Spec, Step
from lit_rl.loop.reference import ReferenceAgent
from lit_rl.systems.text.frozen_updater import FrozenUpdater
from lit_rl.systems.text.graph_updater import Belief, GraphUpdater


class PromptedAgent(ReferenceAgent):
    """Evaluates a language model whose prompts hold a belief graph, in their field `belief`.

    A graph reads as its triples, and a `MentionGraph` as the sentences that it holds.

    Args:
        policy: The language model, with its prompts.
        graph_updater: The class, or function of the spec, that keeps the belief graph. One that
            counts in a sample of play does so first, on training tasks.
    """

    def __init__(
        self, spec: Spec, policy: LanguageModelActor, graph_updater: Callable[[Spec], GraphUpdater]
    ) -> None:
        super().__init__(policy)
        require(BELIEF in policy.prompter.template.fields, "the template needs the field {belief}")
        self.graph_updater = FrozenUpdater(self, graph_updater(spec)).updater
        require(not self.graph_updater.continuous, "a continuous belief cannot be put into words")

    def setup(self, stage: str) -> None:
        super().setup(stage)
        self._prepare_without_fit()

    def sampling_actor(self, is_listed: bool) -> Actor:
        return super().sampling_actor(is_listed) if is_listed else self.policy

    def actor(self, explore: bool) -> Actor:
        return _Believing(self.policy, self.graph_updater)


@dataclass
class _Game:
    belief: Belief
    command: str = ""


@dataclass
class _Believing(Actor):
    player: Actor
    updater: GraphUpdater

    observation_type = HasText

    @property
    def help(self) -> frozenset[str]:
        return self.player.help | self.updater.help

    def initial_state(self, count: int) -> tuple[Any, list[_Game]]:
        return self.player.initial_state(count), [_Game(self.updater.initial) for _ in range(count)]

    def observe(self, state: Any, rows: Array, step: Step) -> Percept:
        games = [state[1][row] for row in rows.tolist()]
        beliefs = self.updater(
            [game.belief for game in games],
            [game.command for game in games],
            [seen.text for seen in step.observations],
            {name: step.labels[name] for name in self.updater.help},
        )
        for game, belief in zip(games, beliefs, strict=True):
            game.belief = belief
        labels = {**step.labels, BELIEF: [*map(self.updater.describe, beliefs)]}
        percept = self.player.observe(state[0], rows, replace(step, labels=labels))
        return replace(percept, notes={"graph": beliefs})

    def act(self, state: Any, rows: Array, rngs: RowGenerators) -> Decision:
        decision = self.player.act(state[0], rows, rngs)
        for row, command in zip(rows.tolist(), decision.actions, strict=True):
            state[1][row].command = command
        return decision
