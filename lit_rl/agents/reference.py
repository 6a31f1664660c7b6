"""Puts a fixed actor through the same evaluation as a learned one."""

from collections.abc import Callable

from lit_rl.acting import Script
from lit_rl.core.protocols import Actor
from lit_rl.core.records import Spec
from lit_rl.loop import Agent


class ReferenceAgent(Agent):
    """An agent with nothing to train, for the random and scripted rows of a table.

    Args:
        policy: The actor that plays. Results list its `help`, and its `aids` if it has any.
    """

    def __init__(self, policy: Actor) -> None:
        super().__init__(spec={})
        self.policy, self.aids = policy, getattr(policy, "aids", frozenset())

    def actor(self, explore: bool) -> Actor:
        return self.policy


class ScriptedAgent(ReferenceAgent):
    """Likewise, for an actor that must know the world's sizes.

    Args:
        spec: The datamodule's.
        policy: Builds the actor from it.
    """

    def __init__(self, spec: Spec, policy: Callable[[Spec], Script]) -> None:
        super().__init__(policy(spec))
