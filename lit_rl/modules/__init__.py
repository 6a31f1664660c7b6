"""The swappable submodules of text agents.

Axes: B batch, C candidate commands, L tokens, N nodes, E edges, P pointers or pairs, R relations,
S word slots, W steps of a window, D features.
"""

from lit_rl.modules.command_generator import Candidates, CommandGenerator, Encoded, Situation
from lit_rl.modules.generators.composer import Composer
from lit_rl.modules.generators.gata_scorer import GataScorer
from lit_rl.modules.generators.graph_scorer import GraphScorer
from lit_rl.modules.generators.word_slots import WordSlots
from lit_rl.modules.graph_updater import (
    FullGraph,
    GraphUpdater,
    LearnedUpdater,
    Lesson,
    NoGraph,
    SeenGraph,
)
from lit_rl.modules.layers.gata_encoder import GataSizes
from lit_rl.modules.updaters.command_updater import CommandUpdater
from lit_rl.modules.updaters.continuous import ContinuousUpdater
from lit_rl.modules.updaters.edge_classifier import EdgeClassifier

__all__ = [
    "Candidates",
    "CommandGenerator",
    "CommandUpdater",
    "Composer",
    "ContinuousUpdater",
    "EdgeClassifier",
    "Encoded",
    "FullGraph",
    "GataScorer",
    "GataSizes",
    "GraphScorer",
    "GraphUpdater",
    "LearnedUpdater",
    "Lesson",
    "NoGraph",
    "SeenGraph",
    "Situation",
    "WordSlots",
]
