# Plain PPO, or its kin by --model.advantage, on ALFWorld: add --init_from CKPT.
extends: gym/finetune
trainer:
  max_epochs: 3
  max_time: null
collector:
  updates_per_epoch: 6
model:
  init_args:
    stop_when_solved: false
    learning_rate: 0.0015
    self_imitation: 0
data:
  class_path: lit_rl.datamodules.alfworld.AlfworldData
  init_args:
    both_wordings: true
