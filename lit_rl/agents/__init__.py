"""The LightningModules."""

from typing import TYPE_CHECKING

from lit_rl.agents.mapo.agent import ProgramWriter
from lit_rl.agents.mapo.ranker import ProgramRanker
from lit_rl.agents.reference import ReferenceAgent, ScriptedAgent
from lit_rl.agents.text_dqn.agent import TextDQN
from lit_rl.agents.text_dqn.answering import AnswerReplay, QuestionDQN
from lit_rl.agents.text_dqn.trained_updater import TrainedUpdater
from lit_rl.agents.updater_training.agent import UpdaterTrainer
from lit_rl.core.lazy import lazy_names

if TYPE_CHECKING:
    from lit_rl.agents.brain_coder.archive import ArchiveCoder
    from lit_rl.agents.brain_coder.genetic import GeneticCoder
    from lit_rl.agents.brain_coder.policy_coder import PolicyCoder
    from lit_rl.agents.brain_coder.search import UniformCoder
    from lit_rl.agents.latent_language.agent import LatentLanguage
    from lit_rl.agents.latent_language.control import LatentLanguageControl
    from lit_rl.agents.on_policy.cross_entropy import CrossEntropyMethod
    from lit_rl.agents.on_policy.gradient import PPO, Reinforce
    from lit_rl.agents.on_policy.planning import PlanningPPO
    from lit_rl.agents.on_policy.trpo import TRPO
    from lit_rl.agents.q_learning import QLearner
    from lit_rl.agents.sketches.agent import ModularActorCritic
    from lit_rl.agents.sketches.options import TrainedSubPolicies

__all__ = [
    "PPO",
    "TRPO",
    "AnswerReplay",
    "ArchiveCoder",
    "CrossEntropyMethod",
    "GeneticCoder",
    "LatentLanguage",
    "LatentLanguageControl",
    "ModularActorCritic",
    "PlanningPPO",
    "PolicyCoder",
    "ProgramRanker",
    "ProgramWriter",
    "QLearner",
    "QuestionDQN",
    "ReferenceAgent",
    "Reinforce",
    "ScriptedAgent",
    "TextDQN",
    "TrainedSubPolicies",
    "TrainedUpdater",
    "UniformCoder",
    "UpdaterTrainer",
]

__getattr__ = lazy_names(  # They import numba.
    __name__,
    ArchiveCoder=".brain_coder.archive",
    GeneticCoder=".brain_coder.genetic",
    PolicyCoder=".brain_coder.policy_coder",
    UniformCoder=".brain_coder.search",
    LatentLanguage=".latent_language.agent",
    LatentLanguageControl=".latent_language.control",
    CrossEntropyMethod=".on_policy.cross_entropy",
    PPO=".on_policy.gradient",
    Reinforce=".on_policy.gradient",
    TRPO=".on_policy.trpo",
    ModularActorCritic=".sketches.agent",
    PlanningPPO=".on_policy.planning",
    QLearner=".q_learning",
    TrainedSubPolicies=".sketches.options",
)
