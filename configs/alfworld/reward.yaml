# The general agent on ALFWorld, from reward alone.
extends: gym/agent
trainer:
  max_epochs: 10
  max_time: null
collector:
  updates_per_epoch: 25
model:
  init_args:
    stop_when_solved: false
    learning_rate: {start: 0.004, end: 0.0003, updates: 130, delay: 120}
data:
  class_path: lit_rl.datamodules.alfworld.AlfworldData
  init_args:
    both_wordings: true
