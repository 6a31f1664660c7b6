# What our configs of string editing share.
seed_everything: 0
trainer:
  max_epochs: 3
  log_every_n_steps: 100
collector:
  episodes: 256
  steps_per_update: 32
  warmup_steps: 500
  updates_per_epoch: 1000
model:
  class_path: lit_rl.agents.LatentLanguage
  init_args:
    encoder: {class_path: lit_rl.modules.descriptions.LetterEncoder}
    interpreter: {class_path: lit_rl.modules.descriptions.LetterEditor}
    prior_weight: 0.1
    batch_size: 32
    learning_rate: {start: 0.003, end: 0.0001, delay: 1000, updates: 2000}
    max_gradient_norm: 5.0
data:
  class_path: lit_rl.datamodules.strings.StringData
  init_args:
    train_queries: 3
    swapped: 0.04
    valid_tasks: 150
