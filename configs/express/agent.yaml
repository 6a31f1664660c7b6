# The general agent on a game of TextWorldExpress, from reward: add --data.game NAME.
extends: gym/agent
data:
  class_path: lit_rl.datamodules.java.ExpressData
