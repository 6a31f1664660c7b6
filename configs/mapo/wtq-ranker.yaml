# Our ranker of enumerated programs on WikiTableQuestions. It is no decoder.
seed_everything: 0
trainer:
  max_epochs: 4
  gradient_clip_val: 5.0
collector:
  episodes: 40
  steps_per_update: 0
  warmup_steps: 0
  updates_per_epoch: 750
model:
  class_path: lit_rl.agents.ProgramRanker
  init_args:
    sizes: {dropout: 0.3, word_dropout: 0.1}
    learning_rate: {start: 0.003, end: 0.00005, updates: 2400, delay: 600}
data:
  class_path: lit_rl.datamodules.tables.TableData
