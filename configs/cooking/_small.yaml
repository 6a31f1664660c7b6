# What the narrow copies of the GATA paper's agents change.
trainer:
  max_epochs: 15
  callbacks:
    - class_path: lit_rl.loop.StopWhenSolved
      init_args: {train: 0.65, times: 1}  # A fifth of the moves are random to the end.
collector: {episodes: 10, steps_per_update: 12, warmup_steps: 1000, updates_per_epoch: 250}
model:
  init_args:
    command_generator:
      init_args:
        leak: 0.2
        sizes:
          width: 32
          convolutions: 1
          graph_layers: 2
          node_size: 16
          relation_size: 8
          slots: 12
          as_published: false
    buffer:
      init_args:
        buffer:
          init_args: {capacity: 100000}
    epsilon: {end: 0.2, episodes: 200, delay: 20}
    optimizer: adam
    learning_rate: {start: 0.004, end: 0.001, updates: 800, delay: 700}
    batch_size: 32
    target_episodes: 10
data:
  init_args:
    train_tasks: 5
    valid_tasks: 10
    valid: {foods: train}
