# What the configs for one Gymnasium environment share. --data.env names another.
seed_everything: 0
trainer:
  log_every_n_steps: 1
collector:
  steps_per_update: 0
  warmup_steps: 0
data:
  class_path: lit_rl.datamodules.control.ControlData
  init_args: {env: CartPole-v1}
