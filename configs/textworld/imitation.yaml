# The general agent on any TextWorld games, from their walkthroughs: add --data.games DIR.
extends: express/imitation
trainer:
  max_epochs: 3
collector:
  steps_per_update: 2
model:
  init_args:
    graph_updater:
      class_path: lit_rl.modules.MentionGraph
      init_args: {sample: 100}
    learning_rate: {start: 0.004, end: 0.0002, updates: 400, delay: 200}
data:
  class_path: lit_rl.datamodules.textworld.TextWorldData
  init_args: {train_max_steps: 20, max_steps: 50}
