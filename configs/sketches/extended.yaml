# The modular actor-critic on extended Craft's 24 tasks.
extends: _base.yaml
trainer:
  max_epochs: 20
model:
  init_args:
    entropy_weight: {delay: 3000}
    learning_rate: {delay: 3000}
data:
  init_args:
    world: extended
    curriculum: {threshold: 0.4, period: 8000}
