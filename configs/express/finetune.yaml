# Reward after express/imitation: add --data.game NAME and --init_from CKPT.
extends: gym/finetune
trainer:
  max_epochs: 6
  max_time: null
collector:
  updates_per_epoch: 25
model:
  init_args:
    learning_rate: {start: 0.0007, end: 0.0001, updates: 75, delay: 75}
data:
  class_path: lit_rl.datamodules.java.ExpressData
