# Learns each of the test tasks from scratch, on treasure hunts. Its one update changes nothing.
extends: navigation-multitask.yaml
trainer:
  max_epochs: 1
collector:
  updates_per_epoch: 1
model:
  init_args:
    candidates: 1
    learning_rate: 0.0
