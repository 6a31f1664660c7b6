# RL² with a slot of memory for each state and action, on 10 episodes of a tabular MDP.
extends: [_base.yaml, _mdps.yaml]
trainer:
  max_epochs: 4
collector:
  updates_per_epoch: 100
model:
  init_args:
    network:
      class_path: lit_rl.modules.SlotMemory
    learning_rate: {start: 0.005, end: 0.0, updates: 400}
    entropy_weight: {start: 0.02, end: 0.0, updates: 350}
