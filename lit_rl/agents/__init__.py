"""The LightningModules."""

from lit_rl.agents.reference import ReferenceAgent
from lit_rl.agents.text_dqn.agent import TextDQN
from lit_rl.agents.text_dqn.answering import AnswerReplay, QuestionDQN
from lit_rl.agents.text_dqn.trained_updater import TrainedUpdater
from lit_rl.agents.updater_training.agent import UpdaterTrainer

__all__ = [
    "AnswerReplay",
    "QuestionDQN",
    "ReferenceAgent",
    "TextDQN",
    "TrainedUpdater",
    "UpdaterTrainer",
]
