"""A trained text agent behind the interface of First TextWorld Problems' starting kit."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from lit_rl.core.errors import require, require_extra
from lit_rl.core.protocols import RowGenerators
from lit_rl.core.records import Step, TextObservation

if TYPE_CHECKING:
    from lit_rl.loop import Agent

_INFOS = {
    "admissible_commands": "admissible_commands",
    "description": "description",
    "inventory": "inventory",
    "recipe": "extra.recipe",
    "word_masks": "entities",
}
"""TextWorld's name for each label that the competition could give."""


class CompetitionAgent:
    """Plays batches of `textworld.gym` games greedily. It does not learn.

    Args:
        agent: A trained text agent, such as `lit_rl.load(ckpt_path).agent`.
    """

    def __init__(self, agent: "Agent") -> None:
        require_extra("textworld", "CompetitionAgent", "textworld")
        self._actor = agent.eval().actor(explore=False)
        lacking = ", ".join(sorted(self._actor.help - _INFOS.keys()))
        require(not lacking, f"this agent needs {lacking}, which the competition does not give")
        self._state: Any = None

    def eval(self) -> None:
        """The kit calls this before it evaluates. It begins new games."""
        self._state = None

    def select_additional_infos(self) -> Any:
        """Return the `textworld.EnvInfos` to request: its privileged information, and the goal."""
        import textworld

        names = {_INFOS[label] for label in self._actor.help}
        extras = ["recipe"] * (_INFOS["recipe"] in names)
        flags = dict.fromkeys(names - {_INFOS["recipe"]}, True)
        return textworld.EnvInfos(objective=True, extras=extras, **flags)

    @torch.no_grad()
    def act(
        self,
        obs: Sequence[str],
        scores: Sequence[float],
        dones: Sequence[bool],
        infos: Mapping[str, Sequence[Any]],
    ) -> list[str] | None:
        """Return a command for each game. Once all are done, it gives None and begins anew."""
        from ..textworld_bridge.session import clean

        if all(dones):
            self._state = None
            return None
        if self._state is None:
            self._state = self._actor.initial_state(len(obs))

        def given(name: str, row: int) -> Any:
            value = infos[name][row] or ""
            return clean(value) if isinstance(value, str) else value

        playing = [row for row, done in enumerate(dones) if not done]
        rows = np.array(playing)
        seen = [TextObservation(clean(obs[row]), given("objective", row)) for row in playing]
        labels = {name: [given(_INFOS[name], row) for row in playing] for name in self._actor.help}
        self._actor.observe(self._state, rows, Step(seen, labels))
        decision = self._actor.act(self._state, rows, RowGenerators(range(len(obs))))
        commands = dict(zip(playing, decision.actions, strict=True))
        return [commands.get(row, "look") for row in range(len(obs))]
