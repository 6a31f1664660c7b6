# The decoder on a small built-in set of invented tables.
extends: mapo/wtq
trainer: {max_epochs: 3, log_every_n_steps: 20}
collector: {episodes: 128, updates_per_epoch: 80}
model:
  init_args:
    learning_rate: {start: 0.005, end: 0.0005, updates: 160, delay: 80}
data:
  init_args: {dataset: builtin}
