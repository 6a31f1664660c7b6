# L3 on Minicraft, with 7 of its 25 goals held out.
extends: _control.yaml
collector:
  updates_per_epoch: 500
model:
  init_args:
    learning_rate: {delay: 300, updates: 700}
data:
  class_path: lit_rl.datamodules.minicraft.MinicraftData
