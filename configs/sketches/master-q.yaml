# A master that learns by Q-learning, and may choose to end the episode.
extends: _master.yaml
trainer:
  max_epochs: 6
  log_every_n_steps: 100
collector:
  steps_per_update: 100
  updates_per_epoch: 1000
model:
  class_path: lit_rl.agents.QLearner
  init_args:
    options:
      class_path: lit_rl.agents.TrainedSubPolicies
      init_args: {ckpt_path: "zoo:sketches/held-out", may_end: true}
    network:
      class_path: lit_rl.modules.Mlp
      init_args: {hidden: [32], activation: relu}
    adder:
      class_path: lit_rl.replay.NStepAdder
      init_args: {gamma: 0.8, mark: score}
    buffer:
      class_path: lit_rl.replay.TwoPoolBuffer
      init_args: {capacity: 10000, fraction: 0.2, column: mark}
    epsilon: {start: 1.0, end: 0.1, updates: 3000}
    batch_size: 128
    learning_rate: {start: 0.001, end: 0.0001, delay: 3000, updates: 3000}
