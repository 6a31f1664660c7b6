# The general agent on ALFWorld, by DAgger from the searching expert.
seed_everything: 0
trainer:
  max_epochs: 6
collector:
  episodes: 32
  steps_per_update: 32
  warmup_steps: 0
  updates_per_epoch: 400
model:
  class_path: lit_rl.agents.TextImitation
  init_args:
    learning_rate: {start: 0.004, end: 0.0002, updates: 1400, delay: 1000}
data:
  class_path: lit_rl.datamodules.alfworld.AlfworldData
  init_args:
    both_wordings: true
