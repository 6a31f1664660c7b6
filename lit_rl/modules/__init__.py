"""The swappable submodules of text agents.

Axes: B batch, C candidate commands, N nodes, E edges, P pointers, D features.
"""

from lit_rl.modules.command_generator import CommandGenerator, Situation
from lit_rl.modules.graph_scorer import GraphScorer
from lit_rl.modules.graph_updater import FullGraph, GraphUpdater, NoGraph, SeenGraph

__all__ = [
    "CommandGenerator",
    "FullGraph",
    "GraphScorer",
    "GraphUpdater",
    "NoGraph",
    "SeenGraph",
    "Situation",
]
