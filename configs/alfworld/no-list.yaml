# The general agent by DAgger, composing its commands without the admissible list.
extends: alfworld/imitation
trainer:
  max_epochs: 9
model:
  init_args:
    graph_updater:
      class_path: lit_rl.modules.MentionGraph
      init_args: {sample: 400}
    command_generator:
      class_path: lit_rl.modules.MentionScorer
      init_args: {listed: false}
    expert_share: {start: 1.0, end: 0.5, updates: 1000, delay: 200}
    learning_rate: {start: 0.004, end: 0.0002, updates: 2200, delay: 1400}
