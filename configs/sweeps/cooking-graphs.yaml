# What the belief graph is worth: none, the seen graph and the full one.
name: cooking-graphs
project: lit-rl
method: grid
metric: {name: val/score, goal: maximize}
parameters:
  model.graph_updater:
    values: [lit_rl.modules.NoGraph, lit_rl.modules.SeenGraph, lit_rl.modules.FullGraph]
program: lit_rl
command: ["${env}", "${interpreter}", -m, "${program}", fit, -c, cooking/seen-graph, "${args}"]
