"""The submodules of learning with latent language."""

from lit_rl.modules.descriptions.editor import LetterEditor
from lit_rl.modules.descriptions.followers import AttendingFollower, BilinearFollower, Follower
from lit_rl.modules.descriptions.images import ImageClassifier, ImageEncoder
from lit_rl.modules.descriptions.interfaces import Context, ExampleEncoder, Interpreter, NoExamples
from lit_rl.modules.descriptions.letters import LetterEncoder
from lit_rl.modules.descriptions.perception import (
    BlobPairs,
    Convolutions,
    FeatureMlp,
    Parts,
    Perception,
)
from lit_rl.modules.descriptions.proposer import Proposer
from lit_rl.modules.descriptions.rule_engine import RuleEngine
from lit_rl.modules.descriptions.sequences import GruEditor, PairGru

__all__ = [
    "AttendingFollower",
    "BilinearFollower",
    "BlobPairs",
    "Context",
    "Convolutions",
    "ExampleEncoder",
    "FeatureMlp",
    "Follower",
    "GruEditor",
    "ImageClassifier",
    "ImageEncoder",
    "Interpreter",
    "LetterEditor",
    "LetterEncoder",
    "NoExamples",
    "PairGru",
    "Parts",
    "Perception",
    "Proposer",
    "RuleEngine",
]
