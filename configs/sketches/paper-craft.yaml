# The published modular actor-critic on Craft, for about 3 million episodes.
seed_everything: 0
trainer:
  max_epochs: 30
  gradient_clip_val: 1.0
  log_every_n_steps: 250
collector:
  episodes: 100
  steps_per_update: 2000
  warmup_steps: 0
  updates_per_epoch: 1000
model:
  class_path: lit_rl.agents.ModularActorCritic
data:
  class_path: lit_rl.datamodules.craft.SketchData
  init_args:
    curriculum: {by_length: true, by_success: true}
