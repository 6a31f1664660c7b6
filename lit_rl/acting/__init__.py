"""Playing episodes, free of Lightning, so that training, evaluation and notebooks share it."""

from lit_rl.acting.batching import BatchedEnv
from lit_rl.acting.beam import beam_search
from lit_rl.acting.curriculum import Curriculum, CurriculumSettings
from lit_rl.acting.demonstrator import Demonstrator
from lit_rl.acting.language_model import LanguageModelActor
from lit_rl.acting.reference import RandomActor, RandomTokenActor, Script, WalkthroughActor
from lit_rl.acting.rollout import rollout
from lit_rl.acting.tasks import EndlessTasks, ShuffledTasks
from lit_rl.acting.transcripts import transcript

__all__ = [
    "BatchedEnv",
    "Curriculum",
    "CurriculumSettings",
    "Demonstrator",
    "EndlessTasks",
    "LanguageModelActor",
    "RandomActor",
    "RandomTokenActor",
    "Script",
    "ShuffledTasks",
    "WalkthroughActor",
    "beam_search",
    "rollout",
    "transcript",
]
