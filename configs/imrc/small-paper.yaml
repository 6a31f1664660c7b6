# imrc/paper, narrow, on the built-in set.
extends: imrc/paper
trainer: {max_epochs: 4}
collector: {episodes: 64, steps_per_update: 24, warmup_steps: 1000, updates_per_epoch: 750}
model:
  init_args:
    command_generator:
      init_args:
        sizes: {width: 32, character: 8, blocks: 1, convolutions: 1, dropout: 0.0}
        hidden: 48
        leak: 0.1
    answers: {capacity: 20000, batch_size: 8, favoured: 0.0}
    buffer:
      init_args: {capacity: 50000}
    epsilon: {start: 0.5, end: 0.05, updates: 1500}
    learning_rate: {start: 0.003, end: 0.0003, updates: 1500, delay: 1500}
    target_rate: 0.05
    target_episodes: 0
data:
  init_args: {dataset: builtin, memory: 1}
