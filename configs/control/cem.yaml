# The cross-entropy method on CartPole, with a linear policy.
extends: _base.yaml
trainer:
  max_epochs: 5
collector:
  episodes: 64
  updates_per_epoch: 4
model:
  class_path: lit_rl.agents.CrossEntropyMethod
