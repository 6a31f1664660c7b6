"""Puts a fixed actor through the same evaluation as a learned one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from lit_rl.acting import LanguageModelActor, Script
from lit_rl.acting.language_model import TOKEN_COUNTS, invalid_replies
from lit_rl.acting.reference import EXPERT, LIST, ExpertActor, WalkthroughActor
from lit_rl.acting.rollout import offers, rollout
from lit_rl.core.errors import require
from lit_rl.core.protocols import Actor, Env
from lit_rl.core.records import Episode, Spec, Task
from lit_rl.loop import Agent

_DRAWS = 10
"""Training tasks for each shot, since some may repeat or be tested."""


class ReferenceAgent(Agent):
    """An agent with nothing to train, for the random and scripted rows of a table.

    Of a language model, it also reports `invalid_commands`: their share of all its commands.
    Of a served one, it reports the `prompt_tokens` and `reply_tokens` of an episode.

    Args:
        policy: The actor that plays. Results list its `help`, and its `aids` if it has any.
    """

    def __init__(self, policy: Actor) -> None:
        super().__init__(spec={})
        self.policy, self.aids = policy, getattr(policy, "aids", frozenset())

    def actor(self, explore: bool) -> Actor:
        return self.policy

    def setup(self, stage: str) -> None:
        if isinstance(self.policy, LanguageModelActor) and self.policy.shots:
            self.policy.show(self._demonstrations(self.policy.shots))

    def teardown(self, stage: str) -> None:
        """Lightning calls it only after an evaluation that was not broken off.

        An export can still fail after that, and so calls it again itself.
        """
        if isinstance(self.policy, LanguageModelActor) and not self._data.predicted:
            self.policy.finish()

    def _demonstrations(self, count: int) -> list[Episode]:
        """On training tasks, which the seed chooses, and which are not evaluated on."""
        data, env = self._data, self._data.make_env(training=False)
        judged = {task.id for task in data.tasks(data.judged)}
        drawn = data.task_source().sample(_DRAWS * count, np.random.default_rng(self.seed))
        tasks = [*{task.id: task for task in drawn if task.id not in judged}.values()][:count]
        require(
            len(tasks) == count, f"{count} shots need as many training tasks that are not tested"
        )
        has_expert = offers(env, tasks[0], EXPERT)
        require(
            has_expert or offers(env, tasks[0], "walkthrough"),
            f"shots need a world that gives {EXPERT} or a walkthrough",
        )
        return [*rollout(ExpertActor() if has_expert else WalkthroughActor(), env, tasks, 0, True)]

    def play(
        self, env: Env, tasks: Sequence[Task], seeds: int | Sequence[int] = 0
    ) -> list[Episode]:
        if isinstance(self.policy, LanguageModelActor):
            self.judging_labels = frozenset([LIST] * offers(env, tasks[0], LIST))
        return super().play(env, tasks, seeds)

    def judge(self, episodes: list[Episode]) -> list[Episode]:
        counted = [
            name for name in TOKEN_COUNTS if any(any(e.notes.get(name, ())) for e in episodes)
        ]
        judged = []
        for episode in episodes:
            tokens = {name: sum(episode.notes[name]) for name in counted}
            outcome = episode.outcome | self._invalid_share([episode]) | tokens
            judged.append(replace(episode, outcome=outcome))
        return judged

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
