# The general agent on your own text environment, from reward: add --data.env module.Class.
seed_everything: 0
trainer:
  max_epochs: 200
  max_time: "00:00:09:00"
  log_every_n_steps: 5
collector:
  episodes: 64
  steps_per_update: 0
  warmup_steps: 0
  updates_per_epoch: 15
model:
  class_path: lit_rl.agents.TextPPO
  init_args:
    stop_when_solved: true
data:
  class_path: lit_rl.datamodules.gym.GymData
