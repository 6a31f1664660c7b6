# The general agent on a game of TextWorldExpress, from reward: add --data.game NAME.
extends: gym/agent
trainer:
  max_epochs: 4
  max_time: null
data:
  class_path: lit_rl.datamodules.java.ExpressData
