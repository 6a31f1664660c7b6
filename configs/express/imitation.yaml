# The general agent on a game of TextWorldExpress, from gold paths: add --data.game NAME.
extends: alfworld/imitation
model:
  init_args:
    expert_share: 1
data:
  class_path: lit_rl.datamodules.java.ExpressData
