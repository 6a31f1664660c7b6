# The published RL² on bandits with 10 arms and 100 pulls. It takes CPU-days.
extends: [_100-pulls.yaml, _paper.yaml]
trainer:
  max_epochs: 100
