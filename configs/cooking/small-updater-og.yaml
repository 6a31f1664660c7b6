# A narrow copy of cooking/paper-updater-og.
extends: [cooking/paper-updater-og, _small-updater.yaml]
trainer:
  max_epochs: 8  # The decoder learns the games' prose first, and only then to read the graph.
model:
  init_args:
    learning_rate: {end: 0.002}
