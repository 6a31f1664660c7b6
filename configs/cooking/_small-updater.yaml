# What the narrow copies of the continuous updater change.
trainer:
  max_epochs: 3
collector: {episodes: 32, steps_per_update: 20, updates_per_epoch: 200}
model:
  init_args:
    graph_updater:
      init_args:
        sizes:
          {width: 32, convolutions: 2, graph_layers: 2, node_size: 16, relation_size: 8, slots: 12}
    optimizer: adam
    learning_rate: {start: 0.0, end: 0.001, updates: 100}  # At 0.004 the graph encoder collapses.
    batch_size: 12
