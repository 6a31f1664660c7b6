# The published RL² on 10 episodes of a tabular MDP. It takes CPU-weeks.
extends: [_mdps.yaml, _paper.yaml]
trainer:
  max_epochs: 1000
