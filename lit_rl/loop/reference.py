"""Puts a fixed actor through the same evaluation as a learned one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean

from lit_rl.acting import LanguageModelActor, Script
from lit_rl.acting.language_model import ADMISSIBLE, invalid_replies
from lit_rl.acting.rollout import offers
from lit_rl.core.protocols import Actor, Env
from lit_rl.core.records import Episode, Spec, Task
from lit_rl.loop import Agent


class ReferenceAgent(Agent):
    """An agent with nothing to train, for the random and scripted rows of a table.

    Of a language model, it also reports `invalid_commands`: their share of all its commands.

    Args:
        policy: The actor that plays. Results list its `help`, and its `aids` if it has any.
    """

    def __init__(self, policy: Actor) -> None:
        super().__init__(spec={})
        self.policy, self.aids = policy, getattr(policy, "aids", frozenset())

    def actor(self, explore: bool) -> Actor:
        return self.policy

    def play(
        self, env: Env, tasks: Sequence[Task], seeds: int | Sequence[int] = 0
    ) -> list[Episode]:
        if isinstance(self.policy, LanguageModelActor):
            self.judging_labels = frozenset([ADMISSIBLE] * offers(env, tasks[0], ADMISSIBLE))
        return super().play(env, tasks, seeds)

    def judge(self, episodes: list[Episode]) -> list[Episode]:
        return [replace(e, outcome=e.outcome | self._invalid_share([e])) for e in episodes]

    def summarise(self, episodes: list[Episode]) -> dict[str, float]:
        return super().summarise(episodes) | self._invalid_share(episodes)

    def _invalid_share(self, episodes: list[Episode]) -> dict[str, float]:
        if not isinstance(self.policy, LanguageModelActor):
            return {}
        invalid = [verdict for episode in episodes for verdict in invalid_replies(episode)]
        return {"invalid_commands": fmean(invalid)} if invalid else {}


class ScriptedAgent(ReferenceAgent):
    """A scripted baseline whose actor must know the world's sizes. It is only evaluated.

    Args:
        spec: The datamodule's `spec`.
        policy: A class or function that builds the actor from the spec.
    """

    def __init__(self, spec: Spec, policy: Callable[[Spec], Script]) -> None:
        super().__init__(policy(spec))
