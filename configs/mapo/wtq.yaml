# The decoder on WikiTableQuestions, with our features and MML.
seed_everything: 0
trainer:
  max_epochs: 4
  gradient_clip_val: 5.0
collector:
  episodes: 320
  steps_per_update: 0
  warmup_steps: 0
  updates_per_epoch: 600
model:
  class_path: lit_rl.agents.ProgramWriter
  init_args:
    learning_rate: {start: 0.003, end: 0.00005, updates: 1800, delay: 600}
data:
  class_path: lit_rl.datamodules.tables.TableData
