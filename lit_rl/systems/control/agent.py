"""PPO and REINFORCE, over any `Policy`."""

from typing import Any

from torch import Tensor

from lit_rl.core.errors import require
from lit_rl.core.records import Spec
from lit_rl.losses import clipped_surrogate_loss, masked_mean, sampled_kl, surrogate_loss
from lit_rl.systems.control.base import OnPolicyAgent, Steps
from lit_rl.systems.control.closed_form import ClosedForm, like_torch


class PPO(OnPolicyAgent):
    """Proximal policy optimisation (https://arxiv.org/abs/1707.06347), over vectors or commands.

    Args:
        passes: The number of epochs over each batch.
        minibatch_size: The steps in a minibatch, roughly. A recurrent network takes whole trials.
        clip: The clip range (epsilon): a probability ratio further than this from 1 earns no more.
    """

    def __init__(
        self,
        spec: Spec,
        passes: int = 10,
        minibatch_size: int = 64,
        clip: float = 0.2,
        **kwargs: Any,
    ) -> None:
        super().__init__(spec, **kwargs)
        require(
            min(passes, minibatch_size) > 0 and clip > 0,
            "passes, minibatch_size and clip must be positive",
        )
        self.passes, self.minibatch_size, self.clip = passes, minibatch_size, clip

    def improve(self, steps: Steps) -> None:
        entropy_weight, is_padded = self.entropy_weight.at(self.progress), self.is_recurrent
        closed_form = ClosedForm.of(self.policy, self.baseline) if type(self) is PPO else None
        with like_torch():
            for batch in self.minibatches(steps, self.passes, self.minibatch_size):
                mask = batch.mask if is_padded else None
                if closed_form is None:
                    found, step = self.minibatch_losses(batch, mask, entropy_weight), self.descend
                else:
                    weights = self.clip, entropy_weight, self.value_weight
                    found, step = closed_form.backward(batch, *weights), self._follow_gradients
                policy_loss, value_loss, log_ratios = found
                step(policy_loss.add(value_loss, alpha=self.value_weight))
                self.record(policy_loss=policy_loss, value_loss=value_loss)

        log_ratios = log_ratios.detach()  # Of the last minibatch.
        is_clipped = log_ratios.expm1().abs() > self.clip
        self.record(kl=masked_mean(sampled_kl(log_ratios), mask))
        self.record(clipped=masked_mean(is_clipped.float(), mask))

    def minibatch_losses(
        self, batch: Steps, mask: Tensor | None, entropy_weight: float
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the policy loss, the value loss and the log ratios [B, T] of a minibatch.

        Change it in a subclass: with the default networks, `PPO` itself takes the same gradients
        in closed form, and does not call it.
        """
        now = self.policy.evaluate_actions(batch.observations, batch.actions)
        log_ratios = now.log_probs - batch.log_probs
        if mask is not None:
            log_ratios = log_ratios.where(mask, 0)
        losses = clipped_surrogate_loss(log_ratios, batch.advantages, self.clip)
        if entropy_weight:
            losses = losses - entropy_weight * now.entropy()
        value_errors = self.baseline.loss(now.inputs, now.features, batch.value_targets)
        return masked_mean(losses, mask), masked_mean(value_errors, mask), log_ratios


class Reinforce(OnPolicyAgent):
    """REINFORCE (Williams, 1992): one gradient step a batch, over vectors or commands.

    With `gae_lambda` below 1, it is an advantage actor-critic.
    """

    def improve(self, steps: Steps) -> None:
        now = self.policy.evaluate_actions(steps.observations, steps.actions)
        log_ratios = (now.log_probs - steps.log_probs).where(steps.mask, 0)
        bonus = self.entropy_weight.at(self.progress) * now.entropy()
        policy_loss = masked_mean(surrogate_loss(log_ratios, steps.advantages) - bonus, steps.mask)
        value_errors = self.baseline.loss(now.inputs, now.features, steps.value_targets)
        value_loss = masked_mean(value_errors, steps.mask)
        self.descend(policy_loss + self.value_weight * value_loss)
        self.record(policy_loss=policy_loss, value_loss=value_loss)
