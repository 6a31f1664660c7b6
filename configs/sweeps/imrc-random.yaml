# Ten random settings of imrc/quick's reader and exploration.
name: imrc-random
project: lit-rl
method: random
run_cap: 10
metric: {name: val/score, goal: maximize}
parameters:
  model.answerer.width: {values: [16, 32, 64]}
  model.answerer.dropout: {distribution: uniform, min: 0.0, max: 0.3}
  model.epsilon.end: {distribution: uniform, min: 0.02, max: 0.2}
program: lit_rl
command: ["${env}", "${interpreter}", -m, "${program}", fit, -c, imrc/quick, "${args}"]
