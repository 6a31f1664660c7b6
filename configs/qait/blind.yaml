# Answers at once, and learns what the question alone gives away.
extends: _searcher.yaml
trainer: {max_epochs: 1}
collector: {steps_per_update: 16, updates_per_epoch: 1500}
model:
  init_args:
    graph_updater:
      class_path: lit_rl.modules.NoGraph
    command_generator:
      init_args: {verbs: [wait], width: 2, rounds: 0}
    answerer:
      class_path: lit_rl.modules.BlindGuesser
    answers: {batch_size: 256}
    learning_rate: {start: 0.01, end: 0.0005, updates: 1500, delay: 0}
    batch_size: 1
data:
  init_args: {questions: [location, existence, attribute], wordings: plain}
