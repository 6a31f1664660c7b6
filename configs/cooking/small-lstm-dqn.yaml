# A narrow copy of cooking/paper-lstm-dqn, on the easiest games that have something to find.
extends: cooking/paper-lstm-dqn
trainer:
  max_epochs: 4
collector: {episodes: 64, steps_per_update: 60, warmup_steps: 15000, updates_per_epoch: 750}
model:
  init_args:
    command_generator:
      init_args: {embedding: 16, width: 32, hidden: 64, empty: 0.8}
    epsilon: {end: 0.4, episodes: 1000}
    learning_rate: {start: 0.005, end: 0.001, updates: 1000, delay: 2000}
data:
  init_args:
    levels: [rl-1]
    train: {count: 5, foods: train}
    valid: {count: 10, foods: train}
