# QA-DQN with double Q-learning, at the paper's size.
extends: qait/paper-dqn
model:
  init_args: {double: true}
