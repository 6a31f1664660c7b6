"""A command generator as a stochastic policy, and the actor that plays it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.distributions import Categorical, Independent

from lit_rl.core.errors import UserError, require
from lit_rl.core.protocols import RowGenerators
from lit_rl.core.records import Array, Decision
from lit_rl.nn.policy import Evaluation, Policy, RaggedObservations
from lit_rl.systems.text.actor import SHOWN, TextActor
from lit_rl.systems.text.command_generator import CommandGenerator
from lit_rl.systems.text.composer import Composer
from lit_rl.systems.text.graph_updater import GraphUpdater
from lit_rl.systems.text.memory import Memory

_IMPOSSIBLE = -1e9
"""A logit with a probability of 0. Unlike -inf, it keeps a state with no command finite."""
_TIE = 1e-5
"""The first of commands this near is taken, since rounding differs with the batch."""


class CommandPolicy(Policy):
    """A softmax over the generator's scores of the candidates, or of the words in each slot.

    A softmax ignores the mean of its scores. That mean is therefore free to learn the state's
    value, and it is the one feature that a baseline reads.
    """

    features = 1

    def __init__(self, generator: CommandGenerator, updater: Callable[[], GraphUpdater]) -> None:
        super().__init__()
        name, rainbow = type(generator).__name__, generator.rainbow
        require(any(True for _ in generator.parameters()), f"{name} has nothing to learn")
        require(not generator.recurrent, f"a recurrent {name} needs lit_rl.agents.TextDQN")
        require(
            not isinstance(generator, Composer),
            f"{name} finds its commands by epsilon-greedy probes: it needs lit_rl.agents.TextDQN",
        )
        require(
            not (rainbow.noisy or rainbow.categorical),
            "rainbow.noisy and rainbow.atoms are options of Q-learning, which a policy cannot use",
        )
        self.command_generator, self._updater = generator, updater

    def actor(self, explore: bool, sample: bool) -> TextActor:
        return _SamplingActor(self._updater(), self.command_generator, explore, sample)

    def evaluate_actions(self, observations: RaggedObservations, actions: Tensor) -> Evaluation:
        """`actions` are [B, T], or [B, T, S] for commands in S slots."""
        generator, is_real = self.command_generator, observations.places >= 0
        views = observations.views[observations.places[is_real].cpu().numpy()]
        scores = generator(generator.collate(views).to(actions.device)).float()  # [N, (S,) C]
        padded = scores.new_full((*is_real.shape, *scores.shape[1:]), -torch.inf)
        scores = padded.index_put((is_real,), scores)
        each = Categorical(logits=scores.clamp(min=_IMPOSSIBLE), validate_args=False)
        distribution: Any = Independent(each, actions.dim() - 2, validate_args=False)
        log_probs = distribution.log_prob(actions)
        features = _mean_listed(scores.flatten(2))[..., None]
        return Evaluation(log_probs, distribution.entropy, lambda: distribution, features, features)


class WritingGenerator(CommandGenerator):
    """A generator that writes its command token by token, and so has no score for each."""

    def as_policy(self, updater: Callable[[], GraphUpdater]) -> Policy:
        raise NotImplementedError

    def forward(self, batch: Any) -> Tensor:
        raise UserError(f"{type(self).__name__} needs lit_rl.agents.TextImitation or TextPPO")


def _mean_listed(scores: Tensor) -> Tensor:
    """[...] over the finite `scores` [..., C]."""
    is_listed = scores != -torch.inf
    return scores.where(is_listed, 0).sum(dim=-1) / is_listed.sum(dim=-1).clamp(min=1)


class _SamplingActor(TextActor):
    """In evaluation, the `values` that it notes are probabilities."""

    def __init__(
        self, updater: GraphUpdater, generator: CommandGenerator, explore: bool, sample: bool
    ) -> None:
        super().__init__(updater, generator, generator, next(generator.parameters()).device)
        self._explore, self._sample = explore, sample

    def act(self, state: list[Memory], rows: Array, rngs: RowGenerators) -> Decision[str]:
        memories = [state[row] for row in rows.tolist()]
        scores = self._values(memories)  # [B, (S,) C]
        probabilities = scores.softmax(dim=-1).cpu().numpy()
        likeliest = probabilities.max(axis=-1, keepdims=True)
        chosen = (probabilities >= likeliest * (1 - _TIE)).argmax(axis=-1)
        if self._sample:  # One draw for each slot, so that the batch's padding cannot matter.
            draws = np.array([rngs[row].random((*chosen.shape[1:], 1)) for row in rows.tolist()])
            ends = probabilities.cumsum(axis=-1, dtype=np.float64)
            chosen = (ends < (1 - draws) * ends[..., -1:]).sum(axis=-1)
        for index, memory in enumerate(memories):
            if memory.situation.observation.last:
                chosen[index] = memory.choices.stopping()
            memory.command = memory.choices.command(chosen[index])
        notes = {}
        if not self._explore:
            pairs = zip(memories, probabilities, strict=True)
            notes["values"] = [memory.choices.ranked(row)[:SHOWN] for memory, row in pairs]
        choices = {"action": chosen, "trial": rngs.states().view(np.int64)[rows]}
        taken = np.take_along_axis(probabilities, chosen[..., None], -1).reshape(len(rows), -1)
        choices["log_prob"] = np.log(taken.clip(min=1e-30)).sum(axis=1)
        choices["value"] = _mean_listed(scores.flatten(1)).cpu().numpy()
        return Decision([memory.command for memory in memories], choices, notes)
