# imrc/short with larger rounds and fewer, smaller updates: as good a search, and a weaker reader.
extends: imrc/short
trainer: {max_epochs: 2}
collector: {episodes: 512, steps_per_update: 128, warmup_steps: 4000, updates_per_epoch: 700}
model:
  init_args:
    epsilon: {updates: 600}
    learning_rate: {updates: 800, delay: 600}
    batch_size: 96
    target_rate: 0.06
