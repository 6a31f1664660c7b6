# What our configs of ShapeWorld and birds share.
seed_everything: 0
trainer:
  max_epochs: 3
  log_every_n_steps: 100
collector:
  episodes: 128
  steps_per_update: 32
  warmup_steps: 200
  updates_per_epoch: 1000
model:
  class_path: lit_rl.agents.LatentLanguage
  init_args:
    learn_from_examples: true
    prior_weight: 0.5
    batch_size: 32
    capacity: 500
    learning_rate: {start: 0.003, end: 0.0001, delay: 1000, updates: 2000}
    max_gradient_norm: 5.0
