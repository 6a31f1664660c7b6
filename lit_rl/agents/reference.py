"""Puts a fixed actor through the same evaluation as a learned one."""

from lit_rl.core.protocols import Actor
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
