# A short run of our graph updater, for the four levels alone (textworld extra).
extends: cooking/updater
trainer:
  max_epochs: 1
collector:
  steps_per_update: 16
  warmup_steps: 2000
  updates_per_epoch: 3000
model:
  init_args:
    graph_updater:
      init_args: {width: 48}
    learning_rate: {start: 0.006, end: 0.00005, updates: 2200, delay: 800}
data:
  init_args:
    levels: [1, 2, 3, 4]
    older: 0
    recipes: list
    readings: 0
    train_tasks: 300
    train: {textworld: 100}
