"""How a text agent values the commands that it could type next."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
import torch
from torch import Tensor, nn

from lit_rl.core.errors import UserError, require
from lit_rl.core.records import UNLISTED, Array, Spec, TextObservation
from lit_rl.core.specs import TypedSpec, check_requirements
from lit_rl.nn.rainbow import Rainbow
from lit_rl.systems.text.graph_updater import GraphUpdater
from lit_rl.text.commands import FINISH, STOP, draw_by_template
from lit_rl.text.triples import Graph


class Situation(NamedTuple):
    """All that a command generator may know at one step."""

    observation: TextObservation
    graph: Graph
    """Empty if the belief is continuous."""
    tried: Mapping[str, int]
    """How often this episode each command was typed while the graph was just this one."""
    tried_here: Mapping[str, int]
    """How often it was typed in the room that the graph puts the player in."""
    labels: Mapping[str, Any]
    """Those in the generator's `help`."""
    command: str = ""
    """The one that led here."""
    vector: bytes = b""
    """A continuous belief."""
    typed: Collection[str] = ()
    """Every command so far this episode."""
    trail: Sequence[tuple[str, str]] = ()
    """Each of those with its reply, after an empty one with the opening."""


class Choices(Protocol):
    """What can be typed at one step. A choice is a candidate's number, or one for each slot."""

    def command(self, choice: Any) -> str: ...

    def draw(self, rng: np.random.Generator) -> tuple[Any, str]:
        """A random choice with its command. `UNLISTED` is for a command that has no value."""

    def ranked(self, values: Array) -> list[tuple[str, float]]:
        """Commands with their values, the best first, for people to see."""

    def choice(self, command: str | None) -> Any:
        """The reverse of `command`. It is all `UNLISTED` for one that cannot be typed."""
        raise UserError("this command generator fills slots, and cannot imitate a whole command")

    def stopping(self) -> Any:
        """The choice that ends the search, for when a question must be answered."""
        raise NotImplementedError

    def witness(self, command: str, changed: bool) -> None:
        """While exploring, it is told whether the command that was typed changed the belief."""
        return None


class Candidates(Choices):
    """A list of whole commands. A random move is uniform, or draws a template first."""

    def __init__(self, commands: Sequence[str], by_template: bool = False) -> None:
        self.commands, self._by_template = commands, by_template

    def command(self, choice: int) -> str:
        return self.commands[choice]

    def choice(self, command: str | None) -> int:
        return self.commands.index(command) if command in self.commands else UNLISTED

    def stopping(self) -> int:
        found = [at for at, command in enumerate(self.commands) if command in (STOP, FINISH)]
        require(
            bool(found), f"it is time to answer, and neither `{STOP}` nor `{FINISH}` is offered"
        )
        return found[0]

    def draw(self, rng: np.random.Generator) -> tuple[int, str]:
        commands = self.commands
        choice = (
            draw_by_template(commands, rng)
            if self._by_template
            else int(rng.integers(len(commands)))
        )
        return choice, commands[choice]

    def ranked(self, values: Array) -> list[tuple[str, float]]:
        return sorted(zip(self.commands, values.tolist(), strict=False), key=lambda pair: -pair[1])


class Encoded(NamedTuple):
    choices: Choices
    view: tuple[bytes, ...]
    """The situation and the choices, tokenised. It is what replay stores."""


class Batch(Protocol):
    def to(self, device: torch.device) -> Self: ...


class Views(NamedTuple):
    """The batch of a generator that makes its own tensors."""

    views: Array  # [B, parts]
    chosen: Array | None

    def to(self, device: torch.device) -> "Views":
        return self


class CommandGenerator(nn.Module):
    """Proposes commands and gives their Q-values. Built from the data's `spec`."""

    requires: tuple[type[TypedSpec], ...] = ()
    """The typed specs that it reads. Data without one is refused when it is built."""
    help: frozenset[str] = frozenset()
    """The labels that it reads. It is given no others."""
    aids: frozenset[str] = frozenset()
    """Help that is no label, such as a pretrained model. Results list it too."""
    recurrent = False
    """If so, it overrides `unroll`, and learns from windows."""

    def __init__(self, spec: Spec, rainbow: Rainbow = Rainbow()) -> None:
        super().__init__()
        check_requirements(type(self).__name__, self.requires, spec)
        self.rainbow = rainbow

    def connect(self, updater: GraphUpdater) -> None:
        """Refuse an updater whose beliefs it cannot read."""
        require(
            not updater.continuous,
            f"{type(self).__name__} reads triples, and {type(updater).__name__} gives none: "
            "its graph is continuous",
        )

    def encode(self, situation: Situation) -> Encoded:
        """Tokenise once, when the step is played."""
        raise NotImplementedError

    def collate(self, views: Array, chosen: Array | None = None) -> Batch:
        """Join views [B, parts]. With `chosen` [B] or [B, S], keep only that choice, so C = 1."""
        return Views(views, chosen)

    def forward(self, batch: Any) -> Tensor:
        """[B, C] values, -inf past each row's last candidate.

        Or [B, S, C] for a command in S slots. Its value is the mean of the slots'. Categorical
        values have a last axis of atoms: `Rainbow.outputs` makes either kind.
        """
        raise NotImplementedError

    def best(self, values: Tensor) -> Tensor:
        """[B] or [B, S] the choice that is worth most, by `values` [B, C] or [B, S, C]."""
        return values.argmax(dim=-1)

    def slot_weights(self, choice: Tensor) -> Tensor | None:
        """[B, S] each slot's share in the value of `choice` [B, S]; None for even shares."""
        return None

    def unroll(
        self, batch: Any, memory: Tensor | None, learn: Tensor
    ) -> tuple[Tensor, Tensor | None]:
        """The values of B windows of W steps, which `batch` holds a window after another.

        Args:
            memory: [B, ...] as an earlier call returned it; None at the start.
            learn: [B, W] false at steps that only warm the memory up, and pass no gradient.
        """
        return self(batch), None
