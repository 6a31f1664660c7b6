# What all of Brain Coder's configs share. An update follows each round of programs.
seed_everything: 0
trainer:
  max_epochs: -1
  log_every_n_steps: 200
collector:
  episodes: 64
  steps_per_update: 0
  warmup_steps: 0
  updates_per_epoch: 2000
  budget: 20000000
data:
  class_path: lit_rl.datamodules.bf.BfData
  init_args: {task: reverse, length: 100}
