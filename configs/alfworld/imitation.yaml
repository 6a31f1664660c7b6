# The general agent, by DAgger from the searching expert.
seed_everything: 0
trainer:
  max_epochs: 6
collector:
  episodes: 32
  steps_per_update: 32
  warmup_steps: 0
  updates_per_epoch: 200
model:
  class_path: lit_rl.agents.TextImitation
data:
  class_path: lit_rl.datamodules.alfworld.AlfworldData
