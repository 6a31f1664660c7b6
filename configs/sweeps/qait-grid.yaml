# Double Q-learning and the discount, for qait/quick.
name: qait-grid
project: lit-rl
method: grid
metric: {name: val/score, goal: maximize}
parameters:
  model.double: {values: [true, false]}
  model.adder.gamma: {values: [0.7, 0.9]}
program: lit_rl
command: ["${env}", "${interpreter}", -m, "${program}", fit, -c, qait/quick, "${args}"]
