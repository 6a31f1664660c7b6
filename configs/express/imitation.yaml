# The general agent on a game of TextWorldExpress, from gold paths: add --data.game NAME.
extends: gym/imitation
trainer:
  max_epochs: 5
  max_time: null
model:
  init_args:
    expert_share: 1  # A gold path gives no advice off the path.
    learning_rate: {start: 0.004, end: 0.0002, updates: 600, delay: 400}
data:
  class_path: lit_rl.datamodules.java.ExpressData
