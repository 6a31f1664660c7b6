# The general agent by DAgger, on template goals and people's alike.
extends: alfworld/imitation
trainer:
  max_epochs: 12
collector:
  updates_per_epoch: 500
model:
  init_args:
    learning_rate: {start: 0.004, end: 0.0002, updates: 4000, delay: 2000}
data:
  init_args:
    train_goals: both
