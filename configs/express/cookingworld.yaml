# express/imitation with the budget that cookingworld needs.
extends: express/imitation
trainer:
  max_epochs: 5
collector:
  steps_per_update: 16
  updates_per_epoch: 900
model:
  init_args:
    capacity: 40000
    learning_rate: {start: 0.004, end: 0.0003, updates: 2500, delay: 2000}
data:
  init_args: {game: cookingworld, train_tasks: 2000}
