# The published settings for tasks that are given by examples.
seed_everything: 0
collector:
  episodes: 100
  steps_per_update: 100
  warmup_steps: 100
  updates_per_epoch: 100
model:
  class_path: lit_rl.agents.LatentLanguage
  init_args:
    capacity: 200
