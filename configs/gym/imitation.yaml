# The general agent on your own text environment, from info["expert_command"]: add --data.env.
seed_everything: 0
trainer:
  max_epochs: 60
  max_time: "00:00:09:00"
collector:
  episodes: 32
  steps_per_update: 32
  warmup_steps: 0
  updates_per_epoch: 200
model:
  class_path: lit_rl.agents.TextImitation
  init_args:
    stop_when_solved: true
data:
  class_path: lit_rl.datamodules.gym.GymData
