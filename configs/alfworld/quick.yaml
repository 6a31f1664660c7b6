# The general agent on built-in rooms with ALFWorld's rules, by DAgger. It downloads nothing.
extends: alfworld/imitation
trainer:
  max_epochs: 3
model:
  init_args:
    learning_rate: {start: 0.004, end: 0.0002, updates: 700, delay: 500}
data:
  init_args:
    dataset: builtin
