# The master of the psketch fork, with its published sizes and settings.
extends: sketches/master
trainer:
  max_epochs: 50
collector:
  episodes: 100
model:
  init_args:
    gamma: 0.99
    passes: 10
    minibatch_size: 64
    entropy_weight: {start: 0.0, end: 0.0}
    learning_rate: {start: 0.00003, end: 0.00003}
    normalise: true
    model_hidden: [1024, 1024]
    least_chance: 0.0
