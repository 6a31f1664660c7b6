# REINFORCE with a linear baseline on CartPole.
extends: _base.yaml
trainer:
  max_epochs: 5
collector:
  episodes: 16
  updates_per_epoch: 20
model:
  class_path: lit_rl.agents.Reinforce
  init_args:
    baseline: lit_rl.modules.LinearBaseline
    gae_lambda: 1.0
    learning_rate: 0.003
