# Reward after imitation, in small steps and with no novelty bonus: add --init_from CKPT.
extends: gym/agent
collector:
  episodes: 32
model:
  init_args:
    gamma: 0.95
    learning_rate: 0.0007
    entropy_weight: 0.005
    value_weight: 0.5
    novelty: 0
