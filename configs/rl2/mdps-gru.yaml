# RL² with one GRU, as published but smaller, on 10 episodes of a tabular MDP.
extends: [_base.yaml, _mdps.yaml]
trainer:
  max_epochs: 10
collector:
  updates_per_epoch: 100
model:
  init_args:
    network:
      class_path: lit_rl.modules.Gru
      init_args: {width: 96, hidden: [128]}
    minibatch: 6400
    discount: 0.9
    learning_rate: {start: 0.004, end: 0.0, updates: 1000}
    entropy_weight: {start: 0.05, end: 0.0, updates: 900}
