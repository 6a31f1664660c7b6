"""A language model as a stochastic policy: one action is the tokens of one command.

Replay holds the very tokens of each prompt and reply, and sampling and learning take their masks
from one `PrefixTree`. So no text is tokenised twice, and both see the same distribution.

Axes: B steps, R tokens of a reply, V the vocabulary, D features.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from inspect import signature
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from lit_rl.core.protocols import RowGenerators
from lit_rl.core.records import UNLISTED, Array, Decision
from lit_rl.nn.packing import unpack
from lit_rl.nn.policy import Evaluation, Policy, RaggedObservations
from lit_rl.systems.language_models.pretrained import Pretrained
from lit_rl.systems.language_models.replies import PrefixTree, Replies
from lit_rl.systems.language_models.tuning import Tuned
from lit_rl.systems.text.actor import TextActor
from lit_rl.systems.text.command_generator import CommandGenerator
from lit_rl.systems.text.graph_updater import GraphUpdater
from lit_rl.systems.text.memory import Memory

_IMPOSSIBLE = -1e9


class TokenPolicy(Policy):
    """The critic reads the model's last state before the reply, and passes no gradient into it."""

    features = 1

    def __init__(
        self,
        generator: CommandGenerator,
        pretrained: Pretrained,
        tuned: Tuned,
        critic: nn.Module,
        updater: Callable[[], GraphUpdater],
        kl_weight: float,
        batch_size: int,
    ) -> None:
        super().__init__()
        self.command_generator, self._pretrained = generator, pretrained
        self._parts = tuned, critic  # In a tuple, since the generator has registered them.
        self._updater, self.kl_weight, self._batch_size = updater, kl_weight, batch_size
        settings = tuned.model.generation_config
        settings.eos_token_id = settings.pad_token_id = pretrained.end

    def actor(self, explore: bool, sample: bool) -> TextActor:
        return _WritingActor(self._updater(), self, sample)

    def evaluate_actions(self, observations: RaggedObservations, actions: Tensor) -> Evaluation:
        """`actions` are [B, 1, reply]. Entropy and KL divergence are sums over a reply's tokens."""
        (tuned, _), views = self._parts, observations.views[observations.places[:, 0].cpu().numpy()]
        is_written = actions[:, 0] != UNLISTED
        length = int(is_written.sum(dim=1).max())
        tokens, is_written = actions[:, 0, :length].clamp(min=0), is_written[:, :length]
        trees, rows = [*map(PrefixTree, views[:, 1])], tokens.tolist()

        def distribution(model: Any) -> Any:
            logits = self._logits(model, views[:, 0], tokens)
            masked = [_masked(logits[:, at], trees, [r[:at] for r in rows]) for at in range(length)]
            return Categorical(logits=torch.stack(masked, dim=1), validate_args=False)

        def total(each: Tensor) -> Tensor:
            return each.where(is_written, 0).sum(dim=1, keepdim=True)

        base = None
        if self.kl_weight:
            with torch.no_grad(), tuned.base() as model:
                base = distribution(model)
        with self._values(-length) as values:
            now = distribution(tuned.model)
        kl = None if base is None else total((now.probs * (now.logits - base.logits)).sum(dim=2))
        features = values[0][:, None, None]
        taken = total(now.log_prob(tokens))
        return Evaluation(taken, lambda: total(now.entropy()), lambda: now, features, features, kl)

    def write(self, views: Array, draws: Array | None) -> tuple[Array, Array, Array]:
        """Replies [B, reply], their log-probabilities [B], and the steps' values [B].

        Args:
            draws: [B, reply] uniform numbers to sample by. With None, each token is the likeliest.
        """
        order = np.argsort([*map(len, views[:, 0])], kind="stable")
        batches = np.split(order, range(self._batch_size, len(order), self._batch_size))
        parts = [
            self._write(views[rows], None if draws is None else draws[rows]) for rows in batches
        ]
        tokens, log_probs, values = (
            np.concatenate(p)[order.argsort()] for p in zip(*parts, strict=True)
        )
        return tokens, log_probs, values

    def _write(self, views: Array, draws: Array | None) -> tuple[Array, Array, Array]:
        model, end = self._parts[0].model, self._pretrained.end
        trees, rows = [*map(PrefixTree, views[:, 1])], np.arange(len(views))
        tokens = np.full((len(views), self._pretrained.reply), UNLISTED)
        log_probs, places = np.zeros(len(views), np.float32), iter(range(tokens.shape[1]))

        def choose(_: Tensor, logits: Tensor) -> Tensor:
            """Notes each row's next token, and leaves `generate` no other."""
            at = next(places)
            log_p = _masked(logits, trees, tokens[:, :at].tolist()).log_softmax(dim=1).cpu().numpy()
            chosen = log_p.argmax(axis=1)
            if draws is not None:
                ends = np.exp(log_p).cumsum(axis=1, dtype=np.float64)
                chosen = (ends < (1 - draws[:, at, None]) * ends[:, -1:]).sum(axis=1)
            is_open = (tokens[:, :at] != end).all(axis=1)
            tokens[is_open, at] = chosen[is_open]
            log_probs[is_open] += log_p[rows, chosen][is_open]
            forced = torch.full_like(logits, -torch.inf)
            forced[rows, chosen] = 0
            return forced

        ids, mask = self._prompts(views[:, 0])
        with self._values(-1) as values:
            model.generate(
                ids, attention_mask=mask, logits_processor=[choose], max_new_tokens=tokens.shape[1]
            )
        return tokens, log_probs, values[0].cpu().numpy()

    def _logits(self, model: Any, prompts: Array, tokens: Tensor) -> Tensor:
        """[B, R, V] before each of the `tokens` [B, R]."""
        (ids, mask), length = self._prompts(prompts), tokens.shape[1]
        inputs: dict[str, Any]
        if not self._pretrained.is_causal:
            start = self._parts[0].model.generation_config.decoder_start_token_id
            inputs = {"decoder_input_ids": nn.functional.pad(tokens[:, :-1], (1, 0), value=start)}
        else:
            ids = torch.cat([ids, tokens[:, :-1]], dim=1)
            mask = nn.functional.pad(mask, (0, length - 1), value=1)
            inputs = {
                "position_ids": (mask.cumsum(dim=1) - 1).clamp(min=0),
                "logits_to_keep": length,
            }
        known = {key: inputs[key] for key in inputs.keys() & signature(model.forward).parameters}
        return cast(
            Tensor, model(ids, attention_mask=mask, use_cache=False, **known).logits[:, -length:]
        )

    def _prompts(self, prompts: Array) -> tuple[Tensor, Tensor]:
        ids, _, starts = unpack(prompts, 1)
        rows = [row.tolist() for row in np.split(ids[:, 0], starts[1:])]
        return self._pretrained.padded(rows, at_start=self._pretrained.is_causal)

    @contextmanager
    def _values(self, place: int) -> Iterator[list[Tensor]]:
        """Gives a list, to which each pass of the model adds the values [B] of its states there."""
        (tuned, critic), values = self._parts, list[Tensor]()

        def note(_: nn.Module, inputs: tuple[Tensor, ...]) -> None:
            state = inputs[0][:, place].detach().float()
            values.append(critic(nn.functional.normalize(state, dim=1))[:, 0].float())

        with tuned.model.get_output_embeddings().register_forward_pre_hook(note):
            yield values


def _masked(logits: Tensor, trees: Sequence[PrefixTree], prefixes: list[list[int]]) -> Tensor:
    """[B, V] with the tokens that cannot follow each row's prefix made impossible."""
    allowed = np.zeros(logits.shape, bool)
    for row, (tree, prefix) in enumerate(zip(trees, prefixes, strict=True)):
        allowed[row, tree.allowed(prefix)] = True
    return logits.float().where(torch.from_numpy(allowed).to(logits.device), _IMPOSSIBLE)


class _WritingActor(TextActor):
    """It notes each `prompt` and `reply`."""

    def __init__(self, updater: GraphUpdater, policy: TokenPolicy, sample: bool) -> None:
        generator = policy.command_generator
        super().__init__(updater, generator, generator, next(generator.parameters()).device)
        self._policy, self._sample = policy, sample

    def act(self, state: list[Memory], rows: Array, rngs: RowGenerators) -> Decision[str]:
        memories = [state[row] for row in rows.tolist()]
        views = np.array([memory.view for memory in memories], dtype=object)
        length = len(memories[0].choices.choice(None))
        draws = (
            np.array([rngs[row].random(length) for row in rows.tolist()]) if self._sample else None
        )
        tokens, log_probs, values = self._policy.write(views, draws)
        for memory, reply in zip(memories, tokens, strict=True):
            memory.command = memory.choices.command(reply)
        commands = [memory.command for memory in memories]
        notes = {
            "prompt": [cast(Replies, memory.choices).prompt for memory in memories],
            "reply": commands,
        }
        return Decision(commands, {"action": tokens, "log_prob": log_probs, "value": values}, notes)
