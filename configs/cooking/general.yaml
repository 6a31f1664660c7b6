# The general agent on the four levels, from reward and text alone.
extends: alfworld/reward
trainer:
  max_epochs: 8
collector:
  updates_per_epoch: 35
model:
  init_args:
    learning_rate: {start: 0.004, end: 0.0003, updates: 100, delay: 180}
data:
  class_path: lit_rl.datamodules.cooking.CookingData
  init_args:
    train_tasks: 500
    valid_tasks: 25
