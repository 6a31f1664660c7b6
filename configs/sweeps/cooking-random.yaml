# Twenty random settings of cooking/quick's learner.
name: cooking-random
project: lit-rl
method: random
run_cap: 20
metric: {name: val/score, goal: maximize}
parameters:
  model.learning_rate.start: {distribution: log_uniform_values, min: 0.001, max: 0.02}
  model.target_rate: {distribution: log_uniform_values, min: 0.01, max: 0.3}
  model.adder.gamma: {distribution: q_uniform, min: 0.5, max: 0.95, q: 0.05}
  model.adder.n: {distribution: int_uniform, min: 1, max: 5}
  model.double: {values: [true, false]}
program: lit_rl
command: ["${env}", "${interpreter}", -m, "${program}", fit, -c, cooking/quick, "${args}"]
