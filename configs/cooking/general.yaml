# The general agent on the four levels, from reward and text alone.
extends: gym/agent
collector:
  episodes: 32
  updates_per_epoch: 30
data:
  class_path: lit_rl.datamodules.cooking.CookingData
  init_args:
    train_tasks: 500
    valid_tasks: 25
