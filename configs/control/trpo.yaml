# TRPO on CartPole.
extends: _base.yaml
trainer:
  max_epochs: 5
collector:
  episodes: 16
  updates_per_epoch: 8
model:
  class_path: lit_rl.agents.TRPO
  init_args:
    learning_rate: 0.001
