"""PPO's gradients in closed form, for the default networks on the CPU: two perceptrons.

At their sizes, autograd spends most of a minibatch's time between its operations.
docs/performance.md has what this saves. Axes: N steps, D inputs, A outputs.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor, nn

from lit_rl.core.records import Array
from lit_rl.nn.policy import Baseline, Policy
from lit_rl.nn.policy_networks import Mlp, NarrowLinear
from lit_rl.systems.control.base import Steps
from lit_rl.systems.control.baselines import NeuralBaseline
from lit_rl.systems.control.policy import VectorPolicy

_LINEAR = nn.Linear, NarrowLinear
_LOG_ROOT_TAU = math.log(math.tau) / 2
_thread_pools = cache(ThreadpoolController)


class _Perceptron:
    """Linear layers, with tanh or ReLU between them."""

    def __init__(self, layers: list[nn.Module]) -> None:
        self.weights: list[Tensor] = [layer.weight for layer in layers[::2]]  # type: ignore[misc]
        self.biases: list[Tensor] = [layer.bias for layer in layers[::2]]  # type: ignore[misc]
        self._is_tanh = [type(layer) is nn.Tanh for layer in layers[1::2]]

    @staticmethod
    def fits(layers: list[nn.Module]) -> bool:
        return (
            len(layers) % 2 == 1
            and all(type(each) in _LINEAR and each.bias is not None for each in layers[::2])
            and all(type(each) in (nn.Tanh, nn.ReLU) for each in layers[1::2])
        )

    def forward(self, states: Array) -> Array:
        """[N, D] -> [N, A]"""
        self._inputs: list[Array] = []
        self._matrices = [weight.detach().numpy() for weight in self.weights]
        for depth, matrix in enumerate(self._matrices):
            if depth:
                states = np.tanh(states) if self._is_tanh[depth - 1] else np.maximum(states, 0)
            self._inputs.append(states)
            states = np.dot(states, matrix.T)
            states += self.biases[depth].detach().numpy()
        return states

    def backward(self, gradient: Array) -> None:
        """Set the parameters' gradients, from that of the last `forward`'s outputs [N, A]."""
        for depth, inputs in reversed([*enumerate(self._inputs)]):
            self.weights[depth].grad = torch.from_numpy(np.dot(gradient.T, inputs))
            self.biases[depth].grad = torch.from_numpy(np.add.reduce(gradient))
            if depth:
                gradient = np.dot(gradient, self._matrices[depth])
                gradient *= 1 - inputs * inputs if self._is_tanh[depth - 1] else inputs > 0


class ClosedForm:
    """What `PPO.minibatch_losses` and autograd give, to rounding."""

    def __init__(
        self, actor: _Perceptron, critic: _Perceptron, log_deviation: Tensor | None
    ) -> None:
        self._actor, self._critic, self._log_deviation = actor, critic, log_deviation

    @classmethod
    def of(cls, policy: Policy, baseline: Baseline) -> "ClosedForm | None":
        """None wherever autograd might do anything else."""
        if type(policy) is not VectorPolicy or type(baseline) is not NeuralBaseline:
            return None
        actor, critic = policy.network, baseline.network
        if type(actor) is not Mlp or type(critic) is not Mlp:
            return None
        stacks = [*actor.body, actor.head], [*critic.body, *baseline.head]
        if not all(map(_Perceptron.fits, stacks)) or torch.is_autocast_enabled("cpu"):
            return None
        networks, log_deviation = [*map(_Perceptron, stacks)], policy.log_deviation
        tensors = [each for network in networks for each in (*network.weights, *network.biases)]
        tensors += [] if log_deviation is None else [log_deviation]
        is_plain = len({*map(id, tensors)}) == len(tensors) and all(map(_is_plain, tensors))
        return cls(networks[0], networks[1], log_deviation) if is_plain else None

    def backward(
        self, batch: Steps, clip: float, entropy_weight: float, value_weight: float
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Set all gradients. Return the policy's loss, the value's, and the log ratios [N, 1]."""
        inputs, actions = batch.observations.numpy()[:, 0], batch.actions.numpy()[:, 0]
        advantages, count = batch.advantages.numpy()[:, 0], len(inputs)
        outputs = self._actor.forward(inputs)
        if self._log_deviation is None:
            log_probs, scores, entropy, d_entropy = _categorical(outputs, actions, entropy_weight)
        else:
            log_deviation = self._log_deviation.detach().numpy()
            z = (actions - outputs) * (precision := np.exp(-log_deviation))
            log_probs = -(z * z / 2 + log_deviation + _LOG_ROOT_TAU).sum(axis=1)
            entropy = float((log_deviation + _LOG_ROOT_TAU + 0.5).sum())
            scores, d_entropy = z * precision, 0.0

        log_ratios = log_probs - batch.log_probs.numpy()[:, 0]
        ratios = np.exp(log_ratios)
        plain = ratios * advantages
        gains = np.minimum(plain, np.minimum(np.maximum(ratios, 1 - clip), 1 + clip) * advantages)
        d_log_probs = (plain * (gains == plain) / -count)[:, None]
        self._actor.backward(d_log_probs * scores - entropy_weight / count * d_entropy)
        if self._log_deviation is not None:
            gradient = (d_log_probs * (z * z - 1)).sum(axis=0) - entropy_weight
            self._log_deviation.grad = torch.from_numpy(gradient)

        errors = self._critic.forward(inputs) - batch.value_targets.numpy()
        self._critic.backward(errors * (2 * value_weight / count))
        policy_loss = torch.scalar_tensor(-float(gains.sum()) / count - entropy_weight * entropy)
        value_loss = torch.scalar_tensor(float(np.vdot(errors, errors)) / count)
        return policy_loss, value_loss, torch.from_numpy(log_ratios[:, None])


@contextmanager
def like_torch() -> Iterator[None]:
    """NumPy takes as many threads as torch, and leaves an overflow to the check of the loss."""
    threads = torch.get_num_threads()
    with _thread_pools().limit(limits=threads, user_api="blas"), np.errstate(all="ignore"):
        yield


def _categorical(
    logits: Array, actions: Array, entropy_weight: float
) -> tuple[Array, Array, float, Array | float]:
    """The actions' log-probabilities [N] and the mean entropy, each with its gradient [N, A]."""
    log_probs = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    probs, taken = np.exp(log_probs), (np.arange(len(actions)), actions)
    scores = -probs
    scores[taken] += 1
    if not entropy_weight:
        return log_probs[taken], scores, 0.0, 0.0
    entropies = -(probs * log_probs).sum(axis=1, keepdims=True)
    return log_probs[taken], scores, float(entropies.mean()), -probs * (log_probs + entropies)


def _is_plain(weights: Tensor) -> bool:
    """Not frozen, derived from others, or watched by a hook."""
    is_learned = weights.is_leaf and weights.requires_grad and not weights._backward_hooks
    return is_learned and weights.is_cpu and weights.dtype == torch.float32
