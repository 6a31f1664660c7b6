"""A Hugging Face language model as a command generator that learns."""

from collections.abc import Callable
from typing import Any, cast

from torch import nn

from lit_rl.acting import prompts
from lit_rl.acting.reference import LIST
from lit_rl.core.errors import require
from lit_rl.core.records import Spec
from lit_rl.nn.packing import pack
from lit_rl.nn.policy import Policy
from lit_rl.systems.language_models.pretrained import Pretrained
from lit_rl.systems.language_models.replies import Replies
from lit_rl.systems.language_models.token_policy import TokenPolicy
from lit_rl.systems.language_models.tuning import Tuned
from lit_rl.systems.text.command_generator import Choices, Encoded, Situation
from lit_rl.systems.text.graph_updater import GraphUpdater
from lit_rl.systems.text.policy import WritingGenerator


class HubGenerator(WritingGenerator):
    """A causal or encoder-decoder Hugging Face model that writes each command, and is fine-tuned.

    Every step has a prompt of its own, as in GiGPO (https://arxiv.org/abs/2505.10978). Checkpoints
    hold what it learns, and the base model's name and revision, and refuse a base with other
    weights. The model's dropout and its own generation settings are off. Admissible commands that
    its tokenizer cannot tell apart are refused.

    Args:
        name: The model's name on the hub, or a folder. It needs safetensors; no remote code is run.
        revision: A commit or tag on the hub. By default, the latest.
        lora: The rank of LoRA (https://arxiv.org/abs/2106.09685) on every linear layer. With 0,
            all of the model's weights learn.
        kl_weight: The coefficient of the KL divergence from the frozen base model.
        listed: At each token, allow only those that lead to an admissible command.
        context: The most tokens of a prompt. The default is as many as the model was made for.
        reply: The most tokens of a command, with its end.
        batch_size: The prompts that go through the model together while it plays.
        instructions: The start of every prompt.
        history: The most recent turns that a prompt holds.
        template: The prompt, with the fields instructions, belief, actions, history, goal and
            commands.
        answer_template: The prompt for the answer to a question, with the same fields.
    """

    aids = frozenset({"pretrained_model"})

    def __init__(
        self,
        spec: Spec,
        name: str = "google/flan-t5-small",
        revision: str | None = None,
        lora: int = 16,
        kl_weight: float = 0.0,
        listed: bool = True,
        context: int | None = None,
        reply: int = 32,
        batch_size: int = 16,
        instructions: str = prompts.INSTRUCTIONS,
        history: int = 4,
        template: str = prompts.TEMPLATE,
        answer_template: str = prompts.ANSWER_TEMPLATE,
    ) -> None:
        super().__init__(spec)
        require(min(lora, kl_weight) >= 0, "lora and kl_weight cannot be negative")
        require(batch_size > 0, f"batch_size must be positive, not {batch_size}")
        self.help = frozenset([LIST] * listed)
        self._prompter = prompts.Prompter(instructions, history, template, answer_template)
        self._pretrained = pretrained = Pretrained(name, context, reply, "cpu", revision)
        require(pretrained.end is not None, f"{name} has no token to end a reply")
        self.tuned = Tuned(
            pretrained.model, name, pretrained.revision, lora, keeps_base=kl_weight > 0
        )
        self.critic = nn.Linear(pretrained.model.get_output_embeddings().weight.shape[1], 1)
        nn.init.zeros_(self.critic.weight)
        nn.init.zeros_(self.critic.bias)
        self._kl_weight, self._batch_size = kl_weight, batch_size

    def connect(self, updater: GraphUpdater) -> None:
        super().connect(updater)
        self._describe: Callable[[Any], str] = updater.describe

    def encode(self, situation: Situation) -> Encoded:
        """The prompt's tokens, and those of each reply that is allowed."""
        seen = situation.observation
        commands = situation.labels[LIST] if self.help and not seen.last else ()
        prompt = self._prompter(seen, situation.trail, commands, self._describe(situation.graph))
        replies = Replies(self._pretrained, prompt, commands, seen.last)
        view = pack(self._pretrained.ids(prompt)), replies.view
        return Encoded(cast(Choices, replies), view)

    def as_policy(self, updater: Callable[[], GraphUpdater]) -> Policy:
        parts = self._pretrained, self.tuned, self.critic
        return TokenPolicy(self, *parts, updater, self._kl_weight, self._batch_size)
