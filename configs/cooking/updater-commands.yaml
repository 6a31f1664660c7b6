# GATA's generator of graph commands, with plainer attention, smaller batches and a quicker schedule.
extends: cooking/paper-updater-commands
trainer:
  max_epochs: 4
collector:
  steps_per_update: 16
  warmup_steps: 3000
  updates_per_epoch: 1500
model:
  init_args:
    graph_updater:
      init_args: {smoothing: 0.0, hide_names: 0.05, sizes: {as_published: false}}
    optimizer: adam
    learning_rate: {start: 0.003, end: 0.0001, updates: 4000, delay: 2000}
    batch_size: 32
