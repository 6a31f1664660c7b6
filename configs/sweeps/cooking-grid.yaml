# The discount and the steps of a return, for half of cooking/seen-graph's training.
name: cooking-grid
project: lit-rl
method: grid
metric: {name: val/score, goal: maximize}
parameters:
  model.adder.gamma: {values: [0.7, 0.95]}
  model.adder.n: {values: [1, 3]}
program: lit_rl
command:
  - ${env}
  - ${interpreter}
  - -m
  - ${program}
  - fit
  - --config=cooking/seen-graph
  - --trainer.max_epochs=2
  - ${args}
