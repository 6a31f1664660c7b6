# The modular actor-critic on Craft, for half as long as `craft`.
extends: _base.yaml
trainer:
  max_epochs: 5
model:
  init_args:
    learning_rate: {delay: 800, updates: 200}
