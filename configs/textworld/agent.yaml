# The general agent on any TextWorld games, from reward: add --data.games DIR.
extends: gym/agent
trainer:
  max_epochs: 6
  max_time: null
collector:
  episodes: 32
model:
  init_args:
    graph_updater:
      class_path: lit_rl.modules.MentionGraph
      init_args: {sample: 100}
data:
  class_path: lit_rl.datamodules.textworld.TextWorldData
  init_args: {train_max_steps: 30, max_steps: 50}
