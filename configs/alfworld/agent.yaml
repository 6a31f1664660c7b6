# The general agent on ALFWorld, by DAgger, on template goals and people's alike.
extends: alfworld/imitation
trainer:
  max_epochs: 8
collector:
  episodes: 64
  steps_per_update: 40
  updates_per_epoch: 1000
model:
  init_args:
    command_generator:
      class_path: lit_rl.modules.MentionScorer
      init_args: {width: 48, name_dropout: 0.05}
    expert_share: {start: 1.0, end: 0.9, updates: 2000, delay: 3000}
    learning_rate: {start: 0.004, end: 0.0001, updates: 5000, delay: 3000}
data:
  init_args:
    train_goals: both
