"""The LightningModules."""

from lit_rl.agents.reference import ReferenceAgent
from lit_rl.agents.text_dqn.agent import TextDQN

__all__ = ["ReferenceAgent", "TextDQN"]
