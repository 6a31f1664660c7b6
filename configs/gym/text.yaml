# Q-learning on your own Gymnasium-style text environment: add --data.env module.Class.
seed_everything: 0
trainer:
  max_epochs: 4
  gradient_clip_val: 5.0
collector:
  episodes: 32
  steps_per_update: 16
  warmup_steps: 1000
  updates_per_epoch: 500
model:
  class_path: lit_rl.agents.TextDQN
  init_args:
    graph_updater:
      class_path: lit_rl.modules.NoGraph
    command_generator:
      class_path: lit_rl.modules.TextScorer
    adder:
      class_path: lit_rl.replay.NStepAdder
      init_args: {gamma: 0.9, n: 3, stop_at_exploration: true}
    buffer:
      class_path: lit_rl.replay.PrioritizedBuffer
      init_args: {capacity: 100000}
    epsilon: {start: 1.0, end: 0.1, updates: 800}
    learning_rate: {start: 0.004, end: 0.0003, updates: 1000, delay: 1000}
    batch_size: 64
    double: true
data:
  class_path: lit_rl.datamodules.gym.GymData
