# The general agent on the four levels of real TextWorld games, from reward (textworld extra).
extends: alfworld/reward
trainer:
  max_epochs: 12
collector:
  episodes: 32
model:
  init_args:
    learning_rate: {start: 0.004, end: 0.0003, updates: 120, delay: 180}
data:
  class_path: lit_rl.datamodules.cooking.CookingData
  init_args:
    generator: textworld
    valid_tasks: 20
    train_tasks: 250
